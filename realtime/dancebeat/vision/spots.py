"""Take roaming spots out of what moves, and leave the dancer."""

import math

import cv2
import numpy as np

from dancebeat.vision.picture import cells
from dancebeat.vision.transparency import Transparency, log_change

LIT, BODY = 0.76, 0.65  # of a patch's change goes one way
ROAMING, CALM = 0.5, 0.4  # of all that moves is lit
LEAST_BODY = 0.65  # of a shape that is a dancer; at a half, beams that cross pass for one
SURE_DANCER, DANCER_CELLS = 0.2, 7  # that share of so wide a square
MEMORY_S, DANCER_MEMORY_S = 1.6, 3.2


class Spots:
    """For pictures of one size."""

    def __init__(self) -> None:
        self.transparency, self.roaming = Transparency(), False
        self.lit = self.moving = 0.0  # in cells
        self.dancer = np.zeros((1, 1), np.float32)

    def without(
        self, moving: np.ndarray, before: np.ndarray, after: np.ndarray, elapsed: float
    ) -> np.ndarray:
        """The `moving` cells of two grey pictures. Patterned light cannot be picked out, so it takes all."""
        if self.transparency.light_travels:  # a silhouette's edge is like a spot's in all else
            moving = self._without_edges(moving, _one_way(moving, log_change(before, after)), elapsed)
        self.transparency.glance(moving, after, elapsed)
        return 0 * moving if self.transparency.only_light else moving

    def _without_edges(self, moving: np.ndarray, one_way: np.ndarray, elapsed: float) -> np.ndarray:
        """Part of a dancer goes with them, so they are left in unless they are most of what moves."""
        kept = math.exp(-elapsed / MEMORY_S)
        self.lit = kept * self.lit + float(moving[one_way > LIT].sum())
        self.moving = kept * self.moving + float(moving.sum())
        self.roaming = self.lit > (CALM if self.roaming else ROAMING) * self.moving
        if not self.roaming:
            return moving
        body = moving * np.clip((LIT - one_way) / (LIT - BODY), 0, 1)
        return body * self._near_dancer(body, moving, elapsed)

    def _near_dancer(self, body: np.ndarray, moving: np.ndarray, elapsed: float) -> np.ndarray:
        """The narrow end of a beam is like a limb, but it is never apart from the light."""
        shapes = cv2.connectedComponents(np.uint8(moving > 0))[1]
        in_body, in_all = (np.bincount(shapes.ravel(), each.ravel()) for each in (body, moving))
        apart = cv2.blur(body * (in_body > LEAST_BODY * in_all)[shapes], (DANCER_CELLS, DANCER_CELLS))
        self.dancer = np.maximum(math.exp(-elapsed / DANCER_MEMORY_S) * self.dancer, apart)
        return np.clip(2 * self.dancer / SURE_DANCER - 1, 0, 1)


def _one_way(moving: np.ndarray, change: np.ndarray) -> np.ndarray:
    """From 0 to 1. A spot's edge makes a whole patch brighter, or darker; limbs and cloth do both at once."""
    patches = (cv2.GaussianBlur(cells(each), (3, 3), 0) for each in (change, np.abs(change)))
    net, gross = (cv2.blur(moving * np.abs(each), (3, 3)) for each in patches)
    return net / (gross + 1e-3)
