"""Tap tempo."""

import math

import numpy as np

from dancebeat.core.actions import TEMPO_LIMITS

MAX_TAP_GAP_S = 2.0
MIN_TAPS = 3


class Taps:
    def __init__(self) -> None:
        self.times: list[float] = []

    def add(self, time: float) -> tuple[float, float] | None:
        """The tempo and the time of this beat, once there are enough steady taps."""
        gap = time - self.times[-1] if self.times else math.inf
        if 0 <= gap < 60 / TEMPO_LIMITS[1]:  # a bouncing pedal
            return None
        if not 0 < gap <= MAX_TAP_GAP_S:
            self.times = []
        elif len(self.times) > 1 and not 0.7 < gap / (self.times[-1] - self.times[-2]) < 1.4:
            self.times = self.times[-1:]
        self.times = [*self.times[-7:], time]
        if len(self.times) < MIN_TAPS:
            return None
        period, late = np.polyfit(range(1 - len(self.times), 1), np.array(self.times) - time, 1).tolist()
        return 60 / period, time + late
