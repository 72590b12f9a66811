"""The tracker's result, and the beats that follow from it. Times are seconds on the caller's clock."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

STALE_S = 2.5  # a Timeline that nothing has replaced for this long no longer counts as locked
GRACE_S = 0.04  # a beat that a correction moved this far into the past still leaves, at once
MIN_SPACING = 0.6  # of a beat
State = Literal["idle", "searching", "locked", "coasting", "manual"]
PLAYING = ("locked", "coasting", "manual")


def wrap(beats: float, period: float = 1) -> float:
    """The equivalent nearest to zero."""
    return (beats + period / 2) % period - period / 2


@dataclass(frozen=True)
class Timeline:
    time: float = 0.0
    beat: float = 0.0  # position at `time`; whole numbers are beats
    bpm: float = 120.0
    confidence: float = 0.0
    locked: bool = False
    muted: bool = False
    downbeat: int = 0  # a beat that the operator called "one"
    state: State = "idle"
    phase_certainty: float = 0.0  # from 0 to 1; `confidence` speaks only of the tempo

    def beat_at(self, time: float) -> float:
        return self.beat + (time - self.time) * self.bpm / 60

    def phase_at(self, time: float) -> float:
        return self.beat_at(time) % 1

    def time_of(self, beat: float) -> float:
        return self.time + (beat - self.beat) * 60 / self.bpm

    def next_beat(self, time: float) -> float:
        return self.time_of(math.floor(self.beat_at(time)) + 1)

    def plays_at(self, time: float) -> bool:
        return self.locked and not self.muted and time - self.time < STALE_S

    def at(self, time: float) -> "Timeline":
        """The same beats, described from another moment."""
        return replace(self, time=time, beat=self.beat_at(time))

    def delayed(self, seconds: float) -> "Timeline":
        return replace(self, beat=self.beat - seconds * self.bpm / 60)


class Beat(NamedTuple):
    time: float
    number: int  # its position on the Timeline
    bpm: float
    confidence: float


class Schedule:
    """Turns changing Timelines into beats: never twice, never in a burst, never in the past."""

    def __init__(self, pulses_per_beat: int = 1) -> None:
        self.pulses = pulses_per_beat
        self.last = -math.inf  # when the last one left

    def upcoming(self, timeline: Timeline, now: float) -> Beat | None:
        earliest = max(now - GRACE_S, self.last + MIN_SPACING * 60 / timeline.bpm / self.pulses)
        number = math.ceil(timeline.beat_at(earliest) * self.pulses)
        time = max(timeline.time_of(number / self.pulses), now)
        return Beat(time, number, timeline.bpm, timeline.confidence) if timeline.plays_at(time) else None


class BeatCollector:
    """The beats that a clock would send, given each Timeline from the moment that it describes."""

    def __init__(self) -> None:
        self.schedule, self.timeline = Schedule(), Timeline()

    def advance(self, timeline: Timeline) -> list[Beat]:
        """The beats up to this Timeline's moment, which the one before it decided."""
        beats = []
        while (
            beat := self.schedule.upcoming(self.timeline, self.timeline.time)
        ) and beat.time < timeline.time:
            beats.append(beat)
            self.schedule.last = beat.time
        self.timeline = timeline
        return beats
