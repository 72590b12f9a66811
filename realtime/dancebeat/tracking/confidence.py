"""The chance that somebody dances, and at the tempo that the tracker believes."""

import math

import numpy as np

from dancebeat.tracking.tuning import Tuning


def signs(mass: float, support: float, coherence: np.ndarray, tuning: Tuning) -> tuple[float, ...]:
    """From the belief's mass at its peak, the latest evidence for that tempo, and each phasor's length."""
    mass = min(max(mass, 1e-3), 1 - 1e-3)
    of_late = tuning.support_weight * support + tuning.steady_phase_weight * coherence[0]
    return 1.0, math.log(mass / (1 - mass)) + of_late, *coherence.tolist()


def confidence(weights: tuple[float, ...], found: tuple[float, ...]) -> float:
    return 0.5 + 0.5 * math.tanh(sum(weight * sign for weight, sign in zip(weights, found)) / 2)
