"""Keep motion on one chosen person. People stand upright, so they are told apart from left to right."""

import numpy as np

REACH = 0.3  # how far a dancer's limbs go to each side, in their heights
NARROWEST, FOLLOW_S = 0.06, 0.25


class Attention:
    def __init__(self, x: float) -> None:
        self.x, self.half_width = x, 0.12  # shares of the picture's width

    def narrow(self, moving: np.ndarray, box_height: float, elapsed: float) -> np.ndarray:
        """`moving` without the other people. The window goes where its own motion goes."""
        rows, columns = moving.shape
        wanted = max(REACH * box_height * rows / columns, NARROWEST)
        self.half_width += (wanted - self.half_width) * min(elapsed, 1)
        apart = ((np.arange(columns) + 0.5) / columns - self.x) / self.half_width
        pull = moving.sum(axis=0) * np.clip(1.2 - apart**2, 0, 1)
        self.x += min(elapsed / FOLLOW_S, 1) * self.half_width * (pull @ apart) / (pull.sum() + 0.5)
        return moving * np.clip((1.15 - np.abs(apart)) / 0.3, 0, 1).astype(np.float32)
