"""A few velocities that sum a body up, in body heights a second. Its parts are joints, or cells of motion.

Points and shifts are complex numbers, x + iy.
"""

import math
from typing import NamedTuple

import numpy as np

from dancebeat.core.motion_layout import COLUMNS, ROWS, cells_of
from dancebeat.core.skeleton import HIPS, JOINTS, SHOULDERS

CELL_SHARE = 0.4  # of a moving cell that the body fills
TORSO, SHOULDER_WIDTH = 0.3, 0.22  # in body heights
ACTIVITY_MEMORY_S, FAINT_SPEED = 1.0, 0.06
_CELLS = (np.arange(COLUMNS) + 1j * np.arange(ROWS)[:, None]).ravel()
_CELLS_INWARD = np.sign((_CELLS.mean() - _CELLS).view(float)).view(complex)


class Velocities(NamedTuple):
    speed: float = 0.0
    down: float = 0.0
    across: float = 0.0
    closing: float = 0.0  # left and right towards each other, as in a clap
    shrinking: float = 0.0  # top and bottom towards each other, as in walking away


class _Body:
    """The parts that move count most, so a clap is not lost among parts that only jitter."""

    span_s = 0.11  # jitter takes a part no further in this time than in one frame, and dancing does

    def __init__(self) -> None:
        self.shifts: list[np.ndarray] = []
        self.activity: np.ndarray = np.zeros(1)

    def _sum_up(self, elapsed: float, shift: np.ndarray, inward: np.ndarray) -> Velocities:
        frames = max(round(self.span_s / elapsed), 2)
        self.shifts = [*self.shifts[1 - frames :], shift]
        power = (np.abs(sum(self.shifts)) ** 2 - np.abs(shift) ** 2) / ((frames**2 - 1) * elapsed**2)
        self.activity = self.activity + (power - self.activity) * min(elapsed / ACTIVITY_MEMORY_S, 1)
        weights = self.activity.clip(0)
        velocity = shift * weights / ((weights.sum() + FAINT_SPEED**2) * elapsed)
        total, speed = complex(velocity.sum()), math.sqrt(max(power.sum() / len(power), 0))
        closing, shrinking = float(inward.real @ velocity.real), float(inward.imag @ velocity.imag)
        return Velocities(speed, total.imag, total.real, closing, shrinking)


class MotionBody(_Body):
    def step(self, elapsed: float, motion: np.ndarray) -> Velocities:
        x, y, _ = cells_of(motion).T
        return self._sum_up(elapsed, (x + 1j * y) * (elapsed / CELL_SHARE), _CELLS_INWARD)


class JointBody(_Body):
    span_s = 0.16  # joints jitter more than flow, which would hide a freeze

    def __init__(self) -> None:
        super().__init__()
        self.points, self.seen = np.zeros(JOINTS, complex), np.zeros(JOINTS, bool)
        self.height = 0.0  # in pixels

    def step(self, elapsed: float, keypoints: np.ndarray) -> Velocities:
        points, seen = keypoints[:, 0] + 1j * keypoints[:, 1].astype(float), keypoints[:, 2] > 0
        shift, self.points, self.seen = (points - self.points) * (seen & self.seen), points, seen
        if seen[SHOULDERS].all():
            left, right = points[SHOULDERS].tolist()
            torso = abs((left + right - points[HIPS].sum()) / 2) if seen[HIPS].all() else 0
            height = max(abs(left - right) / SHOULDER_WIDTH, float(torso) / TORSO)
            self.height += (height - self.height) * (0.05 if self.height else 1)
        if self.height < 1 or not seen.any():
            return Velocities()
        inward = np.sign((points[seen].mean() - points).view(float)).view(complex)
        return self._sum_up(elapsed, shift / self.height, inward)
