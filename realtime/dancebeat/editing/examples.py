"""Training examples: what was seen in a rehearsal video, on the grid, with the beat of its music."""

from pathlib import Path

import numpy as np

from dancebeat.errors import DancebeatError, reading
from dancebeat.files import atomic
from dancebeat.frames import Observation
from dancebeat.sources.keypoint_file import open_arrays
from dancebeat.sources.recording import SHAPES
from dancebeat.tracking.features import RATE
from dancebeat.tracking.grid import on_grid

VERSION, SUFFIX = 1, ".example.npz"
FIELDS = {"pose": "keypoints", "motion": "motion"}  # what each network reads of an Observation
Example = dict[str, np.ndarray]  # `beats` in seconds from the first step, and `pose`, `motion` or both


def write_example(path: Path, observations: list[Observation], beats: np.ndarray) -> None:
    start, example = observations[0].time, {}
    for kind, field in FIELDS.items():
        seen = [(o.time - start, sample) for o in observations if (sample := getattr(o, field)) is not None]
        if any(sample.any() for _, sample in seen):
            times, samples = zip(*seen)
            example[kind] = on_grid(np.array(times), list(samples), RATE, keypoints=kind == "pose")
    if not example:
        raise DancebeatError(f"Nobody moves in the video for {path.name}, so there is nothing to learn.")
    with atomic(path) as temporary:
        np.savez_compressed(temporary, version=VERSION, beats=beats - start, **example)  # type: ignore[arg-type]


def read_example(path: Path) -> Example:
    with reading(path, "an example from `dancebeat label`"), open_arrays(path) as arrays:
        if arrays["version"] > VERSION:
            raise DancebeatError(f"{path} was made by a newer dancebeat. Upgrade dancebeat.")
        samples = {kind: arrays[kind].reshape(-1, *SHAPES[FIELDS[kind]]) for kind in FIELDS if kind in arrays}
        return samples | {"beats": arrays["beats"]}
