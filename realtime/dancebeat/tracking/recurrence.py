"""Evidence of tempo from moves that come again, as they were or mirrored. It has learned nothing."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from dancebeat.core.grid import RATE
from dancebeat.tracking.evidence import FINE_TEMPI, UPDATE_STEPS, cubic_weights

BEATS_APART = {1: 1.0, 2: 1.0, 4: 1.0, 8: 0.5}  # and the weight of each
OFF_BEATS = (-1 / 2, -1 / 3, -1 / 5, 1 / 5, 1 / 3, 1 / 2)  # where a slower tempo would find true beats
LAGS = math.ceil((max(BEATS_APART) + max(OFF_BEATS)) * 60 * RATE / FINE_TEMPI[0]) + 2  # in steps
JITTER_STEPS, DRIFT_STEPS, FILTER_STEPS = 1.5, 10, 45
MEMORY_S, POWER_MEMORY_S = 1.0, 3.3
FAINT_POWER = 0.02
_AGO = np.arange(UPDATE_STEPS)[:, None] + np.arange(LAGS)[::-1]  # (steps, lags): places in the history


@cache
def _band_pass() -> np.ndarray:
    """(steps, FILTER_STEPS): a short running mean less a long one, for each of the latest steps."""
    ago = np.arange(FILTER_STEPS)[-UPDATE_STEPS:, None] - np.arange(FILTER_STEPS)
    short, long = (np.exp(-abs(ago) / steps) * (ago >= 0) for steps in (JITTER_STEPS, DRIFT_STEPS))
    return (short / short.sum(axis=1)[:, None] - long / long.sum(axis=1)[:, None]).astype(np.float32)


@cache
def _comb() -> np.ndarray:
    """(tempi, lags): how much more alike moments are at whole beats apart than just beside that."""

    def at(beats: float) -> np.ndarray:
        return cubic_weights(beats * 60 * RATE / FINE_TEMPI, np.arange(LAGS))

    teeth = [at(beats) - np.mean([at(beats + off) for off in OFF_BEATS], axis=0) for beats in BEATS_APART]
    return np.tensordot(list(BEATS_APART.values()), teeth, 1).astype(np.float32)


class Recurrence:
    def __init__(self, mirror: Callable[[np.ndarray], np.ndarray]) -> None:
        self.mirror, self.recent = mirror, list[np.ndarray]()
        self.history: np.ndarray = np.zeros((0, 0), np.float32)
        self.power: np.ndarray = np.zeros(1, np.float32)
        self.updates = 0
        self.likeness = np.zeros(LAGS, np.float32)

    def push(self, signals: np.ndarray) -> np.ndarray | None:
        """Logits over the fine tempi, once an update."""
        if not self.recent:
            self.recent = [signals] * (FILTER_STEPS - UPDATE_STEPS)
            self.history = np.zeros((LAGS + UPDATE_STEPS - 1, len(signals)), np.float32)
        self.recent.append(signals)
        if len(self.recent) < FILTER_STEPS:
            return None
        moves = self._evened(_band_pass() @ np.array(self.recent, np.float32))
        del self.recent[:UPDATE_STEPS]
        self.history = np.concatenate([self.history[UPDATE_STEPS:], moves])
        cosines = np.stack([moves, self.mirror(moves)]) @ self.history.T
        # Squared, so that one true repeat outweighs many faint resemblances.
        alike = np.take_along_axis(np.square(cosines.clip(0)).sum(axis=0), _AGO, 1).mean(axis=0)
        self.likeness += (alike - self.likeness) * (UPDATE_STEPS / RATE / MEMORY_S) + np.float32(1e-12)
        return _comb() @ self.likeness

    def _evened(self, moves: np.ndarray) -> np.ndarray:
        """Each signal against its usual size, and then each step at length 1."""
        self.updates += 1
        rate = max(1 / self.updates, UPDATE_STEPS / RATE / POWER_MEMORY_S)
        self.power = self.power + (np.square(moves).mean(axis=0) + FAINT_POWER - self.power) * rate
        moves = moves / np.sqrt(self.power)
        return moves / (np.linalg.norm(moves, axis=1, keepdims=True) + 0.1)
