"""Tell a count-in from other movement."""

import math
from collections import deque
from itertools import pairwise

from dancebeat.tracking.movement_meter import Stir
from dancebeat.tracking.moves import Move

UNEVEN, UNEQUAL = 1.22, 5.0  # the most that two gaps of a count-in may differ by, and two sizes
OVERDUE = 1.6  # gaps
TRAVELLING = 0.4  # the share of all movement that goes one way
MEMORY_STEPS = 150


class CountIn:
    def __init__(self) -> None:
        self.moves: list[Move] = []  # the latest steady run
        self.stirs: deque[Stir] = deque(maxlen=MEMORY_STEPS)

    def step(self, stir: Stir, bpm: tuple[float, float], wanted: int) -> None:
        self.stirs.append(stir)
        shortest, longest = 60 / bpm[1] / 1.05, 60 / bpm[0] * 1.05
        if stir.move:
            self.moves = [*self.moves[1 - wanted :], stir.move]
            while not self._is_steady(shortest, longest):
                self.moves = self.moves[1:]
        elif self.moves:
            gap = self.moves[-1].time - self.moves[-2].time if len(self.moves) > 1 else longest
            self.moves = self.moves if stir.time - self.moves[-1].time < OVERDUE * gap else []

    def _is_steady(self, shortest: float, longest: float) -> bool:
        gaps, sizes = [b.time - a.time for a, b in pairwise(self.moves)], [move.size for move in self.moves]
        return not gaps or (
            shortest <= sum(gaps) / len(gaps) <= longest
            and max(gaps) <= UNEVEN * min(gaps)
            and max(sizes) <= UNEQUAL * min(sizes)
            and (len(gaps) < 2 or not self.travels_since(self.moves[-3].time))  # a sway comes back in two
        )

    def travels_since(self, time: float) -> bool:
        """Whether the dancer has been going somewhere: across the picture, away or nearer."""
        stirs = [stir for stir in self.stirs if stir.time > time]
        across = sum(stir.elapsed * stir.velocities.across for stir in stirs)
        shrunk = sum(stir.elapsed * stir.velocities.shrinking for stir in stirs)
        path = sum(stir.elapsed * math.hypot(*stir.velocities[1:4]) for stir in stirs)
        return math.hypot(across, shrunk) > TRAVELLING * path
