"""The chance that somebody dances, and at the tempo that the tracker believes."""

import math


def signs(mass: float, support: float, coherence: float, support_weight: float) -> tuple[float, ...]:
    """From the belief's mass at its peak, the latest evidence for that tempo, and its phasor's length."""
    mass = min(max(mass, 1e-3), 1 - 1e-3)
    return 1.0, math.log(mass / (1 - mass)) + support_weight * support, coherence


def confidence(weights: tuple[float, ...], found: tuple[float, ...]) -> float:
    return 0.5 + 0.5 * math.tanh(sum(weight * sign for weight, sign in zip(weights, found)) / 2)
