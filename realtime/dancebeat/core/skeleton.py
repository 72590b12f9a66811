"""The COCO-17 joint order. Keypoints are (17, 3): x and y in pixels, y down, and confidence (0: unseen)."""

import numpy as np

JOINTS = 17
NOSE = 0
HEAD = [0, 1, 2, 3, 4]
# Each pair is left, right.
SHOULDERS, ELBOWS, WRISTS = [5, 6], [7, 8], [9, 10]
HIPS, KNEES, ANKLES = [11, 12], [13, 14], [15, 16]
MIRRORED = [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15]
BONES = [(5, 6), (5, 7), (7, 9), (6, 8), (8, 10), (5, 11), (6, 12), (11, 12)]
BONES += [(11, 13), (13, 15), (12, 14), (14, 16), (0, 3), (0, 4)]
# Where each joint is in other layouts, by their number of joints: OpenPose's two, then those that
# start as COCO-17 does (itself, Halpe-26, COCO-WholeBody and Halpe-136).
_TO_COCO = {
    25: [0, 16, 15, 18, 17, 5, 2, 6, 3, 7, 4, 12, 9, 13, 10, 14, 11],
    18: [0, 15, 14, 17, 16, 5, 2, 6, 3, 7, 4, 11, 8, 12, 9, 13, 10],
} | {count: list(range(JOINTS)) for count in (17, 26, 133, 136)}


def to_coco(person: np.ndarray) -> np.ndarray:
    if len(person) not in _TO_COCO:
        raise ValueError(f"a person has {len(person)} joints, and not one of {sorted(_TO_COCO)}")
    return clean_keypoints(person[_TO_COCO[len(person)]])


def clean_keypoints(keypoints: np.ndarray) -> np.ndarray:
    """Joints that are not numbers, or absurdly far away, count as unseen."""
    return np.where((np.abs(keypoints) < 1e6).all(axis=-1, keepdims=True), keypoints, 0).astype(np.float32)
