"""Evidence of tempo that has learned nothing, and so holds for people unlike any in the training data."""

import numpy as np

from dancebeat.core.grid import RATE
from dancebeat.tracking.evidence import FINE_BINS, TEMPO_STEP, UPDATE_STEPS

MEMORY_S = 2.5
HARMONICS = {1: 1.0, 0.5: 0.25, 2: 0.65, 0.25: 0.25}  # moves also repeat at these multiples of the tempo
_BINS = np.arange(-55, 75, 0.5)  # as in evidence.TEMPO_BINS
_TURN = np.exp((2j * np.pi * TEMPO_STEP**_BINS - 1 / MEMORY_S) / RATE)[:, None]  # (bins, 1), a step
_INTAKE = (_TURN ** np.arange(UPDATE_STEPS)[::-1]).astype(np.complex64)  # (bins, steps of an update)
_CARRY = (_TURN**UPDATE_STEPS).astype(np.complex64)


def _surroundings(width_bins: float) -> np.ndarray:
    """(bins, bins): each row averages the neighbours of one bin."""
    weights = np.exp(-0.5 * ((_BINS[:, None] - _BINS) / width_bins) ** 2, dtype=np.float32)
    return np.where(weights > 1e-6, weights, 0) / weights.sum(axis=1, keepdims=True)


def _readout() -> np.ndarray:
    """(tempi, bins): how far each tempo, and less so its harmonics, stands above its neighbours."""
    contrast = np.eye(len(_BINS), dtype=np.float32) - _surroundings(9)
    places = {m: 2 * (FINE_BINS - _BINS[0] + np.log(m) / np.log(TEMPO_STEP)) for m in HARMONICS}
    return np.sum([w * contrast[places[m].round().astype(int).clip(0)] for m, w in HARMONICS.items()], axis=0)


_BACKGROUND, _READOUT = _surroundings(12), _readout()


class Spectrum:
    """A resonator for each signal at each tempo."""

    def __init__(self) -> None:
        self.recent: list[np.ndarray] = []
        self.ringing: np.ndarray = np.zeros((len(_BINS), 1), np.complex64)

    def push(self, signals: np.ndarray) -> np.ndarray | None:
        """Logits over the fine tempi, once an update."""
        self.recent += [signals] if self.recent else [signals, signals]
        if len(self.recent) <= UPDATE_STEPS:
            return None
        changes, self.recent = np.diff(np.array(self.recent, np.float32), axis=0), [signals]
        self.ringing = self.ringing * _CARRY + _INTAKE @ changes + np.float32(1e-12)  # denormals are slow
        power = self.ringing.real**2 + self.ringing.imag**2
        # Each signal against its own background, so that a small, steady move counts as much as a large one.
        return _READOUT @ np.log((power / (_BACKGROUND @ power + 0.05)).mean(axis=1) + 1e-3)
