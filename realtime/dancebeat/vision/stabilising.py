"""Take the lighting and the camera's own movement out of a picture."""

import cv2
import numpy as np

WORKING_PIXELS = 40_000
MIN_LANDMARKS = 4
FLAT = 128  # the value of a pixel as bright as its surroundings


def shrink(image: np.ndarray) -> np.ndarray:
    """Grey, at the size that motion is measured at."""
    height, width = image.shape[:2]
    scale = (WORKING_PIXELS / (height * width)) ** 0.5
    size = np.maximum(np.rint([width * scale / 4, height * scale / 4]).astype(int) * 4, 32)
    if scale < 0.5:  # sampling to twice the size first is several times cheaper than averaging it all
        image = cv2.resize(image, 2 * size, interpolation=cv2.INTER_NEAREST)
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA)


def split_light(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The local contrast, which lamps and exposure hardly change, and a coarse map of log brightness."""
    lifted = cv2.convertScaleAbs(grey, alpha=0.96, beta=10)
    light = cv2.blur(lifted, (13, 13))
    return cv2.divide(lifted, light, scale=FLAT), np.log(light[4::16, 4::16], dtype=np.float32)


def landmarks(contrast: np.ndarray) -> np.ndarray:
    """Corners towards the edge of the picture, where the background is."""
    height, width = contrast.shape
    outer = np.ones_like(contrast)
    outer[height // 8 :, width // 3 : -width // 3] = 0
    corners = cv2.goodFeaturesToTrack(contrast, 32, 0.005, max(height, width) / 20, mask=outer, blockSize=5)
    return np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)


def follow_camera(before: np.ndarray, after: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`before`, moved to where its landmarks lie in `after`; itself if the camera is still."""
    if len(points) < MIN_LANDMARKS:
        return before
    height, width = before.shape
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, None, winSize=(16, 16), maxLevel=1, criteria=(3, 6, 0.02), minEigThreshold=5e-4
    )
    found = found.ravel() > 0
    points, moved = points[found], moved[found]
    if np.count_nonzero(np.abs(moved - points).sum(axis=1) > 0.08) < max(len(points) / 2, MIN_LANDMARKS):
        return before
    matrix, agree = cv2.estimateAffinePartial2D(points, moved, ransacReprojThreshold=0.35, maxIters=40)
    agreed = points[:0] if matrix is None else points[agree.ravel() > 0]
    if len(agreed) < max(0.4 * len(points), MIN_LANDMARKS) or agreed[:, 0].std() < 0.24 * width:
        return before  # what moved together is too little, or too narrow, to be the background
    return cv2.warpAffine(before, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
