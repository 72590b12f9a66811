"""Folders that hold one file a frame."""

import re
from collections.abc import Collection
from itertools import pairwise
from pathlib import Path

from dancebeat.errors import DancebeatError
from dancebeat.system.folders import files_in

JSON = (".json",)
PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")


def last_number(name: str) -> int | None:
    return int(numbers[-1]) if (numbers := re.findall(r"\d+", Path(name).stem)) else None


def numbered_files(folder: Path, suffixes: Collection[str]) -> list[tuple[int, Path]]:
    """Each such file with the last number in its name, in order."""
    paths = files_in(folder, *suffixes)
    return sorted((number, path) for path in paths if (number := last_number(path.name)) is not None)


def frame_files(folder: Path, suffixes: Collection[str]) -> list[tuple[int, Path]]:
    """Counted from the first. A missing number is a missing frame."""
    files = numbered_files(folder, suffixes)
    for (number, path), (next_number, other) in pairwise(files):
        if number == next_number:
            raise DancebeatError(
                f"{path} and {other.name} are both frame {number}. Keep one take in a folder."
            )
    return [(number - files[0][0], path) for number, path in files]
