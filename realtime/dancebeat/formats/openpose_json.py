"""A folder of OpenPose's --write_json output: one file a frame, numbered, with no times."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from dancebeat.core.skeleton import to_coco
from dancebeat.errors import DancebeatError, reading
from dancebeat.formats.text import read_text


def numbered_files(folder: Path) -> list[tuple[int, Path]]:
    """Each JSON file with the last number in its name, in order."""
    found = ((re.search(r"(\d+)\D*\.json$", path.name, re.IGNORECASE), path) for path in folder.iterdir())
    return sorted((int(match[1]), path) for match, path in found if match and not path.name.startswith("."))


def read_openpose(folder: Path, fps: float) -> Iterator[tuple[float, list[np.ndarray]]]:
    """Times and people. The first file is at time 0, and a missing number is a missing frame."""
    files = numbered_files(folder)
    for (number, path), (next_number, other) in pairwise(files):
        if number == next_number:
            raise DancebeatError(
                f"{path} and {other.name} are both frame {number}. Keep one take in a folder."
            )
    for number, path in files:
        with reading(path, "OpenPose JSON"):
            people = [
                person["pose_keypoints" if "pose_keypoints" in person else "pose_keypoints_2d"]
                for person in json.loads(read_text(path))["people"]
            ]
            people = [to_coco(np.array(p, float).reshape(-1, 3)) for p in people if p]
        yield (number - files[0][0]) / fps, people
