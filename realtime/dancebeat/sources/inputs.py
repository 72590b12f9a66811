"""Tell what kind of input a path is, and read it."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from dancebeat.core.actions import Action
from dancebeat.core.frames import Frame, Observation
from dancebeat.errors import DancebeatError
from dancebeat.formats.keypoint_file import read_keypoints
from dancebeat.formats.numbered_files import JSON, PICTURES, numbered_files
from dancebeat.formats.pose_json import ALPHAPOSE_FILE, read_pose_json
from dancebeat.formats.recording import is_recording, read_recording, recorded_options
from dancebeat.options import Options
from dancebeat.sources.demo import demo_frames
from dancebeat.system.folders import expanded, files_in
from dancebeat.vision.choosing import Chooser

VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".m2ts", ".ts"}
VIDEO_SUFFIXES |= {".wmv", ".flv", ".3gp", ".mxf", ".ogv", ".gif", ".h264", ".264", ".h265", ".hevc"}


def is_video(path: Path) -> bool:
    """Whatever is nothing else is left to the decoder."""
    if not path.exists():
        raise DancebeatError(f"{path} does not exist. Check the path.")
    if path.is_dir():
        return not numbered_files(path, JSON) and len(numbered_files(path, PICTURES)) > 1
    return not (path.suffix.lower() in (".npz", *JSON) or is_recording(path))


def options_for(path: Path, given: Options) -> Options:
    return recorded_options(path, given) if is_recording(path) else given


def stored_events(path: Path, options: Options) -> Iterable[Observation | Action]:
    """The contents of an input that is not a video."""
    if is_recording(path):
        return read_recording(path)
    if not path.is_dir() and path.suffix.lower() not in JSON:
        return read_keypoints(path)
    if path.is_dir() and not numbered_files(path, JSON):
        raise DancebeatError(
            f"{path} has no numbered OpenPose JSON files or pictures. Give one take: a file or such a folder."
        )
    chooser = Chooser()
    return (Observation(frame / options.fps, chooser.pick(people)) for frame, people in read_pose_json(path))


def events_to_replay(path: Path | None, options: Options) -> Iterable[Frame | Observation | Action]:
    """With no path, the demo."""
    if path is None:
        return demo_frames(bool(options.lead))
    if not is_video(path):
        return stored_events(path, options)
    from dancebeat.sources.footage import open_footage

    return open_footage(path, options.fps).frames()


def find_inputs(paths: Iterable[Path], videos_only: bool = False) -> list[Path]:
    """A folder stands for the inputs inside it, unless it is one take: mostly JSON, or only pictures."""

    def is_input(path: Path) -> bool:
        if path.is_dir():
            return is_video(path) or (not videos_only and bool(numbered_files(path, JSON)))
        suffix = path.suffix.lower()
        return suffix in VIDEO_SUFFIXES or (
            not videos_only and (suffix == ".npz" or path.name == ALPHAPOSE_FILE or is_recording(path))
        )

    found = []
    for path in chain.from_iterable(map(expanded, paths)):
        inside = list(filter(is_input, files_in(path)))
        if path.is_dir() and is_input(path) and len(numbered_files(path, JSON)) > len(inside):
            inside = []
        elif path.is_dir() and not inside and not is_video(path):
            raise DancebeatError(
                f"{path} holds no {'videos' if videos_only else 'videos or keypoints'}. Check the path."
            )
        found += inside or [path]
    return list(dict.fromkeys(found))


def check_names(inputs: list[Path]) -> None:
    """Outputs are named after inputs, so two of one name would overwrite each other."""
    seen: dict[str, Path] = {}
    for path in inputs:
        if (other := seen.setdefault(name_of(path).casefold(), path)) != path:
            raise DancebeatError(
                f"{other} and {path} would have the same output. Rename one, or run them apart."
            )


def name_of(path: Path) -> str:
    return path.resolve().name if path.is_dir() else path.stem
