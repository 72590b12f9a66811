"""The causal tracker: observations and operator actions in, a Timeline out."""

import math
from dataclasses import replace

from dancebeat.core.actions import Action
from dancebeat.core.frames import Observation
from dancebeat.core.grid import RESTART_S
from dancebeat.core.timeline import Timeline
from dancebeat.errors import DancebeatError
from dancebeat.options import LIMITS, Options
from dancebeat.tracking.decoder import Decoder
from dancebeat.tracking.evidence_stream import EvidenceStream
from dancebeat.tracking.hmm import Hmm, suggest
from dancebeat.tracking.model import Model, tuning_of
from dancebeat.tracking.steering import Steering, Taps, octave_between


class CausalTracker:
    """Times are when a frame arrived or a key was pressed; the Timeline takes `latency` back out."""

    def __init__(self, models: dict[str, Model], options: Options) -> None:
        for model in models.values():
            if not model.streams:
                advice = "Use it with `dancebeat track`, without --causal."
                raise DancebeatError(f"{model.path} reads whole clips. {advice}")
        self.options, self.tuning = options, tuning_of(models)
        self.evidence = EvidenceStream(models)
        self.hmm = Hmm(self.tuning.live)
        self.hmm.limit(*options.bpm)
        self.steering, self.taps = Steering(), Taps()
        self.step_time = self.now = -math.inf
        self._forget()

    def _forget(self) -> None:
        self.decoder = Decoder(self.hmm, self.tuning)

    @property
    def _delay_s(self) -> float:
        return (self.options.offset - self.options.latency) / 1000

    def push(self, event: Observation | Action) -> Timeline:
        if isinstance(event, Action):
            self._act(event)
        else:
            self._observe(event)
        if math.isfinite(event.time) and not 0 < self.now - event.time <= RESTART_S:
            self.now = event.time
        steering, now = self.steering, self.now if math.isfinite(self.now) else 0.0
        line, locked = steering.timeline, self.decoder.locked or steering.manual or steering.hold
        position = line.beat_at(now - self._delay_s)
        return Timeline(now, position, line.bpm, self.decoder.confidence, locked, line.muted, line.downbeat)

    def _observe(self, observation: Observation) -> None:
        self.hmm.jump = self.tuning.corrected_jump if self.steering.corrected else self.tuning.live.jump
        for time, logits in self.evidence.push(observation):
            if abs(time - self.step_time) > RESTART_S:
                self._forget()
            self.step_time = time
            self.decoder.step(logits, self.evidence.weight)
            if self.decoder.decide_lock(self.decoder.confidence, self.options.min_confidence):
                self.steering.follow(time, self.decoder.pulse)
        if not self.evidence.streams and math.isfinite(observation.time):
            self._forget()

    def _act(self, action: Action) -> None:
        steering, time = self.steering, action.time - self._delay_s
        line = steering.timeline
        match action.name, action.values:
            case "tap", _:
                if tapped := self.taps.add(time):
                    self._set_tempo(*tapped, on_beat=True)
            case "bpm", (bpm,):
                self._set_tempo(bpm, time)
            case "half" | "double", _:
                manual, nearest = steering.manual, line.time_of(round(line.beat_at(time)))
                steering.take_over(nearest, line.bpm * (2 if action.name == "double" else 0.5), on_beat=True)
                steering.manual = manual or self.decoder.locked  # it must not start a silent show
            case "one", _:
                steering.timeline = replace(line, downbeat=round(line.beat_at(time)))
            case "hold", on:
                steering.hold = bool(on[0]) if on else not steering.hold
            case "mute", on:
                steering.timeline = replace(line, muted=bool(on[0]) if on else not line.muted)
            case "nudge", (milliseconds,):
                low, high = LIMITS["offset"]
                offset = min(max(self.options.offset + milliseconds, low), high)
                self.options = replace(self.options, offset=offset)
            case "latency", (milliseconds,):
                self.options = replace(self.options, latency=milliseconds)
            case "range", (low, high):
                self.options = replace(self.options, bpm=(low, high))
                self.hmm.limit(low, high)
                steering.reset()
            case "reset", _:
                steering.reset()
                steering.hold = False

    def _set_tempo(self, bpm: float, time: float, on_beat: bool = False) -> None:
        self.steering.take_over(time, bpm, on_beat)
        ratio = octave_between(bpm, self.decoder.pulse.bpm) if self.decoder.locked else None
        if ratio:
            self.decoder.belief = suggest(self.decoder.belief, bpm / ratio, None)
        elif math.isfinite(self.step_time):
            self._forget()
            self.decoder.belief = suggest(
                self.decoder.belief, bpm, self.steering.timeline.phase_at(self.step_time)
            )
