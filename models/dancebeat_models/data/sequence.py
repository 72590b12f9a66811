"""A recorded dance with known beats, from any data set."""

from dataclasses import dataclass

import numpy as np

from dancebeat.tracking.model import RESEARCH_ONLY
from dancebeat_models.data.signals import interpolate


@dataclass(frozen=True)
class Sequence:
    name: str
    joints: np.ndarray  # (frames, 17, 3) in metres, y up from the floor
    fps: float
    beat_times: np.ndarray  # seconds; the dance runs from the first to the last. None for a bystander
    dancer: str = ""
    music: str = ""
    split: str = "train"
    licence: str = RESEARCH_ONLY  # of weights that learn from it
    move: str = ""  # takes with the same one, if any, have the same steps on the same beats

    @property
    def beats(self) -> int:
        return len(self.beat_times) - 1

    @property
    def bpm(self) -> float:
        return round(60 * self.beats / float(np.ptp(self.beat_times)), 6)

    def at(self, beats: np.ndarray) -> np.ndarray:
        """The joints at positions given in beats."""
        return interpolate(
            self.joints, np.interp(beats, np.arange(self.beats + 1), self.beat_times) * self.fps
        )
