"""Write a picture and its sound to a file, as they come."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from dancebeat.core.frames import Frame
from dancebeat.editing.sound import RATE, Tape
from dancebeat.errors import DancebeatError, one_line, reading
from dancebeat.formats.safe_writing import atomic
from dancebeat.sources.footage import Footage
from dancebeat.sources.video import open_media, picture_stream, pixel_shape

SUFFIXES = (".mp4", ".mov", ".mkv", ".m4v")
TICK = Fraction(1, 90000)
COPYABLE = ("h264", "hevc")
BLOCK = 4096
BT_601 = 6  # how a picture that names no colour space was decoded
USUAL = "libx264", "yuv420p", {"preset": "veryfast", "crf": "20", "x264-params": "rc-lookahead=2:bframes=0"}
DEEP = (
    "libx265",
    "yuv420p10le",
    {"preset": "ultrafast", "crf": "20", "x265-params": "log-level=none:rc-lookahead=2:bframes=0"},
)


class _PictureTrack:
    """Looks as the footage does: its rate, its shape of pixel and its colours. Deep colour takes HEVC."""

    def __init__(self, container: av.container.OutputContainer, like: Footage) -> None:
        self.container, self.ticks, self.converter = container, -1, VideoReformatter()
        sample = next(like.frames())
        codec, pixels, options = DEEP if sample.is_deep else USUAL
        self.stream = container.add_stream(codec, like.rate, options=options)
        encoder, source = self.stream.codec_context, sample.decoded
        encoder.time_base, encoder.pix_fmt, encoder.color_range = TICK, pixels, ColorRange.MPEG
        encoder.colorspace = source.colorspace if source.colorspace in list(Colorspace) else BT_601
        encoder.color_primaries, encoder.color_trc = source.color_primaries, source.color_trc
        if sample.is_deep:
            encoder.codec_tag = "hvc1"  # Apple's players refuse the other tag
        if not like.path.is_dir() and (shape := pixel_shape(like.path)) != 1:
            encoder.sample_aspect_ratio = 1 / shape if sample.turns % 2 else shape

    def write(self, frame: Frame) -> None:
        encoder, (height, width) = self.stream.codec_context, frame.image.shape[:2]
        height, width = max(height // 2 * 2, 2), max(width // 2 * 2, 2)  # the codecs need even sizes
        if self.ticks < 0:
            encoder.width, encoder.height = width, height
        if (ticks := round(frame.time / TICK)) > self.ticks:
            image = np.ascontiguousarray(frame.image[:height, :width])
            picture = self.converter.reformat(
                av.VideoFrame.from_numpy_buffer(image, "bgr24" if image.dtype == np.uint8 else "bgr48le"),
                encoder.width,
                encoder.height,
                encoder.pix_fmt,
                dst_colorspace=encoder.colorspace if encoder.colorspace != BT_601 else Colorspace.ITU601,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            picture.pts, picture.time_base, self.ticks = ticks, TICK, ticks
            self.container.mux(self.stream.encode(picture))

    def finish(self) -> None:
        self.container.mux(self.stream.encode(None))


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


def write_movie(
    path: Path, frames: Iterable[Frame], sound: Iterable[np.ndarray] | None, like: Footage
) -> None:
    """Frames and sound both start at time 0."""
    with _new_movie(path) as container:
        picture, track = _PictureTrack(container, like), _SoundTrack(container, sound)
        for frame in frames:
            picture.write(frame)
            track.write_until(frame.time)
        picture.finish()
        track.finish(float(picture.ticks * TICK + 1 / like.rate))


def replace_sound(path: Path, video: Path, start: float, sound: Iterable[np.ndarray]) -> bool:
    """Copy the picture untouched, with its `start` at time 0. False if its codec does not suit the file."""
    with reading(video, "a video"), open_media(video) as source:
        original = picture_stream(source, video)
        if original.codec_context.name not in COPYABLE or "mp4" not in source.format.name:
            return False
        with _new_movie(path) as container:
            stream, track = container.add_stream_from_template(original), _SoundTrack(container, sound)
            if original.codec_context.name == "hevc" and path.suffix.lower() != ".mkv":
                stream.codec_context.codec_tag = original.codec_context.codec_tag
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
