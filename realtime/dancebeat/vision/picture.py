"""A small grey picture, with its lighting taken out."""

from typing import NamedTuple

import cv2
import numpy as np

WORKING_PIXELS = 40_000
FLAT = 128  # the value of a pixel as bright as its surroundings
FAINTEST_BAND, BAND_PIXELS = 0.9, 61  # in contrast, and along a row


def shrink(image: np.ndarray) -> np.ndarray:
    """Grey, at the size that motion is measured at. Many pixels go into each, which averages noise away."""
    height, width = image.shape[:2]
    scale = (WORKING_PIXELS / (height * width)) ** 0.5
    size = np.maximum(np.rint([width * scale / 4, height * scale / 4]).astype(int) * 4, 32)
    rows = image[:: max(height // (4 * size[1]), 1)]
    grey = cv2.cvtColor(rows, cv2.COLOR_BGR2GRAY) if rows.ndim == 3 else rows
    while (grey.shape[::-1] >= 4 * size).all():  # averaging is quick only in halves
        grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if scale < 0.5:
        grey = cv2.resize(grey, 2 * size)
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA)


class Picture(NamedTuple):
    grey: np.ndarray
    contrast: np.ndarray  # local, so lamps and exposure hardly change it
    light: np.ndarray  # the brightness, at quarter size


def split_light(grey: np.ndarray) -> Picture:
    lifted = cv2.convertScaleAbs(grey, alpha=0.96, beta=10)
    light = cv2.blur(lifted, (13, 13))
    return Picture(grey, cv2.divide(lifted, light, scale=FLAT), light[2::4, 2::4].astype(np.float32))


def bands_roll(before: np.ndarray, after: np.ndarray) -> bool:
    """A camera exposes row by row, so flickering lamps draw bands that roll through its picture."""
    sums = [cv2.reduce(each, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S) for each in (before, after)]
    return bool(np.mean(cv2.absdiff(*sums) > FAINTEST_BAND * before.shape[1]) >= 0.5)


def without_bands(contrast: np.ndarray) -> np.ndarray:
    """Only for pictures that have them: level edges go too, and those show a bounce best."""
    return cv2.divide(contrast, cv2.blur(contrast, (BAND_PIXELS, 1)), scale=FLAT)


def cells(pixels: np.ndarray) -> np.ndarray:
    """The mean of each 4 x 4 pixels."""
    return cv2.resize(pixels, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA).astype(np.float32)
