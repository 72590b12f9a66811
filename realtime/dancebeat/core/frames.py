"""What travels from a source to the tracker."""

from typing import NamedTuple

import numpy as np

from dancebeat.core.motion_layout import MOTION_SIZE
from dancebeat.core.skeleton import JOINTS

SHAPES = {"keypoints": (JOINTS, 3), "motion": (MOTION_SIZE,)}  # of an Observation's arrays
FIELDS = {"pose": "keypoints", "motion": "motion"}  # which of them each kind of network reads


class Frame:
    """A BGR picture and its time in seconds."""

    def __init__(self, time: float, image: np.ndarray) -> None:
        self.time, self._image = time, image

    @property
    def image(self) -> np.ndarray:
        return self._image

    @property
    def grey_or_image(self) -> np.ndarray:
        """Whichever is cheaper to come by."""
        return self.image


class Observation(NamedTuple):
    """None means that this kind was not looked for. Nobody in view is keypoints of confidence 0."""

    time: float
    keypoints: np.ndarray | None = None
    motion: np.ndarray | None = None
    box: np.ndarray | None = None  # where the motion is: left, top, right, bottom, from 0 to 1
    size: tuple[int, int] | None = None  # of the picture: width and height

    def over(self, earlier: Observation) -> Observation:
        """With whatever was not looked for this time filled in from before."""
        return earlier._replace(**{name: new for name, new in self._asdict().items() if new is not None})
