"""OSC over UDP, as a profile describes it."""

import math
import socket
import time
from contextlib import suppress

from pythonosc.osc_bundle_builder import OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from dancebeat.core.tempo import smoothed
from dancebeat.core.timeline import PLAYING, Beat, Timeline
from dancebeat.outputs.output import Output
from dancebeat.outputs.profile import Values, fill, load_profile
from dancebeat.outputs.spec import OutputSpec, parse_address, resolve

TICK_S, RELEASE_S, CHECK_S = 1 / 30, 0.05, 2.0
NEW_START_S = 8.0  # a shorter loss of the lock is a dropout within one song
Press = tuple[bytes, bytes | None]  # a datagram, and the one that releases it


class SmoothTempo:
    """A tempo that a musician can play to: it ignores wobble, but takes a real change at once."""

    def __init__(self) -> None:
        self.bpm = self.sent = 0.0
        self.time = self.sent_at = -math.inf

    def changed(self, bpm: float, now: float) -> bool:
        self.bpm, self.time = smoothed(self.bpm, bpm, min((now - self.time) / 2, 1), 0.05), now
        # Small differences must wait longer, so that the tempo settles on the right value in the end.
        if now - self.sent_at < 0.5 or abs(self.bpm - self.sent) < (0.4 if now - self.sent_at < 3 else 0.08):
            return False
        self.sent, self.sent_at = round(self.bpm, 1), now
        return True


class ReplyCheck:
    """Asks a receiver that can answer whether it is there."""

    def __init__(self, family: int, address: tuple[str, int], reply_port: int) -> None:
        self.asked = self.heard = -math.inf
        self.first_asked = math.inf
        with socket.socket(family, socket.SOCK_DGRAM) as route:
            route.connect(address)  # sends nothing; finds the one interface that faces the receiver
            interface = route.getsockname()[0]
        self.replies = socket.socket(family, socket.SOCK_DGRAM)
        self.replies.bind((interface, reply_port))
        self.replies.setblocking(False)

    def answers(self, now: float) -> bool | None:
        """None while it is too early to tell."""
        with suppress(OSError):
            self.replies.recv(4096)
            self.heard = now
        self.first_asked = min(self.first_asked, now)
        return now - self.heard < 2.5 * CHECK_S or (None if now - self.first_asked < 1 else False)


class OscOutput(Output):
    def __init__(self, spec: OutputSpec) -> None:
        super().__init__(spec)
        name, _, address = spec.target.rpartition("@")
        self.profile = load_profile(name or "default")
        family, self.address = resolve(*parse_address(address, self.profile.port))
        self.name = f"osc {name or 'default'}@{self.address[0]}:{self.address[1]}"
        self.lost, self.lead_s = self.profile.lost, spec.bundle_s or 0
        self.socket = socket.socket(family, socket.SOCK_DGRAM)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self.silenced = set() if spec.transport else {"start", "stop"}
        self.role = ""
        if name.lower() == "ableton":
            self.role = (
                "; Link has tempo and phase" if spec.beside_link else "; tempo only (--link adds phase)"
            )
            self.silenced |= {"tempo"} if spec.beside_link else set()
        if self.profile.lost == "keep" and not spec.transport:
            self.when_muted = "muted: not following; the receiver's own clock runs on"
        self.check: ReplyCheck | None = None
        if self.profile.check:
            try:
                self.check = ReplyCheck(family, self.address, self.profile.check["reply_port"])
            except OSError:
                self.status = (
                    f"sending unchecked: cannot listen on port {self.profile.check['reply_port']}{self.role}"
                )
        self.tempo = SmoothTempo()
        self.count, self.locked, self.ticked = 0, False, -math.inf
        self.state = ""
        self.synced_to: int | None = None  # the downbeat that the receiver was last told of
        self.last_locked = -math.inf
        self.moment = 0.0  # when the messages being sent were due
        self.prepared: list[Press] = []
        self.releases: list[tuple[float, bytes]] = []

    def update(self, timeline: Timeline, now: float) -> Timeline:
        while self.releases and self.releases[0][0] <= time.perf_counter():
            self.socket.sendto(self.releases.pop(0)[1], self.address)
        if timeline.locked:
            self.last_locked = now
        elif now - self.last_locked > NEW_START_S:
            self.synced_to = None
        if now - self.ticked < TICK_S:
            return timeline
        first, self.ticked = math.isinf(self.ticked), max(self.ticked + TICK_S, now - TICK_S / 2)
        self._ask(now)
        playing = timeline.plays_at(now)
        self.moment, values = now, self._values(timeline, timeline.beat_at(now))
        if playing and self.tempo.changed(timeline.bpm, now):
            self._emit("tempo", values | {"bpm": self.tempo.sent})
        locked = playing and (self.dancing or self.spec.lost not in (None, "stop"))
        if first or locked != self.locked:
            self._set_locked(locked, values)
        # Mute and `lost` make this output differ from the tracker; its state must agree with its own lock.
        agrees = locked == (timeline.state in PLAYING)
        self._set_state(timeline.state if agrees else "coasting" if locked else "idle", values)
        self._emit("tick", values if playing else values | {"phase": 0.0})
        return timeline

    def prepare(self, beat: Beat, timeline: Timeline) -> None:
        self.count += 1
        self.moment, values = beat.time, self._values(timeline, beat.number)
        events = ["beat"]
        if values["bar"] == 1:
            events += ["bar"] if self.synced_to == timeline.downbeat else ["bar", "resync"]
        self.prepared = [press for event in events for press in self._build(event, values)]

    def send(self, beat: Beat, timeline: Timeline) -> None:
        self._transmit(self.prepared)
        if self.count_in_bar(beat.number, timeline) == 1:
            self.synced_to = timeline.downbeat

    def close(self) -> None:
        for _, datagram in self.releases:
            self.socket.sendto(datagram, self.address)
        if self.locked:
            self._set_locked(False, self._values(Timeline(), 0))
        if self.state:
            self._set_state("idle", self._values(Timeline(), 0))

    def _set_state(self, state: str, values: Values) -> None:
        if state != self.state:
            self.state = state
            self._emit("state", values | {"state": state})

    def _set_locked(self, locked: bool, values: Values) -> None:
        self._emit("lock", values | {"locked": int(locked)})
        if locked != self.locked:
            self._emit("start" if locked else "stop", values)
        self.locked = locked

    def _values(self, timeline: Timeline, position: float) -> Values:
        return {
            "count": self.count,
            "bar": self.count_in_bar(math.floor(position), timeline),
            "bpm": float(timeline.bpm),
            "phase": float(position % 1),
            "confidence": float(timeline.confidence),
            "locked": int(self.locked),
            "state": self.state,
        }

    def _emit(self, event: str, values: Values) -> None:
        self._transmit(self._build(event, values))

    def _build(self, event: str, values: Values) -> list[Press]:
        presses = []
        for message in self.profile.messages:
            if message.on == event and event not in self.silenced:
                address = str(fill(message.address, values))
                release = (
                    None
                    if message.release is None
                    else self._pack(address, message.release, values, RELEASE_S)
                )
                presses.append((self._pack(address, message.args, values), release))
        return presses

    def _transmit(self, presses: list[Press]) -> None:
        for datagram, release in presses:
            self.socket.sendto(datagram, self.address)
            if release:
                self.releases.append((time.perf_counter() + RELEASE_S, release))

    def _pack(self, address: str, arguments: list, values: Values, later: float = 0) -> bytes:
        message = build_msg(address, [fill(argument, values) for argument in arguments])
        if self.spec.bundle_s is None:
            return message.dgram
        wall_clock = (
            time.time() - time.perf_counter()
        )  # read afresh: the system's clock may be set at any time
        bundle = OscBundleBuilder(wall_clock + self.moment + self.lead_s + later)  # type: ignore[arg-type]
        bundle.add_content(message)  # type: ignore[arg-type]
        return bundle.build().dgram

    def _ask(self, now: float) -> None:
        if not self.check or not self.profile.check:
            return
        if now - self.check.asked > CHECK_S:
            self.check.asked = now
            self.socket.sendto(build_msg(self.profile.check["address"], []).dgram, self.address)
        answers, before = self.check.answers(now), self.status
        if answers is not None:
            self.status = (
                "connected" if answers else f"no answer: {self.profile.check['advice']}"
            ) + self.role
        if answers and before.startswith("no answer"):  # it has missed the tempo
            self.tempo = SmoothTempo()
