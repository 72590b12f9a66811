"""The operator's word: how the beat that goes out relates to the dancer's pulse.

The manual numbers these behaviours, under "Correcting it".
"""

import math
from dataclasses import dataclass, replace

from dancebeat.core.actions import TEMPO_LIMITS
from dancebeat.core.timeline import Timeline, wrap

AGREEING = 0.05  # octaves, 3.5%
SAME_SONG = 0.11  # octaves, 8%
FREE_RUN_S = 8.0  # a beat that has run free for longer has drifted


@dataclass(frozen=True)
class Following:
    """The dancer's tempo. `shift` is where taps put the beat, in beats after the dancer's."""

    shift: float | None = None


@dataclass(frozen=True)
class Manual:
    """The operator's tempo. One that was given with no lock is offered to the first lock, once."""

    on_offer: bool = False
    tapped: bool = False


@dataclass(frozen=True)
class Held:
    before: Following | Manual


def octave_between(bpm: float, other: float, tolerance: float) -> float | None:
    """`bpm / other` as a power of two, if it nearly is one."""
    octaves = math.log2(bpm / other)
    return 2.0 ** round(octaves) if abs(wrap(octaves)) < tolerance else None


def _within_limits(bpm: float) -> bool:
    return TEMPO_LIMITS[0] <= bpm <= TEMPO_LIMITS[1]


class Steering:
    """Keeps `timeline`, whose position is continuous: a new phase never costs a count in the bar."""

    def __init__(self) -> None:
        self.mode: Following | Manual | Held = Following()
        self.octave = 1.0  # our tempo over the dancer's
        self.timeline = Timeline()
        self.dancer = Timeline(-math.inf)
        self.has_tempo = False
        self.set_at = -math.inf  # when the operator last gave a tempo

    @property
    def follows(self) -> bool:
        return isinstance(self.mode, Following)

    @property
    def shift(self) -> float | None:
        return self.mode.shift if isinstance(self.mode, Following) else None

    def reset(self) -> None:
        self.mode, self.octave = Following(), 1.0

    def hold(self, on: bool) -> None:
        if isinstance(self.mode, Held):
            self.mode = self.mode if on else self.mode.before
        elif on and self.has_tempo:
            self.mode = Held(self.mode)

    def set_tempo(self, time: float, bpm: float, tapped: bool, locked: bool) -> None:
        """When `tapped`, `time` is a beat."""
        position = self.timeline.beat_at(time)
        bpm = min(max(bpm, TEMPO_LIMITS[0]), TEMPO_LIMITS[1])
        self.timeline = replace(
            self.timeline, time=time, beat=round(position) if tapped else position, bpm=bpm
        )
        self.has_tempo, self.set_at = True, time
        if isinstance(self.mode, Held):
            self.mode = Held(Manual())
        else:
            self.mode = Manual(not locked, tapped)
            if tapped and locked:
                self._rejoin(time, keep_phase=True)

    def scale(self, time: float, factor: float, beats_per_bar: float) -> None:
        """Half or double, about the last "one", so that the bar keeps its place in the dance."""
        line = self.timeline.at(time)
        if self.has_tempo and _within_limits(line.bpm * factor):
            into_bar = (line.beat - line.downbeat) % beats_per_bar
            self.timeline = replace(line, beat=line.beat + into_bar * (factor - 1), bpm=line.bpm * factor)
            mode = self.mode.before if isinstance(self.mode, Held) else self.mode
            self.octave *= factor if isinstance(mode, Following) else 1
            self.mode = self.mode if self.shift is None else Following(self.shift * factor)

    def follow(self, dancer: Timeline, counted: bool = False) -> None:
        """Take up the dancer's locked pulse. If its beats are `counted`, none may be gained or lost."""
        before, time, self.dancer = self.dancer, dancer.time, dancer
        if isinstance(self.mode, Manual) and self.mode.on_offer:
            keep_phase, self.mode = self.mode.tapped and time - self.set_at < FREE_RUN_S, Manual()
            self._rejoin(time, keep_phase)
        elif self.follows and (self.shift is not None or self.octave != 1):
            self._keep_correction(before)
        if not self.follows:
            return
        octave, position = self.octave, self.timeline.beat_at(time)
        while not _within_limits(octave * dancer.bpm):
            octave *= 2 if octave * dancer.bpm < TEMPO_LIMITS[0] else 0.5
        position += octave * (dancer.beat - before.beat_at(time)) if counted else 0
        position += wrap(octave * dancer.beat - (self.shift or 0) - position, min(octave, 1))
        self.timeline = replace(self.timeline, time=time, beat=position, bpm=octave * dancer.bpm)
        self.has_tempo = True

    def _rejoin(self, time: float, keep_phase: bool) -> None:
        """Follow the dancer again if they agree with the operator's tempo."""
        if octave := octave_between(self.timeline.bpm, self.dancer.bpm, AGREEING):
            self.octave = octave
            self.mode = Following(self._shift_at(time) if keep_phase else None)

    def _shift_at(self, time: float) -> float:
        return wrap(
            self.octave * self.dancer.beat_at(time) - self.timeline.beat_at(time), min(self.octave, 1)
        )

    def _keep_correction(self, before: Timeline) -> None:
        """When the tracker changes its mind about the same song, what goes out must not change."""
        time = self.dancer.time
        octave = octave_between(self.timeline.bpm, self.dancer.bpm, SAME_SONG)
        self.octave = octave or self.octave
        if not octave or time - before.time > FREE_RUN_S:
            self.mode = Following()
        elif self.shift is not None and abs(wrap(self.dancer.beat - before.beat_at(time))) > 0.15:
            self.mode = Following(self._shift_at(time))

    def enter(self, dancer: Timeline, afresh: bool) -> None:
        """A leading dancer comes in on their beat 0: with a new bar 1, or where they left off."""
        line, self.dancer = self.timeline, dancer
        if self.follows:
            resumes = not afresh and math.isfinite(line.end_beat)
            first = (
                int(line.end_beat)
                if resumes
                else max(math.ceil(line.beat_at(dancer.time)), line.downbeat) + 2
            )
            self.mode, self.timeline = (
                Following(),
                replace(
                    line,
                    time=dancer.time_of(0),
                    beat=first,
                    bpm=self.octave * dancer.bpm,
                    downbeat=line.downbeat if resumes else first,
                    first_beat=first,
                    end_beat=math.inf,
                ),
            )

    def leave(self, time: float) -> None:
        """End with the beat under way. One that is about to leave may already have left."""
        if self.follows:
            self.timeline = replace(self.timeline, end_beat=math.ceil(self.timeline.beat_at(time + 0.03)))
