"""What needs no network: how much moves, whether that has just stopped, and the signals that repeat."""

import math
from typing import NamedTuple

import numpy as np

from dancebeat.core.motion_layout import mirror_motion
from dancebeat.tracking.features import MotionFeatures, PoseFeatures
from dancebeat.tracking.tuning import Tuning

RECENT_STEPS = 5


class Reading(NamedTuple):
    features: np.ndarray
    level: float  # in box heights a second
    still: bool  # in this step
    stopped: bool  # for long enough to be sure
    signals: np.ndarray  # the movement, in which to look for a rhythm


class MotionGauge:
    mirror = staticmethod(mirror_motion)

    def __init__(self, tuning: Tuning) -> None:
        self.tuning, self.features = tuning, MotionFeatures()
        self.recent_level = 0.0

    def read(self, motion: np.ndarray) -> Reading:
        features, energy = self.features.step(motion), float(np.abs(motion).mean())
        level = float(self.features.level[0])
        self.recent_level += (energy - self.recent_level) / RECENT_STEPS
        stillness = self.tuning.still_share * level
        signals = np.arcsinh(motion / (math.sqrt(energy * level) + self.tuning.faint_motion))
        return Reading(features, level, energy < stillness, self.recent_level < stillness, signals)


class PoseGauge:
    """Joints jitter, so their level says only whether somebody is there."""

    mirror = staticmethod(PoseFeatures.mirror_movement)

    def __init__(self, tuning: Tuning) -> None:
        self.tuning, self.features = tuning, PoseFeatures()
        self.had_joints = False

    def read(self, keypoints: np.ndarray) -> Reading:
        features = self.features.step(keypoints)
        had_joints, self.had_joints = self.had_joints, bool(keypoints[:, 2].any())
        level = self.tuning.usual_motion * (had_joints and self.had_joints)
        return Reading(features, level, False, False, features[PoseFeatures.MOVEMENT])


GAUGES: dict[str, type[MotionGauge | PoseGauge]] = {"motion": MotionGauge, "pose": PoseGauge}
