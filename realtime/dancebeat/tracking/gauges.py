"""What needs no network: how much moves, whether that has just stopped, and the spectrum."""

from typing import NamedTuple

import numpy as np

from dancebeat.tracking.features import MotionFeatures, PoseFeatures
from dancebeat.tracking.spectrum import Spectrum
from dancebeat.tracking.tuning import Tuning

RECENT_STEPS = 5


class Reading(NamedTuple):
    features: np.ndarray
    level: float  # in box heights a second
    stopped: bool
    spectrum: np.ndarray | None
    signals: np.ndarray  # what the spectrum read


class MotionGauge:
    def __init__(self, tuning: Tuning) -> None:
        self.tuning, self.features, self.spectrum = tuning, MotionFeatures(), Spectrum(tuning)
        self.recent_level = 0.0

    def read(self, motion: np.ndarray) -> Reading:
        features, energy = self.features.step(motion), float(np.abs(motion).mean())
        level = float(self.features.level[0])
        self.recent_level += (energy - self.recent_level) / RECENT_STEPS
        stopped = self.recent_level < self.tuning.still_share * level
        signals = np.arcsinh(motion / (energy + self.tuning.faint_motion))
        return Reading(features, level, stopped, self.spectrum.push(signals), signals)


class PoseGauge:
    """Joints jitter, so their level says only whether somebody is there."""

    def __init__(self, tuning: Tuning) -> None:
        self.tuning, self.features, self.spectrum = tuning, PoseFeatures(), Spectrum(tuning)
        self.had_joints = False

    def read(self, keypoints: np.ndarray) -> Reading:
        features = self.features.step(keypoints)
        had_joints, self.had_joints = self.had_joints, bool(keypoints[:, 2].any())
        level = self.tuning.usual_motion * (had_joints and self.had_joints)
        signals = features[PoseFeatures.MOVEMENT]
        return Reading(features, level, False, self.spectrum.push(signals), signals)


GAUGES: dict[str, type[MotionGauge | PoseGauge]] = {"motion": MotionGauge, "pose": PoseGauge}
