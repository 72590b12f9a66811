"""The operator's corrections: how the beat that goes out relates to the dancer's pulse."""

import math
from dataclasses import replace

import numpy as np

from dancebeat.core.actions import TEMPO_LIMITS
from dancebeat.core.timeline import Timeline, wrap

SAME_TEMPO = 0.11  # octaves, about 8%
MAX_TAP_GAP_S = 2.0
MIN_TAPS = 3
FREE_RUN_S = 8.0  # a beat that has run free for longer has drifted


def octave_between(bpm: float, other: float) -> float | None:
    """`bpm / other` as a power of two, if it nearly is one."""
    octaves = math.log2(bpm / other)
    return 2.0 ** round(octaves) if abs(wrap(octaves)) < SAME_TEMPO else None


class Taps:
    def __init__(self) -> None:
        self.times: list[float] = []

    def add(self, time: float) -> tuple[float, float] | None:
        """The tempo and the time of this beat, once there are enough steady taps."""
        gap = time - self.times[-1] if self.times else math.inf
        if 0 <= gap < 60 / TEMPO_LIMITS[1]:  # a bouncing pedal
            return None
        if not 0 < gap <= MAX_TAP_GAP_S:
            self.times = []
        elif len(self.times) > 1 and not 0.7 < gap / (self.times[-1] - self.times[-2]) < 1.4:
            self.times = self.times[-1:]
        self.times = [*self.times[-7:], time]
        if len(self.times) < MIN_TAPS:
            return None
        period, late = np.polyfit(range(1 - len(self.times), 1), np.array(self.times) - time, 1).tolist()
        return 60 / period, time + late


class Steering:
    """Keeps `timeline`, whose position is continuous: a new phase never costs a count in the bar."""

    def __init__(self) -> None:
        self.timeline = Timeline()
        self.dancer = Timeline()
        self.hold = False
        self.vouched = -math.inf  # when the operator's phase was last known to be right
        self.reset()

    def reset(self) -> None:
        self.manual = False  # the operator's tempo runs until the dancer's is locked
        self.corrected = False
        self.ratio, self.shift = 1.0, 0.0

    def take_over(self, time: float, bpm: float, on_beat: bool) -> None:
        """Run at the operator's tempo from `time`, which `on_beat` says is a beat."""
        position = self.timeline.beat_at(time)
        bpm = min(max(bpm, TEMPO_LIMITS[0]), TEMPO_LIMITS[1])
        self.timeline = replace(
            self.timeline, time=time, beat=round(position) if on_beat else position, bpm=bpm
        )
        self.manual = True
        if on_beat:
            self.vouched = time

    def follow(self, dancer: Timeline) -> None:
        """Take up the dancer's locked pulse."""
        time, bpm = dancer.time, dancer.bpm
        error = wrap(dancer.beat - self.dancer.beat_at(time))
        leapt = abs(error) > 0.15 or abs(math.log2(bpm / self.dancer.bpm)) > SAME_TEMPO
        self.dancer = Timeline(time, self.dancer.beat_at(time) + error, bpm)
        if self.hold:
            return
        position, fresh = self.timeline.beat_at(time), time - self.vouched < FREE_RUN_S
        if self.corrected and not fresh and not self.manual:
            self.reset()  # a long pause: this is another song
        if self.manual or (self.corrected and leapt):
            # The operator knows the beat better than the networks do, until the tempo really changes.
            ratio = octave_between(self.timeline.bpm, bpm)
            self.reset()
            if ratio:
                shift = position - ratio * self.dancer.beat
                self.corrected, self.ratio = True, ratio
                self.shift = shift if fresh else shift - wrap(shift, min(ratio, 1))
        if self.corrected:
            self.vouched = time
        position += wrap(self.ratio * self.dancer.beat + self.shift - position)
        old = self.timeline
        self.timeline = Timeline(time, position, self.ratio * bpm, muted=old.muted, downbeat=old.downbeat)
