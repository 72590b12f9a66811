"""Give frames that arrive in bursts the times at which they were taken."""

import math
from collections import deque

import numpy as np

from dancebeat.core.frames import Frame

RATE_MEMORY_S = 3.0
OVERDUE = 1.6  # frame periods; after such a gap, several frames may come at once
QUIET = 0.5  # frame periods with no frame end a burst
MAX_BURST = 64


class Pacer:
    """A steady frame passes at once. Of what nobody has taken, only the newest burst is kept."""

    def __init__(self) -> None:
        self.arrivals: deque[float] = deque()
        self.burst: list[np.ndarray] = []
        self.ready: deque[Frame] = deque()
        self.began = self.stamped = -math.inf

    @property
    def period(self) -> float:
        span = self.arrivals[-1] - self.arrivals[0] if self.arrivals else 0
        return span / (len(self.arrivals) - 1) if span > 0.5 else 1 / 30

    @property
    def burst_ends(self) -> float:
        return self.arrivals[-1] + QUIET * self.period if self.burst else math.inf

    def add(self, now: float, image: np.ndarray) -> None:
        self._settle(now)
        overdue = now - self.stamped > OVERDUE * self.period
        self.arrivals.append(now)
        while self.arrivals[0] < now - RATE_MEMORY_S:
            self.arrivals.popleft()
        self.began, self.burst = self.began if self.burst else now, [*self.burst, image]
        if not overdue or len(self.burst) >= MAX_BURST:
            self._settle(math.inf)

    def take(self, now: float) -> Frame | None:
        self._settle(now)
        return self.ready.popleft() if self.ready else None

    def _settle(self, now: float) -> None:
        """The newest frame of a burst was taken when the burst began to arrive."""
        if self.burst and now >= self.burst_ends:
            gap = min((self.began - self.stamped) / len(self.burst), OVERDUE * self.period)
            ages = range(len(self.burst) - 1, -1, -1)
            self.ready = deque(Frame(self.began - age * gap, image) for age, image in zip(ages, self.burst))
            self.burst, self.stamped = [], self.began
