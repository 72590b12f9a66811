"""Evidence of tempo that has learned nothing, and so holds for people unlike any in the training data."""

import numpy as np

from dancebeat.core.grid import RATE
from dancebeat.tracking.evidence import TEMPI
from dancebeat.tracking.tuning import Tuning

OCTAVE, MARGIN = 25, 32  # in steps of TEMPI
_BINS = np.arange(-MARGIN, len(TEMPI) + MARGIN)
_HERTZ = TEMPI[0] / 60 * (TEMPI[1] / TEMPI[0]) ** _BINS


def _readout(weight: float) -> np.ndarray:
    """From log power to logits: how far each tempo, and less so its octaves, stands above its neighbours."""
    around = np.exp(-0.5 * ((_BINS[:, None] - _BINS) / 9) ** 2)
    contrast = np.eye(len(_BINS)) - around / around.sum(axis=1, keepdims=True)
    at = MARGIN + np.arange(len(TEMPI))
    return (weight * (contrast[at] + 0.3 * (contrast[at - OCTAVE] + contrast[at + OCTAVE]))).astype(
        np.float32
    )


class Spectrum:
    """A resonator for each feature at each tempo."""

    def __init__(self, size: int, tuning: Tuning) -> None:
        self.last = np.zeros(size, np.float32)
        self.ringing = np.zeros((len(_BINS), size), np.complex64)
        self.readout = _readout(tuning.spectrum_weight)
        turn = np.exp((2j * np.pi * _HERTZ - 1 / tuning.spectrum_memory_s) / RATE)
        self.turn = np.repeat(turn[:, None], size, axis=1).astype(np.complex64)

    def step(self, features: np.ndarray) -> np.ndarray:
        self.ringing *= self.turn
        self.ringing += features - self.last + np.complex64(1e-12)  # never down to denormals, which are slow
        self.last, parts = features, self.ringing.view(np.float32)
        return self.readout @ np.log(np.vecdot(parts, parts) + 1e-3)
