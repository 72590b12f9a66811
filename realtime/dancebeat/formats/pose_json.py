"""Keypoints as OpenPose, ControlNet and AlphaPose write them: numbered frames, with no times."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from dancebeat.core.skeleton import to_coco
from dancebeat.errors import DancebeatError, reading
from dancebeat.formats.numbered_files import JSON, frame_files, last_number
from dancebeat.formats.text import read_text

ALPHAPOSE_FILE = "alphapose-results.json"
MAX_BYTES = 100 << 20  # 45 minutes of one person
UNSEEN_SCORE = 0.05  # AlphaPose guesses at every joint
People = list[np.ndarray]
log = logging.getLogger(__name__)


def read_pose_json(path: Path) -> Iterator[tuple[int, People]]:
    """Each frame's number, from 0, and its people. `path` holds a whole take, or a file for each frame."""
    files = frame_files(path, JSON) if path.is_dir() else [(0, path)]
    for number, file in files:
        try:
            frames = _read_frames(file)
        except DancebeatError:
            if file != files[-1][1] or len(files) == 1:
                raise
            log.warning(f"{file} is empty or cut off, and is left out.")  # its writer was stopped
            return
        if len(frames) > 1 and len(files) > 1:
            raise DancebeatError(f"{file} holds a whole take. Name such files, and not their folder.")
        first = min(frames)
        yield from ((number + index - first, frames[index]) for index in sorted(frames))


def _read_frames(path: Path) -> dict[int, People]:
    with reading(path, "OpenPose, ControlNet or AlphaPose JSON"):
        match json.loads(read_text(path, MAX_BYTES)):
            case {"people": _} as frame:
                return {0: _people(frame)}
            case [{"people": _}, *_] as frames:
                return dict(enumerate(map(_people, frames)))
            case [{"image_id": _, "keypoints": _}, *_] as detections:
                found = defaultdict(list)
                for detection in detections:
                    found[_frame_number(detection["image_id"])].append(_person(detection["keypoints"]))
                return found
            case dict(frames) if frames and all(isinstance(frame, dict) for frame in frames.values()):
                return {_frame_number(name): _people(frame) for name, frame in frames.items()}
        raise ValueError("it holds no people")


def _frame_number(picture: str | int) -> int:
    if (number := last_number(str(picture))) is None:
        raise ValueError(f"the picture {picture!r} has no frame number")
    return number


def _people(frame: dict[str, Any]) -> People:
    lists = (p["pose_keypoints" if "pose_keypoints" in p else "pose_keypoints_2d"] for p in frame["people"])
    people = [_person(values) for values in lists if values]
    for person in people:
        if np.abs(person[:, :2]).max() < 2:  # ControlNet may give shares of its canvas
            person[:, :2] *= frame.get("canvas_width", 1), frame.get("canvas_height", 1)
    return people


def _person(values: list[float]) -> np.ndarray:
    person = to_coco(np.array(values, float).reshape(-1, 3))
    return person * (person[:, 2:] >= UNSEEN_SCORE)
