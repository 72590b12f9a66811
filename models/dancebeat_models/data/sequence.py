"""A recorded dance with known beats, from any data set."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Sequence:
    name: str
    joints: np.ndarray  # (frames, 17, 3) in metres, y up from the floor
    fps: float
    beat_times: np.ndarray  # seconds; the dance runs from the first to the last
    dancer: str = ""
    music: str = ""
    split: str = "train"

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


def interpolate(frames: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Frames at fractional indices."""
    positions = np.clip(positions, 0, len(frames) - 1)
    before = np.minimum(positions.astype(int), len(frames) - 2)
    way = (positions - before).astype(np.float32).reshape(-1, *[1] * (frames.ndim - 1))
    return frames[before] * (1 - way) + frames[before + 1] * way
