"""Keypoint files: .npz with `times` (T,) and `keypoints` (T, 17, 3)."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from dancebeat.core.frames import Observation
from dancebeat.core.skeleton import JOINTS
from dancebeat.errors import DancebeatError, reading
from dancebeat.formats.safe_writing import atomic

MAX_BYTES = 800 << 20  # unpacked; a day at 30 fps is 550 MB


def open_arrays(path: Path) -> np.lib.npyio.NpzFile:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise DancebeatError(f"{path} unpacks to more than {MAX_BYTES >> 20} MB. Split it.")
    return np.load(path, allow_pickle=False)


def read_keypoints(path: Path) -> Iterable[Observation]:
    with reading(path, "a keypoint file"):
        with open_arrays(path) as arrays:
            if not {"times", "keypoints"} <= set(arrays):
                raise ValueError("it needs the arrays `times` and `keypoints`")
            times, keypoints = (
                arrays["times"].astype(float),
                arrays["keypoints"].astype(np.float32, copy=False),
            )
        if times.ndim != 1 or keypoints.shape != (len(times), JOINTS, 3):
            raise ValueError(f"shapes must be (T,) and (T, 17, 3), not {times.shape} and {keypoints.shape}")
        if not len(times) or not np.isfinite(times).all():
            raise ValueError("`times` must hold numbers, and at least one")
        if len(times) > 1 and np.median(np.diff(times)) > 0.9:
            raise ValueError("`times` must be in seconds, but its frames are a second or more apart")
    return map(Observation, times.tolist(), keypoints)


def write_keypoints(path: Path, observations: Iterable[Observation]) -> None:
    seen = [observation for observation in observations if observation.keypoints is not None]
    keypoints = np.array([observation.keypoints for observation in seen], np.float32).reshape(-1, JOINTS, 3)
    with atomic(path) as temporary:
        np.savez_compressed(temporary, times=[observation.time for observation in seen], keypoints=keypoints)
