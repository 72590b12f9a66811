"""Observations in; energy, position, accents and joints out."""

import math
from typing import NamedTuple

import numpy as np

from dancebeat.core.frames import Observation
from dancebeat.core.grid import FRAME_GAP_S, MAX_GAP_S, RESTART_S
from dancebeat.core.movement import Accent, Movement
from dancebeat.core.skeleton import clean_keypoints
from dancebeat.tracking.body import JointBody, MotionBody, Velocities
from dancebeat.tracking.moves import Move, MoveFinder

HALF_ENERGY, HALF_ACCENT = 0.2, 0.25  # the speeds that read 0.5, in body heights a second
FAINTEST_ACCENT = 0.1
ENERGY_SMOOTHING_S = 0.25


class Stir(NamedTuple):
    """What the body did in the `elapsed` seconds before `time`."""

    time: float
    elapsed: float
    velocities: Velocities
    move: Move | None


class MovementMeter:
    """It reads motion where there is any, since that is quicker and steadier than pose."""

    def __init__(self) -> None:
        self.movement = Movement()
        self.joints, self.cells, self.moves = JointBody(), MotionBody(), MoveFinder()
        self.time, self.speed, self.has_motion = -math.inf, 0.0, False

    def push(self, seen: Observation, delay_s: float = 0) -> Stir | None:
        """`delay_s` is added to the time of an accent."""
        self.has_motion |= seen.motion is not None
        keypoints = None if seen.keypoints is None else clean_keypoints(seen.keypoints)
        self._place(seen, keypoints)
        sample, elapsed = seen.motion if self.has_motion else keypoints, seen.time - self.time
        if -RESTART_S <= elapsed <= (FRAME_GAP_S if sample is not None else MAX_GAP_S):
            return None
        self.time, elapsed, body = (
            seen.time,
            min(abs(elapsed), MAX_GAP_S),
            self.cells if self.has_motion else self.joints,
        )
        velocities = Velocities() if sample is None else body.step(elapsed, sample)
        (arrived, move), accent = self.moves.step(seen.time, elapsed, velocities), self.movement.accent
        if arrived and (strength := _share(arrived.speed, HALF_ACCENT)) >= FAINTEST_ACCENT:
            accent = Accent(arrived.time + delay_s, strength)
        self.speed += (velocities.speed - self.speed) * min(elapsed / ENERGY_SMOOTHING_S, 1)
        self.movement = Movement(
            _share(self.speed, HALF_ENERGY), *self.movement[1:3], accent, *self.movement[4:]
        )
        return Stir(seen.time, elapsed, velocities, move)

    def _place(self, seen: Observation, keypoints: np.ndarray | None) -> None:
        energy, x, y, accent, joints, size = self.movement
        size = seen.size or size
        if seen.box is not None:
            left, top, right, bottom = seen.box.tolist()
            x, y = (left + right) / 2, (top + bottom) / 2
        if keypoints is not None:
            points = keypoints[keypoints[:, 2] > 0, :2]
            joints = tuple(map(tuple, keypoints.tolist())) if len(points) else ()
            if len(points) and not seen.size:  # a keypoint file does not say how large its picture was
                right, bottom = np.ceil(points.max(axis=0)).tolist()
                size = max(size[0], int(right)), max(size[1], int(bottom))
            if len(points) and not self.has_motion:
                x, y = ((points.min(axis=0) + points.max(axis=0)) / 2 / size).clip(0, 1).tolist()
        self.movement = Movement(energy, x, y, accent, joints, size)


def _share(speed: float, half: float) -> float:
    return max(speed, 0) / (max(speed, 0) + half)
