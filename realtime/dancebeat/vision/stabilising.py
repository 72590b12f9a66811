"""Take the camera's own movement out of a picture."""

import math

import cv2
import numpy as np

from dancebeat.vision.picture import cells

MIN_LANDMARKS, STILL_PIXELS = 4, 0.08
CLEAR_FACTOR, CLEAR_MARGIN = 6, 2  # a cell's change is clearly greater than another, in contrast
SPOILED_SHARE, SPOILED_CELLS = 0.1, 8
PARALLAX_SHARE, PARALLAX_MEMORY_S = 0.6, 1.0


def landmarks(contrast: np.ndarray) -> np.ndarray:
    """Corners towards the edge of the picture, where the background is."""
    height, width = contrast.shape
    outer = np.ones_like(contrast)
    outer[height // 8 :, width // 3 : -width // 3] = 0
    corners = cv2.goodFeaturesToTrack(contrast, 32, 0.005, max(height, width) / 20, mask=outer, blockSize=5)
    return np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)


def follow_camera(
    before: np.ndarray, after: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """`before` as the camera would see it now, and how far its centre has shifted. None if it is still."""
    if (move := _landmarks_move(before, after, points)) is None:
        return None
    height, width = before.shape
    moved = cv2.warpAffine(before, move, (width, height), borderMode=cv2.BORDER_REPLICATE)
    if _spoils_what_stood_still(before, moved, after):
        return None
    return moved, (move - np.eye(2, 3)) @ [width / 2, height / 2, 1]


def _spoils_what_stood_still(before: np.ndarray, moved: np.ndarray, after: np.ndarray) -> bool:
    """A row of dancers in unison carries the landmarks off, but not the floor and the walls."""
    plain, followed = (
        cells(np.abs(cv2.blur(cv2.subtract(each, after, dtype=cv2.CV_32F), (3, 3))))
        for each in (before, moved)
    )
    spoiled = np.count_nonzero(followed > CLEAR_FACTOR * plain + CLEAR_MARGIN)
    mended = np.count_nonzero(plain > CLEAR_FACTOR * followed + CLEAR_MARGIN)
    return bool(spoiled > SPOILED_SHARE * (spoiled + mended) + SPOILED_CELLS)


def _landmarks_move(before: np.ndarray, after: np.ndarray, points: np.ndarray) -> np.ndarray | None:
    """The 2 x 3 matrix that takes the landmarks of `before` to `after`, if they move as one."""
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

    def explains(self, flow: np.ndarray, shift: np.ndarray, elapsed: float) -> bool:
        """`flow` has an (x, y, speed) in each row, with the room's `shift` taken out."""
        x, y, speed = flow.sum(axis=0).tolist()
        along = np.dot((x, y), shift) / (np.hypot(*shift) + 1e-9)
        kept = math.exp(-elapsed / PARALLAX_MEMORY_S)
        self.along, self.total = kept * self.along + along, kept * self.total + speed
        return self.along > PARALLAX_SHARE * self.total
