"""Where a picture has changed by more than its camera's noise."""

import cv2
import numpy as np

from dancebeat.vision.picture import FLAT, cells

QUIET = 1 / 3  # at least this share of a picture is taken to be still
FAINTEST, FULL_RISE = 1, 4  # in contrast: the change that begins to count, and how much more counts in full
CRISP, SHARPEST_CELLS = 38, 25  # the contrast that so many cells reach in clear air
NEAR, LEAST_SCALE = 0.55, 0.15  # a near dancer has that share of the picture's height
# In grey levels, of a smoothed change.
ROUNDING, NOISIEST = 0.4, 1.5
MARGIN = 2.6  # times the noise


def moving_cells(
    before: np.ndarray, after: np.ndarray, light: np.ndarray, flicker: float, height: float
) -> np.ndarray:
    """From 0 to 1. An edge that changes by the share `flicker` counts as still.

    The same move changes less in haze, and where the dancer's `height` is a small share of the picture.
    """
    edges = cv2.absdiff(after, FLAT)
    change = cells(cv2.addWeighted(cv2.absdiff(before, after), 1, edges, -flicker, 0))
    usual = np.partition(change.ravel(), place := int(QUIET * change.size))[place]
    sharpest = np.partition(cells(edges).ravel(), -SHARPEST_CELLS)[-SHARPEST_CELLS]
    scale = max(float(min(sharpest / CRISP, 1) * min(height / NEAR, 1)) ** 2, LEAST_SCALE)
    moving = np.clip(((change - usual) / scale - FAINTEST) / FULL_RISE, 0, 1)
    return moving * _above_noise(before, after, light) if moving.any() else moving


def _above_noise(before: np.ndarray, after: np.ndarray, light: np.ndarray) -> np.ndarray:
    """Judged in grey levels, because contrast magnifies the noise of whatever is dark."""
    sums = cv2.boxFilter(cv2.subtract(before, after, dtype=cv2.CV_16S), -1, (3, 3), normalize=False)
    change = cells(np.abs(sums)) * light / (9 * FLAT)  # noise cancels among neighbours, and a move does not
    # Bright cells have more say, since black ones have had their noise clipped away.
    noise = np.quantile(change[::2, ::2], QUIET, weights=light[::2, ::2], method="inverted_cdf")
    return np.clip(2 * (change / (MARGIN * min(noise, NOISIEST) + ROUNDING) - 1), 0, 1)
