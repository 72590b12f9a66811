"""Take the lighting and the camera's own movement out of a picture."""

import math
from typing import NamedTuple

import cv2
import numpy as np

WORKING_PIXELS = 40_000
MIN_LANDMARKS, STILL_PIXELS = 4, 0.08
PARALLAX_SHARE, PARALLAX_MEMORY_S = 0.6, 1.0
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


def landmarks(contrast: np.ndarray) -> np.ndarray:
    """Corners towards the edge of the picture, where the background is."""
    height, width = contrast.shape
    outer = np.ones_like(contrast)
    outer[height // 8 :, width // 3 : -width // 3] = 0
    corners = cv2.goodFeaturesToTrack(contrast, 32, 0.005, max(height, width) / 20, mask=outer, blockSize=5)
    return np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)


def camera_move(before: np.ndarray, after: np.ndarray, points: np.ndarray) -> np.ndarray | None:
    """The 2 x 3 matrix that takes the landmarks of `before` to `after`; None if the camera is still."""
    if len(points) < MIN_LANDMARKS:
        return None
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, None, winSize=(16, 16), maxLevel=1, criteria=(3, 6, 0.02), minEigThreshold=5e-4
    )
    found = found.ravel() > 0
    points, moved = points[found], moved[found]
    if not _most_moved(points, moved):
        return None
    matrix, agree = cv2.estimateAffinePartial2D(points, moved, ransacReprojThreshold=0.35, maxIters=40)
    agreed = points[:0] if matrix is None else points[agree.ravel() > 0]
    if len(agreed) < max(0.4 * len(points), MIN_LANDMARKS) or agreed[:, 0].std() < 0.24 * before.shape[1]:
        return None  # what moved together is too little, or too narrow, to be the background
    return matrix if _most_moved(points, cv2.transform(points[None], matrix)[0]) else None  # or it was noise


def _most_moved(points: np.ndarray, moved: np.ndarray) -> bool:
    far = np.abs(moved - points).sum(axis=1) > STILL_PIXELS
    return int(far.sum()) >= max(len(points) / 2, MIN_LANDMARKS)


class Parallax:
    """What is near a moving camera goes the same way as the room, but further. A dancer goes their own."""

    def __init__(self) -> None:
        self.along = self.total = 0.0

    def explains(self, cells: np.ndarray, shift: np.ndarray, elapsed: float) -> bool:
        """`cells` has an (x, y, speed) in each row, with the room's `shift` taken out."""
        x, y, speed = cells.sum(axis=0).tolist()
        along = np.dot((x, y), shift) / (np.hypot(*shift) + 1e-9)
        kept = math.exp(-elapsed / PARALLAX_MEMORY_S)
        self.along, self.total = kept * self.along + along, kept * self.total + speed
        return self.along > PARALLAX_SHARE * self.total
