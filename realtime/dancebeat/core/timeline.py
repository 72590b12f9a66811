"""The tracker's result, and the beats that follow from it. Times are seconds on the caller's clock."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from dancebeat.core.movement import Movement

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
    movement: Movement = field(default_factory=Movement)
    led: bool = False  # whether the dancer leads
    counted: int = 0  # moves of a count-in so far
    first_beat: float = -math.inf  # a leading dancer comes in on this beat,
    end_beat: float = math.inf  # and stops before this one
    likeliest_bpm: float = 0.0  # also while it is too unsure to play; 0 while nobody dances

    def beat_at(self, time: float) -> float:
        return self.beat + (time - self.time) * self.bpm / 60

    def phase_at(self, time: float) -> float:
        return self.beat_at(time) % 1

    def time_of(self, beat: float) -> float:
        return self.time + (beat - self.beat) * 60 / self.bpm

    def next_beat(self, time: float) -> float:
        return self.time_of(max(math.floor(self.beat_at(time)) + 1, self.first_beat))

    def plays_at(self, time: float) -> bool:
        """True already while a leading dancer's first beat is coming."""
        return self.locked and not self.muted and time - self.time < STALE_S

    def at(self, time: float) -> Timeline:
        """The same beats, described from another moment."""
        return replace(self, time=time, beat=self.beat_at(time))

    def delayed(self, seconds: float) -> Timeline:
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
        self.last, self.number = -math.inf, math.nan  # when the last one left, and which it was

    def sent(self, beat: Beat, time: float) -> None:
        self.last, self.number = time, beat.number

    def upcoming(self, timeline: Timeline, now: float) -> Beat | None:
        earliest = max(now - GRACE_S, self.last + MIN_SPACING * 60 / timeline.bpm / self.pulses)
        number = math.ceil(max(timeline.beat_at(earliest), timeline.first_beat) * self.pulses)
        time = now
        if timeline.led and number == self.number:  # a leading dancer's count is worth a beat out of place
            number += 1
        elif timeline.led and number == self.number + 2 and timeline.beat_at(earliest) < self.number + 1.4:
            number, time = number - 1, max(earliest, now)
        time = max(timeline.time_of(number / self.pulses), time)
        plays = timeline.plays_at(time) and number < timeline.end_beat * self.pulses
        return Beat(time, number, timeline.bpm, timeline.confidence) if plays else None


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
            self.schedule.sent(beat, beat.time)
        self.timeline = timeline
        return beats
