"""A video file or a folder of numbered pictures: whatever has frames to look at."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from dancebeat.errors import DancebeatError
from dancebeat.formats.numbered_files import PICTURES, frame_files
from dancebeat.sources.video import VideoFrame, duration_of, frame_rate, start_of, video_frames


@dataclass(frozen=True)
class Footage:
    path: Path
    rate: Fraction
    start: float  # of the picture, on the container's timeline
    duration: float | None

    def frames(self, rough: bool = False) -> Iterator[VideoFrame]:
        return self._pictures() if self.path.is_dir() else video_frames(self.path, rough)

    def _pictures(self) -> Iterator[VideoFrame]:
        for number, path in frame_files(self.path, PICTURES):
            frame = next(video_frames(path))
            frame.time = float(number / self.rate)
            yield frame


def open_footage(path: Path, fps: float) -> Footage:
    """`fps` is for pictures, which have no times."""
    if not path.is_dir():
        return Footage(path, frame_rate(path), start_of(path), duration_of(path))
    if not (files := frame_files(path, PICTURES)):
        raise DancebeatError(f"{path} holds no numbered pictures. Give a video, or such a folder.")
    return Footage(path, Fraction(fps).limit_denominator(1001), 0.0, (files[-1][0] + 1) / fps)
