"""Where in the beat a dancer is, at each step of the dancing."""

from typing import NamedTuple, Self

import numpy as np

from dancebeat.core.grid import RATE
from dancebeat.core.timeline import Timeline
from dancebeat.tracking.evidence import FINE_TEMPI

LONGEST_BEAT_S = 60 / FINE_TEMPI[0]  # a longer gap is a pause


class Phases(NamedTuple):
    times: np.ndarray
    phasors: np.ndarray  # the angle is the phase, and the length, from 0 to 1, how sure that is

    @classmethod
    def seen(cls, timelines: list[Timeline]) -> Self:
        dancing = [line for line in timelines if line.locked]
        phasors = [line.seen_phasor * line.confidence for line in dancing]
        return cls(np.array([line.time for line in dancing]), np.array(phasors))

    @classmethod
    def given(cls, beats: np.ndarray) -> Self:
        times = np.arange(beats[0], beats[-1], 1 / RATE)
        times = times[np.diff(beats)[beats[1:-1].searchsorted(times, "right")] <= LONGEST_BEAT_S]
        return cls(times, np.exp(2j * np.pi * np.interp(times, beats, np.arange(len(beats)))))
