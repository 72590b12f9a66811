"""Open a camera or a network stream with OpenCV, in the way that each system needs."""

import logging
from dataclasses import dataclass
from functools import cached_property

import cv2

from dancebeat.core.addresses import is_address, public
from dancebeat.sources import devices

STALL_S, STREAM_OPEN_S = 2.0, 6.0
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CameraSettings:
    camera: str  # an index, part of a name, a device path or a URL
    size: tuple[int, int] | None = None
    rate: float | None = None
    mjpg: bool = False
    exposure: float | None = None

    @property
    def label(self) -> str:
        return public(self.camera) if is_address(self.camera) else self.camera

    @property
    def is_stream(self) -> bool:
        return "://" in self.camera

    @cached_property
    def device(self) -> devices.ChosenDevice | None:
        return None if self.is_stream else devices.ChosenDevice(self.camera)


def open_capture(settings: CameraSettings, source: int | str | None) -> cv2.VideoCapture:
    if settings.is_stream:
        timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, int(STREAM_OPEN_S * 900)]
        timeouts += [cv2.CAP_PROP_READ_TIMEOUT_MSEC, int(STALL_S * 1000)]
        return cv2.VideoCapture(source, cv2.CAP_FFMPEG, [*timeouts, cv2.CAP_PROP_N_THREADS, 1])
    capture = cv2.VideoCapture() if source is None else cv2.VideoCapture(source, devices.BACKEND)
    rate = [(cv2.CAP_PROP_FPS, settings.rate)] if settings.rate else []
    size = list(zip((cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT), settings.size or ()))
    mjpg = [(cv2.CAP_PROP_FOURCC, cv2.VideoWriter_fourcc(*"MJPG"))] * settings.mjpg
    # V4L2 keeps the rate that the last format was granted. DirectShow drops the format at a new size or rate.
    is_v4l2 = devices.BACKEND == cv2.CAP_V4L2
    for name, value in [*mjpg, *size, *rate] if is_v4l2 else [*rate, *size, *mjpg]:
        capture.set(name, value)
    if settings.exposure is not None:
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, int(is_v4l2))  # each one's "manual"
        if not capture.set(cv2.CAP_PROP_EXPOSURE, settings.exposure) and capture.isOpened():
            log.warning("This camera does not take --exposure.")
    return capture
