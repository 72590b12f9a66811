"""Tell roaming spots from a dancer.

The edge of a spot makes a whole patch brighter, or darker, while limbs and cloth change a patch both ways.
A silhouette is like a spot in that, but it hides the set, and the set shows through a spot.
"""

import math

import cv2
import numpy as np

from dancebeat.vision.change import cells

SHOWING = 0.003  # of what changes is set that shows through
LIT, BODY = 0.76, 0.65  # of a patch's change goes one way
ROAMING, CALM = 0.5, 0.4  # of all that moves is lit
GLANCE_S, MEMORY_S = 0.12, 1.6
WASH_CELLS = 17
_LOG = 256 * np.log(np.arange(256, dtype=np.float32) + 10)
CHANGED, GRAIN = 25, 6  # on that scale: a tenth brighter, and the most that a pixel of texture counts


class Spots:
    def __init__(self) -> None:
        self.glanced: np.ndarray | None = None
        self.since_glance = self.showing = 0.0
        self.lit = self.moving = 0.0  # in cells
        self.roaming = False

    def without(
        self, moving: np.ndarray, before: np.ndarray, after: np.ndarray, elapsed: float
    ) -> np.ndarray:
        """The `moving` cells of two grey pictures. None are taken out unless most are light."""
        self._glance(after, elapsed)
        if self.showing < SHOWING:
            self.roaming = False
            return moving
        one_way, kept = _one_way(moving, before, after), math.exp(-elapsed / MEMORY_S)
        self.lit = kept * self.lit + float(moving[one_way > LIT].sum())
        self.moving = kept * self.moving + float(moving.sum())
        self.roaming = self.lit > (CALM if self.roaming else ROAMING) * self.moving
        return moving * np.clip((LIT - one_way) / (LIT - BODY), 0, 1) if self.roaming else moving

    def _glance(self, grey: np.ndarray, elapsed: float) -> None:
        """Between two glances a spot goes far enough to uncover some of the set."""
        self.since_glance += elapsed
        if self.since_glance < GLANCE_S:
            return
        if self.glanced is not None and self.glanced.shape == grey.shape:
            self.showing += self.since_glance / MEMORY_S * (_showing(self.glanced, grey) - self.showing)
        self.glanced, self.since_glance = grey, 0


def _change(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Of log brightness, less that of a wash which fades or sweeps."""
    change = cv2.LUT(after, _LOG) - cv2.LUT(before, _LOG)
    wash = cv2.medianBlur(cv2.add(cells(change), 128, dtype=cv2.CV_8U), WASH_CELLS) - np.float32(128)
    return change - cv2.resize(wash, change.shape[::-1])


def _showing(before: np.ndarray, after: np.ndarray) -> float:
    """How much texture lasts through a change. A spot that travels leaves some both ahead and behind."""
    change, logs = _change(before, after), (cv2.LUT(each, _LOG) for each in (before, after))
    earlier, later = (np.clip((log - cv2.blur(log, (3, 3))) / GRAIN, -1, 1) for log in logs)
    lasting, ways = earlier * later, (change > CHANGED, change < -CHANGED)
    inside = (cv2.erode(way.view(np.uint8), np.ones((5, 5))).view(bool) for way in ways)
    return 2 * min(float(lasting[each].sum()) for each in inside) / (np.count_nonzero(ways) + 100)


def _one_way(moving: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each cell."""
    change = _change(before, after)
    patches = (cv2.GaussianBlur(cells(each), (3, 3), 0) for each in (change, np.abs(change)))
    net, gross = (cv2.blur(moving * np.abs(each), (3, 3)) for each in patches)
    return net / (gross + 1e-3)
