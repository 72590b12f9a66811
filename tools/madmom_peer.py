"""madmom 0.16.1, as a peer. It needs names that Python and NumPy have since removed."""

import collections
import collections.abc
import warnings

import numpy as np

collections.MutableSequence = collections.abc.MutableSequence
np.float, np.int = float, int
with warnings.catch_warnings(action="ignore"):
    from madmom.features.beats import DBNBeatTrackingProcessor


def offline_beats(activation: np.ndarray, fps: float) -> np.ndarray:
    with np.errstate(divide="ignore"):  # it takes the log of activations that are 0
        return DBNBeatTrackingProcessor(min_bpm=60, max_bpm=180, fps=fps)(activation)


def online_tracker(fps: float) -> DBNBeatTrackingProcessor:
    return DBNBeatTrackingProcessor(min_bpm=60, max_bpm=180, fps=fps, online=True)
