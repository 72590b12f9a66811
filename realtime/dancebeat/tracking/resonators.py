"""The phase at each tempo, from the networks' phasors. It is ready the moment that the tempo changes."""

import math
from functools import cache

import numpy as np

from dancebeat.core.grid import RATE
from dancebeat.tracking.evidence import FINE_TEMPI, HINDSIGHT_STEPS, Evidence
from dancebeat.tracking.tuning import Tuning

_TURN = np.exp(2j * np.pi * FINE_TEMPI / 60 / RATE)  # in a step
_HINDSIGHT_TURN = _TURN**HINDSIGHT_STEPS


@cache
def _carry(memories_s: tuple[float, ...], direction: int) -> np.ndarray:
    """(streams, tempi): how a phasor fades and turns in a step."""
    return np.outer(np.exp(-1 / RATE / np.array(memories_s)), _TURN**direction)


class Resonators:
    """A row for the leading stream and one for the second, which may place the same beat elsewhere.

    A phasor's length, from 0 to 1, is how steadily that stream's phase has turned at its tempo.
    """

    def __init__(self, direction: int) -> None:
        self.direction, self.phasors = direction, np.zeros((2, len(FINE_TEMPI)), complex)

    def advance(self, tuning: Tuning) -> None:
        self.phasors = self.phasors * _carry((tuning.phase_memory_s, tuning.second_memory_s), self.direction)

    def absorb(self, evidence: Evidence, tuning: Tuning, late_steps: int) -> None:
        row = 0 if evidence.leads else 1
        intake = 1 - math.exp(-1 / RATE / (tuning.phase_memory_s, tuning.second_memory_s)[row])
        now, earlier = (1 - tuning.hindsight) * evidence.phasor, tuning.hindsight * evidence.earlier_phasor
        phasors = intake * now + intake * earlier * _HINDSIGHT_TURN
        self.phasors[row] += phasors * _TURN**late_steps if late_steps else phasors
