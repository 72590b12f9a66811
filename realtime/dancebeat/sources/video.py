"""Video files, through PyAV: every frame, upright, at its time on the container's timeline."""

import logging
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from dancebeat.core.frames import Frame
from dancebeat.errors import DancebeatError, reading

MAX_PIXELS = 8192 * 4352
ROUGH_PIXELS = 1280 * 720  # from here, shrinking for motion hides what deblocking would
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_LUMA_FIRST = {"gray", "nv12", "yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p"}
_EXACT = Interpolation.POINT | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
_DECODE_TIMES_ONLY = ("avi", "asf")
log = logging.getLogger(__name__)


class VideoFrame(Frame):
    """Converts its pixels only when asked: motion needs no colour, and some frames are not looked at."""

    def __init__(self, time: float, decoded: av.VideoFrame, converter: VideoReformatter) -> None:
        self.time, self.decoded, self.converter = time, decoded, converter
        self.turns = round(decoded.rotation / 90) % 4

    def _upright(self, pixels: np.ndarray) -> np.ndarray:
        return cv2.rotate(pixels, _TURNS[self.turns]) if self.turns else pixels

    @cached_property
    def image(self) -> np.ndarray:
        return self._upright(self.converter.reformat(self.decoded, format="bgr24", threads=1).to_ndarray())

    @property
    def is_deep(self) -> bool:
        """Whether it has more than 8 bits, as HDR does. Deep stills are not meant for a deep screen."""
        return not self.decoded.format.is_rgb and self.decoded.format.components[0].bits > 8

    @cached_property
    def exact_image(self) -> np.ndarray:
        """For writing out again: `image` is a shade too dark, and would show bands in deep colour."""
        pixels = "bgr48le" if self.is_deep else "bgr24"
        converted = self.converter.reformat(self.decoded, format=pixels, interpolation=_EXACT, threads=1)
        return self._upright(converted.to_ndarray())

    @property
    def grey_or_image(self) -> np.ndarray:
        if self.decoded.format.name not in _LUMA_FIRST:
            return self.image
        plane = self.decoded.planes[0]
        return self._upright(
            np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)[: plane.height, : plane.width]
        )


def open_media(path: Path) -> av.container.InputContainer:
    # A playlist posing as a video must not make FFmpeg fetch anything.
    return av.open(f"file:{path}", options={"protocol_whitelist": "file", "pattern_type": "none"})


def _moving_pictures(container: av.container.InputContainer) -> list[av.VideoStream]:
    """A song's cover art does not count."""
    return [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]


def sound_tracks(container: av.container.InputContainer) -> list[av.AudioStream]:
    """The one that a player would play comes first."""
    default = av.stream.Disposition.default
    return sorted(container.streams.audio, key=lambda s: (not s.codec_context, not s.disposition & default))


def has_picture(path: Path) -> bool:
    if path.is_dir():
        return True
    with reading(path, "media"), open_media(path) as container:
        return bool(_moving_pictures(container))


def _pixels(stream: av.VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height


def picture_stream(container: av.container.InputContainer, path: Path) -> av.VideoStream:
    streams = _moving_pictures(container)
    if not streams:
        raise DancebeatError(f"{path} has no picture. Give a video.")
    if streams[0].codec_context is None:
        raise DancebeatError(f"The picture of {path} is in a codec that cannot be read. Export it as H.264.")
    if _pixels(streams[0]) > MAX_PIXELS:
        raise DancebeatError(f"{path} is larger than 8K. Scale it down.")
    return streams[0]


def _rate(stream: av.VideoStream) -> Fraction:
    """The mean rate. Where frames carry no times, FFmpeg makes that up, and its guess is better."""
    kind = stream.container.format
    untimed = kind.name in _DECODE_TIMES_ONLY or kind.flags & av.format.Flags.no_timestamps.value
    rate = (not untimed and stream.average_rate) or stream.guessed_rate or 30
    return Fraction(min(float(rate), 240)).limit_denominator(1001)


def frame_rate(path: Path) -> Fraction:
    with reading(path, "a video"), open_media(path) as container:
        return _rate(picture_stream(container, path))


def pixel_shape(path: Path) -> Fraction:
    """Width over height, as stored."""
    with reading(path, "a video"), open_media(path) as container:
        return Fraction(float(picture_stream(container, path).sample_aspect_ratio or 1)).limit_denominator()


def duration_of(path: Path) -> float | None:
    with reading(path, "a video"), open_media(path) as container:
        return container.duration and container.duration / av.time_base


def video_frames(path: Path, rough: bool = False) -> Iterator[VideoFrame]:
    """A file that is cut off gives what it has, with a warning. `rough` frames are only for tracking."""
    with reading(path, "a video"), open_media(path) as container:
        stream = picture_stream(container, path)
        if _pixels(stream) > 1280 * 720:  # on smaller pictures, threads cost more than they save
            stream.codec_context.thread_type = "AUTO"
        else:
            stream.codec_context.thread_count = 1
        if rough and _pixels(stream) >= ROUGH_PIXELS:
            stream.codec_context.options = {"skip_loop_filter": "all"}
        gap, time, damaged = 1 / float(_rate(stream)), None, False
        converter = VideoReformatter()  # setting one up costs more than using it
        for packet in container.demux(stream):
            try:
                decoded = packet.decode()
            except av.InvalidDataError:
                decoded, damaged = [], True
            for frame in decoded:
                stamped = _timestamp(frame, stream, gap)
                time = stamped if stamped is not None else 0.0 if time is None else time + gap
                yield VideoFrame(time, frame, converter)
        if time is None:
            raise DancebeatError(
                f"{path} has no frame that can be decoded. It may be cut off; copy it again."
            )
        end = time + float(frame.duration * stream.time_base)
        if damaged or _ends_early(stream, end):
            log.warning(f"{path} is damaged or cut off; its last good frame is at {time:.1f} s.")
        elif end - time > 3 * gap:  # a screen recording or a GIF may rest on its last picture
            yield VideoFrame(end - gap, frame, converter)


def _timestamp(frame: av.VideoFrame, stream: av.VideoStream, gap: float) -> float | None:
    if stream.container.format.name not in _DECODE_TIMES_ONLY:
        return frame.time
    # These store no presentation times, and those that FFmpeg makes up for B-frames are out of order.
    delay = stream.codec_context.reorder_depth * gap
    return None if frame.dts is None else float(frame.dts * stream.time_base) - delay


def check_whole(path: Path) -> None:
    """Refuse a file that is cut off. This decodes nothing, so it is quick."""
    if path.is_dir():
        return
    with reading(path, "a video"), open_media(path) as container:
        stream = picture_stream(container, path)
        whole = (p for p in container.demux(stream) if p.pts is not None and not p.is_corrupt)
        last = max((float((p.pts + (p.duration or 0)) * p.time_base) for p in whole), default=0.0)
        if _ends_early(stream, last):
            raise DancebeatError(f"{path} is cut off at {last:.1f} s. Copy it again.")


def _ends_early(stream: av.VideoStream, end: float) -> bool:
    return end + 0.5 + 2 / _rate(stream) < _promised_end(stream)


def _promised_end(stream: av.VideoStream) -> float:
    if stream.duration:
        return float(((stream.start_time or 0) + stream.duration) * stream.time_base)
    hours, minutes, seconds = stream.metadata.get("DURATION", "0:0:0").split(":")  # Matroska
    return 3600 * float(hours) + 60 * float(minutes) + float(seconds)


def start_of(path: Path, kind: str = "video") -> float:
    """When the "video" or the "audio" begins, on the container's timeline."""
    with reading(path, "media"), open_media(path) as container:
        streams = sound_tracks(container) if kind == "audio" else container.streams.video
        return float((streams[0].start_time or 0) * streams[0].time_base) if streams else 0.0
