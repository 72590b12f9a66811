"""Tell what kind of input a path is, and read it."""

from collections.abc import Iterable
from pathlib import Path

from dancebeat.core.actions import Action
from dancebeat.core.frames import Frame, Observation
from dancebeat.errors import DancebeatError
from dancebeat.formats.keypoint_file import read_keypoints
from dancebeat.formats.openpose_json import numbered_files, read_openpose
from dancebeat.formats.recording import is_recording, read_recording, recorded_options
from dancebeat.options import Options
from dancebeat.sources.demo import demo_frames
from dancebeat.vision.choosing import Chooser

VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".m2ts", ".ts"}
VIDEO_SUFFIXES |= {".wmv", ".flv", ".3gp", ".mxf", ".ogv"}


def is_video(path: Path) -> bool:
    """Whatever is nothing else is left to the decoder."""
    if not path.exists():
        raise DancebeatError(f"{path} does not exist. Check the path.")
    return not (path.is_dir() or path.suffix.lower() == ".npz" or is_recording(path))


def options_for(path: Path, given: Options) -> Options:
    return recorded_options(path, given) if is_recording(path) else given


def stored_events(path: Path, options: Options) -> Iterable[Observation | Action]:
    """The contents of an input that is not a video."""
    if not path.is_dir():
        return read_recording(path) if is_recording(path) else read_keypoints(path)
    if not numbered_files(path):
        raise DancebeatError(
            f"{path} has no numbered OpenPose JSON files. Give one take: a file or such a folder."
        )
    chooser = Chooser()
    return (Observation(time, chooser.pick(people)) for time, people in read_openpose(path, options.fps))


def events_to_replay(path: Path | None, options: Options) -> Iterable[Frame | Observation | Action]:
    """With no path, the demo."""
    if path is None:
        return demo_frames(bool(options.lead))
    if not is_video(path):
        return stored_events(path, options)
    from dancebeat.sources.video import video_frames

    return video_frames(path)


def find_inputs(paths: Iterable[Path], videos_only: bool = False) -> list[Path]:
    """A folder stands for the inputs inside it, unless it is mostly OpenPose JSON."""

    def is_input(path: Path) -> bool:
        if path.is_dir():
            return not videos_only and bool(numbered_files(path))
        suffix = path.suffix.lower()
        return suffix in VIDEO_SUFFIXES or (not videos_only and (suffix == ".npz" or is_recording(path)))

    found = []
    for path in paths:
        inside = (
            [p for p in sorted(path.iterdir()) if p.name[0] != "." and is_input(p)] if path.is_dir() else []
        )
        if path.is_dir() and is_input(path) and len(numbered_files(path)) > len(inside):
            inside = []
        elif path.is_dir() and not inside:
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
