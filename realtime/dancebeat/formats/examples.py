"""Training examples: what was seen in a rehearsal video, on the grid, with the beat of its music."""

from pathlib import Path

import numpy as np

from dancebeat.core.frames import FIELDS, SHAPES, Observation
from dancebeat.core.grid import RATE
from dancebeat.errors import DancebeatError, reading
from dancebeat.formats.keypoint_file import open_arrays
from dancebeat.formats.safe_writing import atomic

VERSION, SUFFIX = 1, ".example.npz"
Example = dict[str, np.ndarray]  # `beats` in seconds from the first step, and `pose`, `motion` or both


def observations_in(example: Example) -> list[Observation]:
    fields = {field: example[kind] for kind, field in FIELDS.items() if kind in example}
    return [
        Observation(step / RATE, **dict(zip(fields, samples)))
        for step, samples in enumerate(zip(*fields.values()))
    ]


def write_example(path: Path, example: Example) -> None:
    with atomic(path) as temporary:
        np.savez_compressed(temporary, version=VERSION, **example)  # type: ignore[arg-type]


def read_example(path: Path) -> Example:
    with reading(path, "an example from `dancebeat label`"), open_arrays(path) as arrays:
        if arrays["version"] > VERSION:
            raise DancebeatError(f"{path} was made by a newer dancebeat. Upgrade dancebeat.")
        samples = {kind: arrays[kind].reshape(-1, *SHAPES[FIELDS[kind]]) for kind in FIELDS if kind in arrays}
        return samples | {"beats": arrays["beats"]}
