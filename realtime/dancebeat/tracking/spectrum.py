"""Evidence of tempo that has learned nothing, and that can glide along with a dancer who speeds up."""

from functools import cache

import numpy as np

from dancebeat.core.grid import RATE
from dancebeat.tracking.evidence import FINE_BINS, TEMPO_STEP, UPDATE_STEPS
from dancebeat.tracking.tuning import LEADING

MULTIPLES = (0.5, 1, 2)  # of the tempo, for LEADING.harmonics
_BINS = np.arange(-55, 75, 0.5)  # as in evidence.TEMPO_BINS


def _surroundings(width_bins: float) -> np.ndarray:
    """(bins, bins): each row averages the neighbours of one bin."""
    weights = np.exp(-0.5 * ((_BINS[:, None] - _BINS) / width_bins) ** 2, dtype=np.float32)
    return np.where(weights > 1e-6, weights, 0) / weights.sum(axis=1, keepdims=True)


@cache
def _readout() -> np.ndarray:
    """(tempi, bins): how far each tempo, and less so its harmonics, stands above its neighbours."""
    contrast = np.eye(len(_BINS), dtype=np.float32) - _surroundings(9)
    places = [2 * (FINE_BINS - _BINS[0] + np.log(m) / np.log(TEMPO_STEP)) for m in MULTIPLES]
    rows = [weight * contrast[at.round().astype(int)] for at, weight in zip(places, LEADING.harmonics)]
    return np.sum(rows, axis=0)


_BACKGROUND = _surroundings(12)


class Spectrum:
    """A resonator for each signal at each tempo. With `glide`, the tempo rises by so many bins an update."""

    def __init__(self, glide: int = 0) -> None:
        self.glide = glide
        turn = np.exp((2j * np.pi * TEMPO_STEP**_BINS - 1 / LEADING.memory_s) / RATE)[:, None]
        self.intake = (turn ** np.arange(UPDATE_STEPS)[::-1]).astype(np.complex64)  # (bins, steps)
        self.carry, self.readout = (turn**UPDATE_STEPS).astype(np.complex64), _readout()
        self.recent: list[np.ndarray] = []
        self.ringing: np.ndarray = np.zeros((len(_BINS), 1), np.complex64)

    def push(self, signals: np.ndarray) -> np.ndarray | None:
        """Logits over the fine tempi, once an update."""
        self.recent += [signals] if self.recent else [signals, signals]
        if len(self.recent) <= UPDATE_STEPS:
            return None
        changes, self.recent = np.diff(np.array(self.recent, np.float32), axis=0), [signals]
        ringing = np.roll(self.ringing, self.glide, axis=0) if self.glide else self.ringing
        self.ringing = ringing * self.carry + self.intake @ changes + np.float32(1e-12)  # no denormals
        power = self.ringing.real**2 + self.ringing.imag**2
        # Each signal against its own background, so that a small, steady move counts as much as a large one.
        return self.readout @ np.log((power / (_BACKGROUND @ power + 0.05)).mean(axis=1) + 1e-3)
