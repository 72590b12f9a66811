"""OSC over UDP, as a profile describes it."""

import math
import time
from collections import deque

from pythonosc.osc_bundle_builder import OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from dancebeat.core.movement import Accent, Movement
from dancebeat.core.tempo import smoothed
from dancebeat.core.timeline import PLAYING, Beat, Timeline
from dancebeat.outputs.output import Output
from dancebeat.outputs.profile import AT_REST, Values, fill, fill_all, load_profile
from dancebeat.outputs.spec import OutputSpec, parse_address, resolve
from dancebeat.outputs.transport import Transport
from dancebeat.outputs.udp import CHECK_S, ReplyCheck, UdpSender

TICK_S, RELEASE_S = 1 / 30, 0.05
REPEAT_S = 5.0  # tempo, lock and state are said again, for a receiver that has restarted
NEW_START_S = 8.0  # a shorter loss of the lock is a dropout within one song
ABLETON_POLL_S = 0.1
NO_JOINTS = "; no joints yet, which need pose"
Press = tuple[bytes, bytes | None]  # a datagram, and the one that releases it


class SmoothTempo:
    """A tempo that a musician can play to: it ignores wobble, but takes a real change at once."""

    def __init__(self) -> None:
        self.bpm = self.sent = 0.0
        self.time = self.sent_at = -math.inf

    def changed(self, timeline: Timeline, now: float) -> bool:
        share, pause = (1, 0.1) if timeline.led else (min((now - self.time) / 2, 1), 0.5)
        self.bpm, self.time = smoothed(self.bpm, timeline.bpm, share, 0.05), now
        # Small differences must wait longer, so that the tempo settles on the right value in the end.
        if now - self.sent_at < pause or abs(self.bpm - self.sent) < (
            0.4 if now - self.sent_at < 3 else 0.08
        ):
            return False
        self.sent, self.sent_at = round(self.bpm, 1), now
        return True


class OscOutput(Output):
    def __init__(self, spec: OutputSpec) -> None:
        super().__init__(spec)
        name, _, address = spec.target.rpartition("@")
        self.profile = load_profile(name or "default")
        family, where = resolve(*parse_address(address, self.profile.port))
        self.name, self.sender = f"osc {name or 'default'}@{where[0]}:{where[1]}", UdpSender(family, where)
        self.lost, self.lead_s = self.profile.lost, spec.bundle_s or 0
        self.role, self.transport, self.sets_tempo = "", Transport(), True
        if name.lower() == "ableton":
            self.role = (
                "; Link has tempo and phase" if spec.beside_link else "; tempo only (--link adds phase)"
            )
            # Beside Link, Live waits for the beat, so it must hear of a start in good time.
            self.transport = Transport(ABLETON_POLL_S * (1.1 if spec.beside_link else 0.5))
            self.sets_tempo = not spec.beside_link
        self.role += NO_JOINTS * ("pose" in self.profile.events)
        if self.profile.lost == "keep" and not spec.transport:
            self.when_muted = "muted: not following; the receiver's own clock runs on"
        self.check: ReplyCheck | None = None
        if self.profile.check:
            try:
                self.check = ReplyCheck(family, where, port := self.profile.check["reply_port"])
            except OSError:
                self.role = f", unchecked: cannot listen on port {port}{self.role}"
        self.tempo, self.values = SmoothTempo(), AT_REST
        self.count, self.locked = 0, False
        self.ticked = self.repeated = self.last_locked = -math.inf
        self.synced_to: int | None = None  # the downbeat that the receiver was last told of
        self.prepared: list[Press] = []
        self.releases: deque[tuple[float, bytes]] = deque()

    def update(self, timeline: Timeline, now: float) -> Timeline:
        while self.releases and self.releases[0][0] <= time.perf_counter():
            self.sender.send(self.releases.popleft()[1])
        if timeline.locked:
            self.last_locked = now
        elif now - self.last_locked > NEW_START_S:
            self.synced_to = None
        if now - self.ticked >= TICK_S:
            self.ticked = max(self.ticked + TICK_S, now - TICK_S / 2)
            self._check_receiver(now)
            self._tick(timeline, now)
        if self.spec.transport:
            self._cue(self.transport.cue(timeline if self.locked else None, now, self.spec), now)
        return timeline

    def _tick(self, timeline: Timeline, now: float) -> None:
        playing, was_locked, old_state = timeline.plays_at(now), self.locked, self.values["state"]
        self.locked = playing and (self.dancing or self.spec.lost not in (None, "stop"))
        # Mute and `lost` make this output differ from the tracker; its state must agree with its own lock.
        agrees = self.locked == (timeline.state in PLAYING)
        self.values = self._values(timeline, timeline.beat_at(now)) | {
            "state": timeline.state if agrees else "coasting" if self.locked else "idle"
        }
        again = now - self.repeated > REPEAT_S
        self.repeated = now if again else self.repeated
        if self.locked and not was_locked:
            self.tempo = SmoothTempo()
        # A receiver that is checked gets the tempo again when it comes back.
        if playing and (self.tempo.changed(timeline, now) or (again and not self.check)) and self.sets_tempo:
            self._emit("tempo", now, bpm=self.tempo.sent)
        if again or self.locked != was_locked:
            self._emit("lock", now)
        if again or self.values["state"] != old_state:
            self._emit("state", now)
        self._emit("tick", now, phase=self.values["phase"] * playing)
        if not timeline.muted:
            self._emit("movement", now)

    def _cue(self, event: str | None, now: float) -> None:
        if event in ("start", "continue") and not self.sets_tempo:
            self._emit("tempo", now, bpm=self.tempo.sent)  # Link may still be finding its peers
        if event:
            self._emit("start" if event == "continue" and event not in self.profile.events else event, now)

    def prepare(self, beat: Beat, timeline: Timeline) -> None:
        self.count += 1
        values, events = self._values(timeline, beat.number), ["beat"]
        if values["bar"] == 1:
            events += ["bar"] if self.synced_to == timeline.downbeat else ["bar", "resync"]
        self.prepared = [press for event in events for press in self._build(event, beat.time, values)]

    def send(self, beat: Beat, timeline: Timeline) -> None:
        self._transmit(self.prepared)
        if self.count_in_bar(beat.number, timeline) == 1:
            self.synced_to = timeline.downbeat

    def accent(self, accent: Accent, now: float) -> None:
        self._emit("accent", now - self.lead_s, strength=accent.strength, age=max(now - accent.time, 0.0))

    def pose(self, movement: Movement, now: float) -> None:
        self.role = self.role.removesuffix(NO_JOINTS)
        person = [sum(score for *_, score in movement.joints) / 17, *sum(movement.joints, ())]
        poses = [*movement.size, 1, *person] if movement.joints else [*movement.size, 0]
        self._emit("pose", now - self.lead_s, poses=poses)

    def test(self, now: float) -> None:
        self._emit("beat", now)
        if "beat" not in self.profile.events:  # it takes only a tempo
            self._emit("tempo", now)

    def close(self) -> None:
        for _, datagram in self.releases:
            self.sender.send(datagram)
        now, self.values = time.perf_counter(), AT_REST
        if self.locked:
            self._emit("lock", now)
        self._cue(self.transport.cue(None, now, self.spec), now)
        if self.ticked > -math.inf:
            self._emit("state", now)
        if self.check:
            self.check.replies.close()

    def _values(self, timeline: Timeline, position: float) -> Values:
        return self.values | {
            "count": self.count,
            "bar": self.count_in_bar(math.floor(position), timeline),
            "bpm": float(timeline.bpm),
            "phase": float(position % 1),
            "confidence": float(timeline.confidence),
            "locked": int(self.locked),
            "energy": timeline.movement.energy,
            "x": timeline.movement.x,
            "y": timeline.movement.y,
        }

    def _emit(self, event: str, due: float, **changed: object) -> None:
        if event in self.profile.events:
            self._transmit(self._build(event, due, self.values | changed))

    def _build(self, event: str, due: float, values: Values) -> list[Press]:
        presses = []
        for message in self.profile.events.get(event, ()):
            address, release = str(fill(message.address, values)), None
            if message.release is not None:
                release = self._pack(address, fill_all(message.release, values), due + RELEASE_S)
            presses.append((self._pack(address, fill_all(message.args, values), due), release))
        return presses

    def _transmit(self, presses: list[Press]) -> None:
        for datagram, release in presses:
            self.sender.send(datagram)
            if release:
                self.releases.append((time.perf_counter() + RELEASE_S, release))

    def _pack(self, address: str, arguments: list, due: float) -> bytes:
        message = build_msg(address, arguments)
        if self.spec.bundle_s is None:
            return message.dgram
        wall_clock = time.time() - time.perf_counter()  # read afresh: it may be set at any time
        bundle = OscBundleBuilder(wall_clock + due + self.lead_s)  # type: ignore[arg-type]
        bundle.add_content(message)  # type: ignore[arg-type]
        return bundle.build().dgram

    def _check_receiver(self, now: float) -> None:
        refused = self.sender.is_refused(now)
        if not self.check or not self.profile.check:
            self.status = ("nobody listens on that port" if refused else "sending") + self.role
            return
        if now - self.check.asked > CHECK_S:
            self.check.asked = now
            self.sender.send(build_msg(self.profile.check["address"], []).dgram)
        answers, was_away = self.check.answers(now), self.status.startswith("no answer")
        if answers is not None:
            self.status = (
                "connected" if answers else f"no answer: {self.profile.check['advice']}"
            ) + self.role
        if answers and was_away:  # it has missed the tempo and the start
            self.tempo, self.transport.running = SmoothTempo(), False
