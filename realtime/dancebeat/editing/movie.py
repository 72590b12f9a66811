"""Write a picture and its sound to a file, as they come."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from dancebeat.core.frames import Frame
from dancebeat.editing.sound import RATE, Tape
from dancebeat.errors import DancebeatError, one_line, reading
from dancebeat.formats.safe_writing import atomic
from dancebeat.sources.video import frame_rate, open_media, picture_stream, video_frames

SUFFIXES = (".mp4", ".mov", ".mkv", ".m4v")
TICK = Fraction(1, 90000)
COPYABLE = ("h264", "hevc")
BLOCK = 4096


def _pixel_shape(path: Path) -> Fraction:
    """Width over height, once the picture is upright."""
    with open_media(path) as container:
        stored = Fraction(float(picture_stream(container, path).sample_aspect_ratio or 1)).limit_denominator()
    return 1 / stored if next(video_frames(path)).turns % 2 else stored


class _SoundTrack:
    def __init__(self, container: av.container.OutputContainer, blocks: Iterable[np.ndarray] | None) -> None:
        self.container, self.tape, self.written = container, blocks and Tape(blocks), 0
        if self.tape:
            self.stream = container.add_stream("aac", RATE, layout="stereo", options={"aac_coder": "fast"})
            self.stream.codec_context.bit_rate = 192_000

    def write_until(self, seconds: float) -> None:
        while self.tape and (length := min(round(seconds * RATE) - self.written, BLOCK)) > 0:
            frame = av.AudioFrame.from_ndarray(
                self.tape.read(self.written, length), format="fltp", layout="stereo"
            )
            frame.sample_rate, frame.pts = RATE, self.written
            self.container.mux(self.stream.encode(frame))
            self.written += length

    def finish(self, seconds: float) -> None:
        self.write_until(seconds)
        if self.tape:
            self.container.mux(self.stream.encode(None))


@contextmanager
def _new_movie(path: Path) -> Iterator[av.container.OutputContainer]:
    try:
        with atomic(path) as temporary, av.open(f"file:{temporary}", "w") as container:
            yield container
    except av.FFmpegError as error:
        raise DancebeatError(f"Cannot write {path}: {one_line(error)}.") from error


def write_movie(path: Path, frames: Iterable[Frame], sound: Iterable[np.ndarray] | None, like: Path) -> None:
    """Frames and sound both start at time 0. The rate and the shape of a pixel are those of `like`."""
    rate, pixel_shape = frame_rate(like), _pixel_shape(like)
    with _new_movie(path) as container:
        options = {"preset": "veryfast", "crf": "20", "x264-params": "rc-lookahead=4:bframes=0"}
        stream = container.add_stream("libx264", rate, options=options)
        encoder, track, last = stream.codec_context, _SoundTrack(container, sound), -1
        encoder.time_base = TICK
        for frame in frames:
            height, width = (
                max(size // 2 * 2, 2) for size in frame.image.shape[:2]
            )  # H.264 needs even sizes
            if last < 0:
                encoder.width, encoder.height = width, height
                encoder.colorspace = 6  # BT.601, as OpenCV converts
                if pixel_shape != 1:
                    encoder.sample_aspect_ratio = pixel_shape
            if (ticks := round(frame.time / TICK)) > last:
                image = frame.image[:height, :width]
                if (width, height) != (encoder.width, encoder.height):
                    image = cv2.resize(image, (encoder.width, encoder.height))
                picture = av.VideoFrame.from_numpy_buffer(
                    cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420), "yuv420p"
                )
                picture.pts, picture.time_base, last = ticks, TICK, ticks
                container.mux(stream.encode(picture))
                track.write_until(frame.time)
        container.mux(stream.encode(None))
        track.finish(float(last * TICK + 1 / rate))


def replace_sound(path: Path, video: Path, start: float, sound: Iterable[np.ndarray]) -> bool:
    """Copy the picture untouched, with its `start` at time 0. False if its codec does not suit the file."""
    with reading(video, "a video"), open_media(video) as source:
        original = picture_stream(source, video)
        if original.codec_context.name not in COPYABLE or "mp4" not in source.format.name:
            return False
        with _new_movie(path) as container:
            stream, track = container.add_stream_from_template(original), _SoundTrack(container, sound)
            shift, end = round(start / original.time_base), 0.0
            for packet in source.demux(original):
                if packet.dts is not None:
                    packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
                    end = max(end, float((packet.pts + packet.duration) * original.time_base))
                    packet.stream = stream
                    container.mux(packet)
                    track.write_until(end)
            track.finish(end)
    return True
