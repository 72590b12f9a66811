"""The causal tracker: observations and operator actions in, a Timeline out."""

import math
from collections.abc import Sequence
from dataclasses import replace

from dancebeat.core.actions import Action, checked_values
from dancebeat.core.frames import Observation
from dancebeat.core.grid import RATE, RESTART_S
from dancebeat.core.timeline import PLAYING, State, Timeline
from dancebeat.errors import DancebeatError
from dancebeat.options import LIMITS, Options
from dancebeat.tracking.decoder import Decoder
from dancebeat.tracking.evidence import Evidence
from dancebeat.tracking.evidence_stream import EvidenceStream, leading_kind
from dancebeat.tracking.leading import Cue, Leader
from dancebeat.tracking.model import Model, within_reach
from dancebeat.tracking.movement_meter import MovementMeter
from dancebeat.tracking.steering import Held, Steering
from dancebeat.tracking.taps import Taps


class CausalTracker:
    """Times are when a frame arrived or a key was pressed; the Timeline takes `latency` back out."""

    def __init__(self, models: dict[str, Model], options: Options) -> None:
        for model in models.values():
            if not model.streams:
                advice = "Use it with `dancebeat track`, without --causal."
                raise DancebeatError(f"{model.path} reads whole clips. {advice}")
        self.models, self.options = models, within_reach(models, options)
        self.steering, self.taps, self.meter = Steering(), Taps(), MovementMeter()
        self.now = -math.inf
        self._restart(math.inf)

    def _restart(self, time: float) -> None:
        self.stream, self.decoder = EvidenceStream(self.models, time), Decoder(self.models, self.options)
        self.unused: list[Evidence] = []
        self._set_leading(bool(self.options.lead))

    def _set_leading(self, on: bool) -> None:
        self.leader = Leader() if on else None
        self.steering.timeline = replace(self.steering.timeline, first_beat=-math.inf, end_beat=math.inf)

    @property
    def _delay_s(self) -> float:
        return self.options.offset_s - self.options.latency_s

    def action(self, time: float, name: str, values: Sequence[object]) -> Action:
        """Checked, and ready to push."""
        numbers = checked_values(name, values)
        if name == "range":
            within_reach(self.models, replace(self.options, bpm=(numbers[0], numbers[1])))
        return Action(time, name, numbers)

    def push(self, event: Observation | Action) -> Timeline:
        usable = math.isfinite(event.time) if isinstance(event, Action) else self.stream.is_usable(event)
        if usable:
            self._act(event) if isinstance(event, Action) else self._observe(event)
        if usable and not 0 < self.now - event.time <= RESTART_S:
            self.now = event.time
        return self._timeline(self.now if math.isfinite(self.now) else 0.0)

    def _timeline(self, now: float) -> Timeline:
        line, follows, leader = self.steering.timeline, self.steering.follows, self.leader
        beat, judge = line.beat_at(now - self._delay_s), leader or self.decoder
        state: State = judge.state if follows else "manual"
        if follows and beat < line.end_beat < math.inf:
            state = "locked"  # the dancer has frozen, and the last beat is running out
        return Timeline(
            now,
            beat,
            line.bpm,
            judge.confidence,
            state in PLAYING,
            line.muted,
            line.downbeat,
            state,
            min(abs(self.decoder.phasor), 1),
            self.meter.movement,
            leader is not None,
            leader.counted if leader else 0,
            line.first_beat if follows else -math.inf,
            line.end_beat if follows else math.inf,
            self.decoder.likeliest_bpm,
        )

    def _observe(self, observation: Observation) -> None:
        if not self.stream.continues_with(observation.time):
            self._restart(observation.time)
        decoder, steering, leader = self.decoder, self.steering, self.leader
        decoder.belief.corrected = steering.shift is not None
        self.unused += (fresh := self.stream.push(observation))
        for step in range(decoder.step_number + 1, max((found.step + 1 for found in self.unused), default=0)):
            due = [found for found in self.unused if found.step <= step]
            self.unused = [found for found in self.unused if found.step > step]
            decoder.step(due, self.options)
            if decoder.state == "locked" and not leader:
                steering.follow(
                    Timeline(self.stream.origin + step / RATE, decoder.wheel.beat, decoder.wheel.bpm)
                )
        stir = self.meter.push(observation, -self.options.latency_s)
        if not leader:
            return
        for found in fresh:
            if found.stream == leading_kind(decoder.heard):
                leader.hear(found, self.options)
        cue = stir and leader.step(stir, decoder, self.options)
        if cue is Cue.STOP:
            steering.leave(observation.time - self._delay_s)
        elif cue:
            steering.enter(leader.pulse, afresh=cue is Cue.START)
        if stir and leader.playing:
            steering.follow(leader.pulse.at(stir.time), counted=True)

    def _act(self, action: Action) -> None:
        steering, time = self.steering, action.time - self._delay_s
        line = steering.timeline
        match action.name, action.values:
            case "tap", _:
                if tapped := self.taps.add(time):
                    self._set_tempo(*tapped, tapped=True)
            case "bpm", (bpm,):
                self._set_tempo(bpm, time, tapped=False)
            case "half" | "double", _:
                steering.scale(time, 2 if action.name == "double" else 0.5, self.options.beats_per_bar)
            case "one", _:
                steering.timeline = replace(line, downbeat=round(line.beat_at(time)))
            case "hold", on:
                steering.hold(_switched(on, isinstance(steering.mode, Held)))
            case "mute", on:
                steering.timeline = replace(line, muted=_switched(on, line.muted))
            case "lead", on if (lead := _switched(on, bool(self.leader))) != bool(self.leader):
                self.options = replace(self.options, lead=lead)
                self._set_leading(lead)
            case "nudge", (milliseconds,):
                low, high = LIMITS["offset"]
                offset = min(max(self.options.offset + milliseconds, low), high)
                self.options = replace(self.options, offset=offset)
            case "latency", (milliseconds,):
                self.options = replace(self.options, latency=milliseconds)
            case "threshold", (share,):
                self.options = replace(self.options, min_confidence=share)
            case "range", (low, high):
                self.options = replace(self.options, bpm=(low, high))
                self.decoder.belief.limit(low, high)
            case "dancer", _:
                before, self.unused = self.decoder, []  # what it believed was of somebody else
                self.stream = EvidenceStream(self.models, action.time)
                self.decoder = before.coasting_successor(self.options)
            case "reset", _:
                steering.reset()

    def _set_tempo(self, bpm: float, time: float, tapped: bool) -> None:
        locked = (self.leader or self.decoder).playing
        self.steering.set_tempo(time, bpm, tapped, locked)
        if self.steering.follows:
            self.decoder.belief.suggest(bpm / self.steering.octave)


def _switched(values: tuple[float, ...], now: bool) -> bool:
    return bool(values[0]) if values else not now
