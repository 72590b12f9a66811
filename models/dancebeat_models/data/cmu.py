"""Read CMU motion capture. Its dances have no music, so their own accents give the beats."""

from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from dancebeat.core.skeleton import HIPS
from dancebeat.errors import reading
from dancebeat_models.data.sequence import Sequence

MIN_BEATS = 10


def is_cmu(folder: Path) -> bool:
    return any(folder.glob("dance_*.npz"))


def read_cmu(folder: Path) -> list[Sequence]:
    sequences = []
    for path in sorted([*folder.glob("dance_*.npz"), *folder.glob("idle_*.npz")]):
        with reading(path, "motion capture"), np.load(path) as arrays:
            joints, fps = arrays["joints"] / np.float32(1000), float(arrays["fps"])
        beats = (
            _beat_times(joints, fps, "salsa" in path.name) if path.name.startswith("dance") else np.zeros(0)
        )
        if not len(beats) or len(beats) > MIN_BEATS:
            sequences.append(Sequence(path.stem, joints, fps, beats, licence="MIT"))
    return sequences


def _beat_times(joints: np.ndarray, fps: float, salsa: bool) -> np.ndarray:
    """Where the hips are low and the body is still, at the pace at which that most often happens.

    In salsa that is every other beat, and the dancers keep time. The other dances are followed loosely.
    """
    joints = gaussian_filter1d(joints, fps / 40, axis=0)
    low, speed = -joints[:, HIPS, 1].mean(axis=1), np.linalg.norm(np.gradient(joints, axis=0), axis=-1)
    accent = -np.gradient(np.gradient(low - (not salsa) * 10 * speed.mean(axis=1)))
    spectrum, bpm = np.fft.fft(accent, 8 * len(accent)), np.fft.fftfreq(8 * len(accent), 1 / fps / 60)
    usual = (bpm > 72) & (bpm < (100 if salsa else 135))
    peak = bpm[(gaussian_filter1d(np.abs(spectrum) ** 2, 8) * usual / np.maximum(bpm, 1) ** 2).argmax()]
    band = np.exp(-0.5 * ((bpm / peak - 1) / (0.06 if salsa else 0.15)) ** 2)
    cycles = np.unwrap(np.angle(np.fft.ifft(spectrum * band)[: len(accent)])) / (2 * np.pi)
    beats = np.maximum.accumulate(cycles * (1 + salsa))
    return np.interp(np.arange(np.ceil(beats[0]), beats[-1]), beats, np.arange(len(beats)) / fps)
