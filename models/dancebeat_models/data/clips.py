"""Training clips for each kind of input, and batches of their features."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from torch import Tensor, from_numpy

from dancebeat.core.grid import RATE
from dancebeat.core.skeleton import JOINTS
from dancebeat.tracking.features import features_of
from dancebeat_models.data.aist import FPS
from dancebeat_models.data.filming import JITTER, estimate_keypoints, project
from dancebeat_models.data.motion_clips import motion_clip_maker
from dancebeat_models.data.performances import Clip, ClipMaker, Repertoire
from dancebeat_models.data.sequence import Sequence, interpolate
from dancebeat_models.recipes import Recipe

BATCHES_AT_ONCE = 8  # features step through time in Python, so wide batches are far cheaper


def batches(make: ClipMaker, recipe: Recipe, first_step: int) -> Iterator[tuple[Tensor, ...]]:
    rng = np.random.default_rng([recipe.seed, first_step])
    while True:
        samples, beats, bpm = zip(*(make(rng) for _ in range(recipe.batch * BATCHES_AT_ONCE)))
        features = features_of(recipe.shape.input, np.stack(samples, axis=1, dtype=np.float32))
        arrays = (features.swapaxes(0, 1), beats, bpm)
        yield from zip(*(from_numpy(np.ascontiguousarray(a, np.float32)).split(recipe.batch) for a in arrays))


def clip_maker(recipe: Recipe, sequences: list[Sequence], folder: Path) -> ClipMaker:
    if recipe.split == "train":
        sequences = [sequence for sequence in sequences if sequence.split == "train"]
    else:
        sequences = paper_split(sequences, recipe.split)["train"]
    if recipe.shape.input == "displacement":
        return lambda rng: _plain_clip(rng, sequences[rng.integers(len(sequences))], recipe.frames)
    repertoire = Repertoire(sequences, recipe.mix)
    if recipe.shape.input == "motion":
        return motion_clip_maker(repertoire, recipe, folder)

    def pose_clip(rng: np.random.Generator) -> Clip:
        performance = repertoire.perform(rng, recipe.frames)
        return estimate_keypoints(rng, performance.joints, recipe.faults), performance.beats, performance.bpm

    return pose_clip


def paper_split(sequences: list[Sequence], by: str) -> dict[str, list[Sequence]]:
    """70% train, 20% val and 10% test, by "dancer" or by "music"."""
    groups = np.random.default_rng(0).permutation(sorted({getattr(s, by) for s in sequences}))
    parts = np.split(groups, [round(0.7 * len(groups)), round(0.9 * len(groups))])
    return {
        name: [s for s in sequences if getattr(s, by) in part]
        for name, part in zip(("train", "val", "test"), parts)
    }


def frontal_keypoints(rng: np.random.Generator, joints: np.ndarray, fps: float) -> np.ndarray:
    """As a frontal 640x480 webcam sees them, with MoveNet's jitter."""
    keypoints = project(joints, distance=4.5, height=1.2) * [170, 170, 0] + [320, 260, 1]
    jitter = 0.6 * JITTER[:, None] * rng.standard_normal((len(joints), JOINTS, 2))
    keypoints[..., :2] += interpolate(jitter, np.arange(len(joints)) * RATE / fps)
    return keypoints.astype(np.float32)


def _plain_clip(rng: np.random.Generator, sequence: Sequence, frames: int) -> Clip:
    span = np.arange(frames) * sequence.bpm / 60 / FPS
    beats = span + rng.uniform(0, max(sequence.beats - span[-1], 1))
    return frontal_keypoints(rng, sequence.at(beats), FPS), beats, np.full(frames, sequence.bpm)
