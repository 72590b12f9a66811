"""Training clips for each kind of input, and batches of their features."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from torch import Tensor, from_numpy
from torch.utils.data import IterableDataset, get_worker_info

from dancebeat.core.grid import RATE
from dancebeat.core.skeleton import JOINTS
from dancebeat.errors import DancebeatError
from dancebeat.tracking.features import features_of
from dancebeat_models.data.aist import FPS
from dancebeat_models.data.filming import JITTER, estimate_keypoints, project
from dancebeat_models.data.motion_clips import motion_clip_maker
from dancebeat_models.data.performances import Clip, ClipMaker, Repertoire
from dancebeat_models.data.sequence import Sequence
from dancebeat_models.data.signals import interpolate
from dancebeat_models.recipes import Recipe

BATCHES_AT_ONCE = 8  # features step through time in Python, so wide batches are far cheaper


class Batches(IterableDataset):
    """Endless features and their labels, each (batch, time, ...)."""

    def __init__(self, make: ClipMaker, recipe: Recipe, first_step: int) -> None:
        self.make, self.recipe, self.first_step = make, recipe, first_step

    def __iter__(self) -> Iterator[tuple[Tensor, ...]]:
        recipe, worker = self.recipe, get_worker_info()
        rng = np.random.default_rng([recipe.seed, self.first_step, worker.id if worker else 0])
        while True:
            samples, *labels = zip(*(self.make(rng) for _ in range(recipe.batch * BATCHES_AT_ONCE)))
            features = features_of(recipe.shape.input, np.stack(samples, axis=1, dtype=np.float32))
            arrays = (features.swapaxes(0, 1), *labels)
            parts = (np.split(np.ascontiguousarray(array, np.float32), BATCHES_AT_ONCE) for array in arrays)
            yield from zip(*(map(from_numpy, part) for part in parts))


def split_for(recipe: Recipe, sequences: list[Sequence]) -> tuple[list[Sequence], dict[str, list[Sequence]]]:
    """What to learn from, and by name what to validate on."""
    if recipe.split != "train":
        parts = paper_split(sequences, recipe.split)
        return parts["train"], {}
    if recipe.free:
        sequences = [s for s in sequences if s.licence == "MIT" or s.split == "val"]
    elif any(s.licence != "MIT" for s in sequences):  # dances with music have truer beats than CMU's
        sequences = [s for s in sequences if s.licence != "MIT" or not len(s.beat_times)]
    held_out = {
        "val": [s for s in sequences if s.split == "val"],
        "held out": [s for s in sequences if s.split == "train" and s.dancer in recipe.held_out],
    }
    training = [s for s in sequences if s.split == "train" and s.dancer not in recipe.held_out]
    if not training:
        raise DancebeatError("This recipe has nothing to learn from. A free one needs the CMU folder.")
    return training, {name: part for name, part in held_out.items() if part}


def clip_maker(recipe: Recipe, sequences: list[Sequence], folder: Path) -> ClipMaker:
    if recipe.shape.input == "displacement":
        return lambda rng: _plain_clip(rng, sequences[rng.integers(len(sequences))], recipe.frames)
    repertoire = Repertoire(sequences, recipe.mix)
    if recipe.shape.input == "motion":
        return motion_clip_maker(repertoire, recipe, folder)

    def pose_clip(rng: np.random.Generator) -> Clip:
        performance = repertoire.perform(rng, recipe.frames)
        keypoints = estimate_keypoints(rng, performance.joints, recipe.faults)
        return keypoints, performance.beats, performance.bpm, np.broadcast_to(performance.move, recipe.frames)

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
