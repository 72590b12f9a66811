"""The causal tracker: observations and operator actions in, a Timeline out."""

import math
from collections.abc import Sequence
from dataclasses import replace

from dancebeat.core.actions import Action, checked_values
from dancebeat.core.frames import Observation
from dancebeat.core.grid import RATE, RESTART_S
from dancebeat.core.timeline import Timeline
from dancebeat.errors import DancebeatError
from dancebeat.options import LIMITS, Options
from dancebeat.tracking.decoder import Decoder
from dancebeat.tracking.evidence import Evidence
from dancebeat.tracking.evidence_stream import EvidenceStream
from dancebeat.tracking.model import Model, within_reach
from dancebeat.tracking.steering import Steering, Taps, octave_between


class CausalTracker:
    """Times are when a frame arrived or a key was pressed; the Timeline takes `latency` back out."""

    def __init__(self, models: dict[str, Model], options: Options) -> None:
        for model in models.values():
            if not model.streams:
                advice = "Use it with `dancebeat track`, without --causal."
                raise DancebeatError(f"{model.path} reads whole clips. {advice}")
        self.models, self.options = models, within_reach(models, options)
        self.steering, self.taps = Steering(), Taps()
        self.now = -math.inf
        self._restart(math.inf)

    def _restart(self, time: float) -> None:
        self.stream, self.decoder = EvidenceStream(self.models, time), Decoder(self.models, self.options)
        self.unused: list[Evidence] = []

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
        steering, decoder, now = self.steering, self.decoder, self.now if math.isfinite(self.now) else 0.0
        line, manual = steering.timeline, steering.manual or steering.hold
        return Timeline(
            now,
            line.beat_at(now - self._delay_s),
            line.bpm,
            decoder.confidence,
            manual or decoder.playing,
            line.muted,
            line.downbeat,
            "manual" if manual else decoder.state,
            min(abs(decoder.phasor), 1),
        )

    def _observe(self, observation: Observation) -> None:
        if not self.stream.continues_with(observation.time):
            self._restart(observation.time)
        decoder = self.decoder
        decoder.belief.corrected = self.steering.corrected
        self.unused += self.stream.push(observation)
        for step in range(decoder.step_number + 1, max((found.step + 1 for found in self.unused), default=0)):
            due = [found for found in self.unused if found.step <= step]
            self.unused = [found for found in self.unused if found.step > step]
            decoder.step(due, self.options)
            if decoder.state == "locked":
                self.steering.follow(
                    Timeline(self.stream.origin + step / RATE, decoder.wheel.beat, decoder.wheel.bpm)
                )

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
                steering.manual = manual or self.decoder.playing  # it must not start a silent show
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
            case "threshold", (share,):
                self.options = replace(self.options, min_confidence=share)
            case "range", (low, high):
                self.options = replace(self.options, bpm=(low, high))
                self.decoder.belief.limit(low, high)
                steering.reset()
            case "reset", _:
                steering.reset()
                steering.hold = False

    def _set_tempo(self, bpm: float, time: float, on_beat: bool = False) -> None:
        self.steering.take_over(time, bpm, on_beat)
        decoder = self.decoder
        if decoder.playing and (ratio := octave_between(bpm, decoder.wheel.bpm)):
            decoder.belief.suggest(bpm / ratio)
        else:
            decoder.start_from(bpm)
