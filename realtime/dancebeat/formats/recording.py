"""The --record log: JSON lines, appended as they happen, so that a crash costs at most the last one."""

import base64
import itertools
import json
import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from dancebeat.core.actions import Action, checked_values, nearest_range
from dancebeat.core.frames import SHAPES, Observation
from dancebeat.core.timeline import Beat
from dancebeat.errors import DancebeatError, one_line, reading
from dancebeat.options import SETS, Options, Unchosen
from dancebeat.system.notices import say_once

VERSION = 1
MAGIC = b'{"dancebeat_recording"'
MAX_LINE = 1 << 16
SETTINGS = ("min_confidence", "latency", "offset", "bpm", "coast", "beats_per_bar", "lead", "count_in")
log = logging.getLogger(__name__)


def _create_beside(path: Path) -> tuple[Path, BinaryIO]:
    """A new file: show.rec, or else show-2.rec and so on."""
    path.parent.mkdir(parents=True, exist_ok=True)
    free, numbers = path, itertools.count(2)
    while True:
        try:
            return free, free.open("xb")
        except FileExistsError:
            free = path.with_stem(f"{path.stem}-{next(numbers)}")


class Recorder:
    def __init__(self, path: Path, options: Options) -> None:
        try:
            self.path, self.file = _create_beside(path / "show.rec" if path.is_dir() else path)
        except OSError as error:
            raise DancebeatError(f"Cannot record to {path}: {one_line(error)}. Choose another.") from error
        log.info(f"Recording to {self.path}")
        settings = {name: getattr(options, name) for name in SETTINGS}
        about = {
            "vision": options.vision,
            "region": options.region,
            "model": [Path(m).name for m in options.model],
        }
        self._write({"dancebeat_recording": VERSION, "settings": settings | about})

    def add(self, event: Observation | Action | Beat) -> None:
        if isinstance(event, Observation):
            arrays = {name: array for name in SHAPES if (array := getattr(event, name)) is not None}
            line = {
                name: base64.b64encode(array.astype("<f4").tobytes()).decode()
                for name, array in arrays.items()
            }
            place = {"box": None if event.box is None else event.box.round(4).tolist(), "size": event.size}
            self._write({"time": event.time} | line | {key: value for key, value in place.items() if value})
        elif isinstance(event, Action):
            self._write({"time": event.time, "action": event.name, "values": event.values})
        else:
            self._write(
                {"time": event.time, "beat": event.number, "bpm": event.bpm, "confidence": event.confidence}
            )

    def _write(self, line: dict) -> None:
        if self.file.closed:
            return
        try:
            self.file.write(json.dumps(line).encode() + b"\n")
            self.file.flush()
        except OSError as error:
            log.warning(f"Recording stopped ({one_line(error)}). {self.path} is kept; the show goes on.")
            self.close()

    def close(self) -> None:
        with suppress(OSError):
            self.file.close()


def is_recording(path: Path) -> bool:
    if not path.is_file():
        return False
    with reading(path, "an input"), path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def recorded_options(path: Path, given: Options) -> Options:
    """`given`, with the recording's settings wherever none was chosen."""
    with reading(path, "a recording"), path.open("rb") as file:
        header = json.loads(file.readline(MAX_LINE))
        if header["dancebeat_recording"] > VERSION:
            raise DancebeatError(f"{path} was recorded by a newer dancebeat. Upgrade dancebeat.")
        stored = {name: value for name, value in header["settings"].items() if name in SETTINGS}
        stored["bpm"] = tuple(nearest_range(stored["bpm"]))
        if not given.model and (models := header["settings"].get("model")):
            if all(name.lower() in SETS for name in models):
                given = replace(given, model=tuple(models))
            else:
                say_once(
                    f"{path} was tracked with {', '.join(models)}. Give --model for the same beats.",
                    logging.WARNING,
                )
        try:
            return replace(
                given, **{k: v for k, v in stored.items() if isinstance(getattr(given, k), Unchosen)}
            )
        except DancebeatError as error:
            raise ValueError(f"its setting {str(error).rstrip('.')}") from error


def read_recording(path: Path) -> Iterator[Observation | Action]:
    """As in every other file, times are when things happened: the recorded latency is taken out."""
    latency_s = recorded_options(path, Options(model=SETS)).latency_s
    with reading(path, "a recording"), path.open("rb") as file:
        file.readline(MAX_LINE)
        while (text := file.readline(MAX_LINE)).endswith(b"\n"):
            line = json.loads(text)
            time = line["time"] - latency_s
            if "action" in line:
                name, values = line["action"], line["values"]
                yield Action(
                    time, name, checked_values(name, nearest_range(values) if name == "range" else values)
                )
            elif "beat" not in line:
                yield _observation(time, line)
        if len(text) == MAX_LINE and text.strip(b"\0"):  # a power cut can leave zeros
            raise ValueError(f"a line is longer than {MAX_LINE} bytes")


def _observation(time: float, line: dict) -> Observation:
    arrays = {name: np.frombuffer(base64.b64decode(line[name]), "<f4") for name in SHAPES if name in line}
    keypoints, motion = (np.nan_to_num(arrays[n]).reshape(SHAPES[n]) if n in arrays else None for n in SHAPES)
    box = np.nan_to_num(np.array(line["box"], float)).reshape(4) if "box" in line else None
    width, height = (max(int(side), 1) for side in line.get("size", (1, 1)))
    return Observation(time, keypoints, motion, box, (width, height) if "size" in line else None)
