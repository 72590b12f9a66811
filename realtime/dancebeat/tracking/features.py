"""Network inputs, one grid step at a time. Leading axes are a batch, so training runs this same code."""

import numpy as np

from dancebeat.core.grid import RATE
from dancebeat.core.motion_layout import MOTION_SIZE
from dancebeat.core.skeleton import JOINTS

FEATURE_VERSION = 1

# The face counts as one joint: the mean of its points jitters less than any of them.
_MERGE = np.zeros((JOINTS, 13), np.float32)
_MERGE[:5, 0] = 1
_MERGE[5:, 1:] = np.eye(12)
# Bones among those 13 joints, and their lengths in torsos. The least foreshortened one gives the scale.
_FROM, _TO = np.array([(1, 2), (1, 7), (2, 8), (1, 3), (2, 4), (0, 1), (0, 2)]).T
_LENGTH = np.array([0.75, 1.0, 1.0, 0.65, 0.65, 0.62, 0.62], np.float32)
_OTHER_SIDE = np.r_[0, np.arange(1, 13).reshape(6, 2)[:, ::-1].ravel()]


def _compress(values: np.ndarray) -> np.ndarray:
    """Complex to pairs of reals, with large values tamed."""
    return np.arcsinh(np.ascontiguousarray(values, np.complex64).view(np.float32))


class PoseFeatures:
    """Posture, velocity and sway of 13 joints, in body sizes. Points are complex numbers, x + iy."""

    size = 13 * 8
    VELOCITY = slice(13 * 2, 13 * 4)
    MOVEMENT = slice(13 * 2, 13 * 7)  # velocity, sway and speed

    def __init__(self) -> None:
        self.points = self.rest = np.zeros(13, np.complex64)
        self.seen = np.zeros(13, bool)
        self.scale = self.weight = np.zeros(1, np.float32)

    @staticmethod
    def mirror_movement(movement: np.ndarray) -> np.ndarray:
        """Of (time, MOVEMENT)."""
        vectors = movement[:, :-13].reshape(-1, 2, 13, 2)[:, :, _OTHER_SIDE] * np.array([-1, 1], np.float32)
        return np.hstack([vectors.reshape(len(movement), -1), movement[:, -13:][:, _OTHER_SIDE]])

    def step(self, keypoints: np.ndarray) -> np.ndarray:
        visible = keypoints[..., 2] > 0
        count = visible @ _MERGE
        points = ((keypoints[..., 0] + 1j * keypoints[..., 1]) * visible) @ _MERGE / np.maximum(count, 1)
        seen = count > 0

        bones = np.abs(points[..., _FROM] - points[..., _TO]) * (seen[..., _FROM] & seen[..., _TO])
        scale = (bones / _LENGTH).max(axis=-1, keepdims=True)
        self.scale = 0.97 * self.scale + scale
        self.weight = 0.97 * self.weight + (scale > 0)
        per_body = seen * (self.weight / (self.scale + 1e-6))

        shoulders = seen[..., 1:3].sum(axis=-1, keepdims=True, dtype=np.float32)
        neck = (points[..., 1:2] + points[..., 2:3]) / np.maximum(shoulders, 1)
        followed = seen & self.seen
        velocity = (points - self.points) * followed * per_body * RATE
        self.rest = np.where(followed, self.rest + 0.12 * (points - self.rest), points)
        self.points, self.seen = points, seen
        posture = (points - neck) * per_body * (shoulders > 0)
        vectors = np.concatenate([posture, velocity, 8 * (points - self.rest) * per_body], axis=-1)
        return np.concatenate([_compress(vectors), np.arcsinh(np.abs(velocity)), seen], -1, dtype=np.float32)


class MotionFeatures:
    """Pooled flow against its own recent level, so that small and large moves look alike."""

    size = MOTION_SIZE + 2

    def __init__(self) -> None:
        self.total = np.zeros(1, np.float32)
        self.weight = 0.0

    @property
    def level(self) -> np.ndarray:
        """The recent mean of the flow, in box heights a second."""
        return self.total / self.weight

    def step(self, motion: np.ndarray) -> np.ndarray:
        energy = np.abs(motion).mean(axis=-1, keepdims=True)
        self.total = 0.98 * self.total + energy
        self.weight = 0.98 * self.weight + 1
        level = self.level + 0.002
        scaled = np.concatenate([motion / level, 3 * energy / level, 60 * level], axis=-1)
        return np.arcsinh(scaled, dtype=np.float32)


class DisplacementFeatures:
    """The input of Pedersoli and Goto: every joint's (dx, dy) since the last frame, in pixels."""

    size = JOINTS * 2

    def __init__(self) -> None:
        self.last = np.zeros((JOINTS, 3), np.float32)

    def step(self, keypoints: np.ndarray) -> np.ndarray:
        moved = (keypoints - self.last)[..., :2] * (keypoints[..., 2:] * self.last[..., 2:] > 0)
        self.last = keypoints
        return moved.reshape(*moved.shape[:-2], -1).astype(np.float32)


Features = PoseFeatures | MotionFeatures | DisplacementFeatures
FEATURES: dict[str, type[Features]] = {
    "pose": PoseFeatures,
    "motion": MotionFeatures,
    "displacement": DisplacementFeatures,
}


def features_of(kind: str, samples: np.ndarray) -> np.ndarray:
    """The features of a whole sequence; time is the first axis."""
    features = FEATURES[kind]()
    return np.stack([features.step(sample) for sample in samples])
