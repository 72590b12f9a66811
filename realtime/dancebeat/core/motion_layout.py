"""A motion vector: (x, y, speed) in each cell, then speed by direction for the upper and the lower half.

All are in heights of the movers' box a second.
"""

import numpy as np

ROWS, COLUMNS, DIRECTIONS = 6, 4, 8
MOTION_SIZE = ROWS * COLUMNS * 3 + 2 * DIRECTIONS
_CELLS = np.arange(ROWS * COLUMNS * 3).reshape(ROWS, COLUMNS, 3)
_DIRECTIONS = _CELLS.size + np.arange(2 * DIRECTIONS).reshape(2, DIRECTIONS)
_MIRROR = np.r_[
    _CELLS[:, ::-1].ravel(), _DIRECTIONS[:, (DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS].ravel()
]
SIGNED = _CELLS[..., :2].ravel()
UPPER_HALF = np.r_[_CELLS[: ROWS // 2].ravel(), _DIRECTIONS[0]]


def cells_of(motion: np.ndarray) -> np.ndarray:
    """An (x, y, speed) in each row."""
    return motion[: _CELLS.size].reshape(-1, 3)


def mirror_motion(motion: np.ndarray) -> np.ndarray:
    """Of (time, MOTION_SIZE)."""
    mirrored = motion[:, _MIRROR]
    mirrored[:, _CELLS[..., 0].ravel()] *= -1
    return mirrored
