"""What needs no network: how much moves, whether that has just stopped, and how it repeats."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dancebeat.core.motion_layout import mirror_motion
from dancebeat.tracking.features import MotionFeatures, PoseFeatures
from dancebeat.tracking.recurrence import Recurrence
from dancebeat.tracking.spectrum import Spectrum
from dancebeat.tracking.tuning import Tuning

RECENT_STEPS = 5


class Reading(NamedTuple):
    features: np.ndarray
    level: float  # in box heights a second
    stopped: bool
    tempo: np.ndarray | None  # logits, once an update
    signals: np.ndarray  # what those were read from


class _TempoGauge:
    """The spectrum answers sooner, and recurrence is right more often."""

    def __init__(self, tuning: Tuning, mirror: Callable[[np.ndarray], np.ndarray]) -> None:
        self.tuning, self.spectrum, self.recurrence = tuning, Spectrum(tuning), Recurrence(mirror)

    def read(self, signals: np.ndarray) -> np.ndarray | None:
        spectrum, recurrence = self.spectrum.push(signals), self.recurrence.push(signals)
        if spectrum is None or recurrence is None:
            return None
        return self.tuning.spectrum_weight * spectrum + self.tuning.recurrence_weight * recurrence


class MotionGauge:
    def __init__(self, tuning: Tuning) -> None:
        self.tuning, self.features, self.tempo = tuning, MotionFeatures(), _TempoGauge(tuning, mirror_motion)
        self.recent_level = 0.0

    def read(self, motion: np.ndarray) -> Reading:
        features, energy = self.features.step(motion), float(np.abs(motion).mean())
        level = float(self.features.level[0])
        self.recent_level += (energy - self.recent_level) / RECENT_STEPS
        stopped = self.recent_level < self.tuning.still_share * level
        signals = np.arcsinh(motion / (energy + self.tuning.faint_motion))
        return Reading(features, level, stopped, self.tempo.read(signals), signals)


class PoseGauge:
    """Joints jitter, so their level says only whether somebody is there."""

    def __init__(self, tuning: Tuning) -> None:
        self.tuning, self.features = tuning, PoseFeatures()
        self.tempo = _TempoGauge(tuning, PoseFeatures.mirror_movement)
        self.had_joints = False

    def read(self, keypoints: np.ndarray) -> Reading:
        features = self.features.step(keypoints)
        had_joints, self.had_joints = self.had_joints, bool(keypoints[:, 2].any())
        level = self.tuning.usual_motion * (had_joints and self.had_joints)
        signals = features[PoseFeatures.MOVEMENT]
        return Reading(features, level, False, self.tempo.read(signals), signals)


GAUGES: dict[str, type[MotionGauge | PoseGauge]] = {"motion": MotionGauge, "pose": PoseGauge}
