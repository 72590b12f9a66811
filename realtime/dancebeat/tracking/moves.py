"""Find single moves: the bottom of a bounce, a foot that lands, a clap, the end of a sway."""

import math
from typing import NamedTuple

from dancebeat.tracking.body import Velocities

PREFERENCES, MANNER_MEMORY_S = (1, 0.3, 0.15), 1.0  # for strokes down, together and to a side
SMALLEST = 0.007  # body heights
SMALLEST_SHARE, SIZE_MEMORY_S = 0.3, 1.5  # of the recent moves, and how long they count
ARRIVED = 0.1  # of a stroke's top speed
LEFT = 0.06  # of a stroke's size, back again: the jitter of a frozen dancer is no departure
SHORTEST_S = 0.09
LONGEST_TURN = 1.8  # times what the stroke would take at its top speed
HALF_TURN_S = 0.035  # at most; the rest of a longer turn is a hold, which comes after the beat


class Move(NamedTuple):
    time: float
    size: float  # body heights
    speed: float  # at its fastest


class MoveFinder:
    """A stroke is movement down, together or to a side. A move is the moment that a stroke ends."""

    def __init__(self) -> None:
        self.across, self.powers = 0.0, [0.0] * 4
        self.approach = self.time = 0.0
        self.began = self.size = self.top = 0.0  # of the stroke under way
        self.last = Move(-math.inf, 0, 0)
        self.turning: Move | None = None
        self.departure = self.retreat = 0.0  # when it left that turn, and how far it has come
        self.half_turn = 0.0  # the latest; it also serves for a move that is never left

    def step(self, time: float, elapsed: float, now: Velocities) -> tuple[Move | None, Move | None]:
        """A stroke that has just arrived, and one that is now known to be over, with its final time.

        `now` holds over the `elapsed` seconds before `time`. Motion misses the slowest part of a turn, so a
        turn is timed halfway between the arrival and the departure, unless the dancer holds it.
        """
        approach, time = self._approach(elapsed, now), time - elapsed / 2

        def crossing(level: float) -> float:
            way = (self.approach - level) / max(self.approach - approach, 1e-9)
            return self.time + min(max(way, 0), 1) * (time - self.time)

        arrived = finished = None
        if approach > ARRIVED * self.top:
            self.began = self.began if self.top else self.time
            self.size, self.top = self.size + approach * elapsed, max(self.top, approach)
        elif self.top:
            if arrived := self._accept(Move(crossing(0), self.size, self.top)):
                self.turning = arrived._replace(time=crossing(ARRIVED * self.top))
                self.departure, self.retreat = self.turning.time, 0.0
            self.size = self.top = 0.0
        if self.turning:
            self.retreat -= approach * elapsed
            if approach < (level := -ARRIVED * self.turning.speed) <= self.approach:
                self.departure = crossing(level)
            if left := self.retreat > LEFT * self.turning.size:
                self.half_turn = min((self.departure - self.turning.time) / 2, HALF_TURN_S)
            if left or (time - self.turning.time) * self.turning.speed > LONGEST_TURN * self.turning.size:
                finished = self.turning._replace(time=self.turning.time + self.half_turn)
        self.approach, self.time, self.turning = approach, time, None if finished else self.turning
        return arrived, finished

    def _approach(self, elapsed: float, now: Velocities) -> float:
        """The speed towards the next move, in whichever manner has been the strongest."""
        across = (now.across + self.across) / 2
        braking, self.across = across * (self.across - now.across) / elapsed, now.across
        share = min(elapsed / MANNER_MEMORY_S, 1)
        latest = now.down, now.closing, across, braking
        self.powers = [power + share * (value * value - power) for power, value in zip(self.powers, latest)]
        sway = braking * math.sqrt(self.powers[2] / (self.powers[3] + 1e-12))
        weights = [(power * preference) ** 2 for power, preference in zip(self.powers, PREFERENCES)]
        return sum(w * v for w, v in zip(weights, (now.down, now.closing, sway))) / (sum(weights) + 1e-20)

    def _accept(self, move: Move) -> Move | None:
        usual = self.last.size * math.exp(-abs(move.time - self.last.time) / SIZE_MEMORY_S)
        if move.size < max(SMALLEST, SMALLEST_SHARE * usual) or move.time - self.began < SHORTEST_S:
            return None
        self.last = move._replace(size=max(move.size, usual))
        return move
