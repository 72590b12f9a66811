"""Is what moves light? A body hides the texture of the set, and light lets it show through."""

import cv2
import numpy as np

from dancebeat.vision.picture import cells

SHOWING = 0.003  # of what changes is set that shows through
ONLY_LIGHT = 0.4  # of the texture in what moves lasts through the change
GLANCE_S, MEMORY_S = 0.12, 1.6
WASH_CELLS, INSIDE = 17, np.ones((5, 5), np.uint8)
_LOG = 256 * np.log(np.arange(256, dtype=np.float32) + 10)
CHANGED, GRAIN = 25, 6  # on that scale: a tenth brighter, and the most that a pixel of texture counts
LEAST_CHANGED, LEAST_TEXTURE = 100, 10  # in pixels; less proves nothing


class Transparency:
    def __init__(self) -> None:
        self.glanced: np.ndarray | None = None
        self.since_glance = self.showing = self.lasting = self.texture = 0.0

    @property
    def light_travels(self) -> bool:
        return self.showing > SHOWING

    @property
    def only_light(self) -> bool:
        return self.light_travels and self.lasting > ONLY_LIGHT * (self.texture + LEAST_TEXTURE)

    def glance(self, moving: np.ndarray, grey: np.ndarray, elapsed: float) -> None:
        """Between two glances a spot goes far enough to uncover some of the set."""
        self.since_glance += elapsed
        if self.since_glance < GLANCE_S:
            return
        if self.glanced is not None:
            self._compare(moving, self.glanced, grey, intake=self.since_glance / MEMORY_S)
        self.glanced, self.since_glance = grey, 0

    def _compare(self, moving: np.ndarray, before: np.ndarray, after: np.ndarray, intake: float) -> None:
        change = log_change(before, after)
        ways = change > CHANGED, change < -CHANGED
        ahead, behind = (np.flatnonzero(cv2.erode(way.view(np.uint8), INSIDE).view(bool)) for way in ways)
        inside = np.concatenate([ahead, behind])
        earlier, later = _texture(before, inside), _texture(after, inside)
        lasting, weight = earlier * later, cv2.resize(moving, change.shape[::-1]).take(inside)
        # A spot that travels shows the set both ahead and behind, unlike a flash.
        showing = 2 * min(float(part.sum()) for part in np.split(lasting, [len(ahead)]))
        self.showing += intake * (showing / (int(np.count_nonzero(ways)) + LEAST_CHANGED) - self.showing)
        self.lasting += intake * (float(weight @ lasting) - self.lasting)
        self.texture += intake * (float(weight @ (earlier**2 + later**2)) / 2 - self.texture)


def log_change(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Of two grey pictures, less that of a wash which fades or sweeps."""
    change = cv2.LUT(after, _LOG) - cv2.LUT(before, _LOG)
    wash = cv2.medianBlur(cv2.add(cells(change), 128, dtype=cv2.CV_8U), WASH_CELLS) - np.float32(128)
    return change - cv2.resize(wash, change.shape[::-1])


def _texture(grey: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    log = cv2.LUT(grey, _LOG)
    return np.clip((log - cv2.blur(log, (3, 3))).take(pixels) / GRAIN, -1, 1)
