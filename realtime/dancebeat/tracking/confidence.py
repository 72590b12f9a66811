"""How likely the beat is to be right, and whether that is enough to send it."""

import math

import numpy as np

from dancebeat.tracking import evidence
from dancebeat.tracking.hmm import Pulse


class Confidence:
    """Estimates the chance that a beat lands within 70 ms of the true one."""

    def __init__(self, weights: tuple[float, ...]) -> None:
        self.weights = weights
        self.quick = self.slow = self.dancing = 0.0

    @property
    def signs(self) -> tuple[float, ...]:
        return 1.0, self.quick, self.slow

    def update(self, logits: np.ndarray, pulse: Pulse) -> float:
        odds = np.exp(logits[evidence.PHASE].clip(-30, 30))
        # How much better than chance the networks think of the phase that the HMM holds.
        agreement = math.log(
            0.1 + 0.9 * odds[round(pulse.phase * len(odds)) % len(odds)] * len(odds) / odds.sum()
        )
        self.quick += (agreement - self.quick) / 25
        self.slow += (agreement - self.slow) / 90
        change = _sigmoid(float(logits[evidence.DANCING])) - self.dancing
        self.dancing += change / (
            20 if change > 0 else 60
        )  # slow to fall, so that it coasts through a dropout
        return self.dancing * _sigmoid(sum(weight * sign for weight, sign in zip(self.weights, self.signs)))


def _sigmoid(x: float) -> float:
    return 0.5 + 0.5 * math.tanh(x / 2)
