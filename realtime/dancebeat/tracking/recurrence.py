"""Evidence of tempo from moves that come again, as they were or mirrored. It has learned nothing."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from dancebeat.core.grid import RATE
from dancebeat.tracking.evidence import FINE_TEMPI, UPDATE_STEPS, cubic_weights

# Beats apart, and how far to each side a repeat is compared: the later it comes, the looser its timing.
REACHES = {1: 0.5, 2: 0.5, 4: 0.75, 8: 1.25}
BESIDE = (-1, -2 / 3, -2 / 5, 2 / 5, 2 / 3, 1)  # of the reach; where other tempi would find their beats
LAGS = math.ceil(max(beats + reach for beats, reach in REACHES.items()) * 60 * RATE / FINE_TEMPI[0]) + 2
JITTER_STEPS, DRIFT_STEPS, FILTER_STEPS = 1, 6, 36
MOVE_STEPS = 5  # a resemblance counts only as far as it lasts this long
POWER_MEMORY_S = 3.3
FAINT_POWER = 0.02
_AGO = np.arange(UPDATE_STEPS)[:, None] + np.arange(LAGS)[::-1]  # (steps, lags): places in the history


@cache
def _band_pass() -> np.ndarray:
    """(steps, FILTER_STEPS): a short running mean less a long one, for each of the latest steps."""
    ago = np.arange(FILTER_STEPS)[-UPDATE_STEPS:, None] - np.arange(FILTER_STEPS)
    short, long = (np.exp(-abs(ago) / steps) * (ago >= 0) for steps in (JITTER_STEPS, DRIFT_STEPS))
    return (short / short.sum(axis=1)[:, None] - long / long.sum(axis=1)[:, None]).astype(np.float32)


@cache
def comb(weights: tuple[float, ...], glide: float = 0) -> np.ndarray:
    """(tempi, lags): how much more alike moments are at whole beats apart than just beside that.

    With `glide`, the tempo has been rising by that share in a second, so earlier beats were longer.
    """

    def at(beats: float) -> np.ndarray:
        steps = beats * 60 * RATE / FINE_TEMPI
        steps *= 1 + glide * steps / RATE / 2
        return cubic_weights(steps.clip(0, LAGS - 2), np.arange(LAGS))

    teeth = [
        weight * (at(beats) - np.mean([at(beats + reach * side) for side in BESIDE], axis=0))
        for weight, (beats, reach) in zip(weights, REACHES.items())
    ]
    return np.sum(teeth, axis=0, dtype=np.float32)


class Recurrence:
    def __init__(self, mirror: Callable[[np.ndarray], np.ndarray]) -> None:
        self.mirror, self.recent = mirror, list[np.ndarray]()
        self.history: np.ndarray = np.zeros((0, 0), np.float32)
        self.power: np.ndarray = np.zeros(1, np.float32)
        self.updates = 0

    def push(self, signals: np.ndarray) -> np.ndarray | None:
        """Once an update, how much the latest moves resemble those at each lag. A comb makes logits of it."""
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
        lasting = np.take_along_axis(cosines, _AGO[None], 2).reshape(-1, MOVE_STEPS, LAGS).mean(axis=1)
        # Squared, so that one true repeat outweighs many faint resemblances.
        return np.square(lasting.clip(0)).mean(axis=0)

    def _evened(self, moves: np.ndarray) -> np.ndarray:
        """Each signal against its usual size, and then each step at length 1."""
        self.updates += 1
        rate = max(1 / self.updates, UPDATE_STEPS / RATE / POWER_MEMORY_S)
        self.power = self.power + (np.square(moves).mean(axis=0) + FAINT_POWER - self.power) * rate
        moves = moves / np.sqrt(self.power)
        return moves / (np.linalg.norm(moves, axis=1, keepdims=True) + 0.1)
