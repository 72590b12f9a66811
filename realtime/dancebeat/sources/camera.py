"""A camera or a network stream, through OpenCV. Only the newest frame is kept."""

import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2

from dancebeat.core.addresses import is_address, public
from dancebeat.core.frames import Frame
from dancebeat.errors import DancebeatError
from dancebeat.sources.devices import BACKEND, ChosenDevice

STALL_S, OPEN_S, RETRY_S = 2.0, 6.0, 0.5
MAX_STUCK_THREADS = 8
DARK, SLOW_FPS, WARN_AFTER_S = 25, 14, 3.0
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


def _open(settings: CameraSettings, source: int | str | None) -> cv2.VideoCapture:
    if "://" in settings.camera:
        timeouts = [
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
            int(OPEN_S * 900),
            cv2.CAP_PROP_READ_TIMEOUT_MSEC,
            int(STALL_S * 1000),
        ]
        return cv2.VideoCapture(source, cv2.CAP_FFMPEG, [*timeouts, cv2.CAP_PROP_N_THREADS, 1])
    capture = cv2.VideoCapture() if source is None else cv2.VideoCapture(source, BACKEND)
    if settings.rate:
        capture.set(cv2.CAP_PROP_FPS, settings.rate)
    if settings.size:
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.size[1])
    if settings.mjpg:  # last: on Windows, a new size or rate drops the format
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter_fourcc(*"MJPG"))
    if settings.exposure is not None:
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, 1 if BACKEND == cv2.CAP_V4L2 else 0)  # each one's "manual"
        if not capture.set(cv2.CAP_PROP_EXPOSURE, settings.exposure) and capture.isOpened():
            log.warning("This camera does not take --exposure.")
    return capture


class Camera:
    """Frames are stamped with perf_counter as they arrive."""

    def __init__(self, settings: CameraSettings) -> None:
        if Path(settings.camera[:255]).is_file():
            raise DancebeatError(f"{settings.camera} is a file. Play it with --replay.")
        self.settings = settings
        self.arrived = threading.Condition()
        self.newest: Frame | None = None
        self.readers: list[threading.Thread] = []
        self.lost = False
        self.fps, self.counted, self.count_start = math.nan, 0, math.inf
        self.warned: set[str] = set()
        self.device = None if "://" in settings.camera else ChosenDevice(settings.camera)
        # Opened here: macOS asks for permission only on the main thread.
        capture = _open(settings, self.device.first if self.device else settings.camera)
        self._start_reader(lambda: capture)
        while not self.newest and self.readers[-1].is_alive() and time.perf_counter() < self.deadline:
            time.sleep(0.01)
        if not self.newest:
            self.close()
            advice = (
                "Check the address, which starts with rtsp:// or http://."
                if is_address(settings.camera)
                else "`dancebeat doctor` lists the cameras."
            )
            raise DancebeatError(
                f"No picture from camera {settings.label}. Is it on, allowed and free? {advice}"
            )

    def _start_reader(self, connect: Callable[[], cv2.VideoCapture]) -> None:
        self.started = time.perf_counter()
        self.deadline = self.started + OPEN_S
        self.current: threading.Thread | None = threading.Thread(
            target=self._read, args=(connect,), daemon=True
        )
        self.readers.append(self.current)
        self.current.start()

    def _read(self, connect: Callable[[], cv2.VideoCapture]) -> None:
        try:
            capture = connect()
            while True:
                ok, image = capture.read()
                now = time.perf_counter()
                if not ok or self.current is not threading.current_thread():
                    break
                with self.arrived:
                    self.newest, self.deadline = Frame(now, image), now + STALL_S
                    self.arrived.notify()
                self._check_picture(Frame(now, image))
            capture.release()
        except (cv2.error, OSError):
            pass  # `next_frame` starts another reader

    def next_frame(self, timeout: float) -> Frame | None:
        with self.arrived:
            self.arrived.wait_for(lambda: self.newest, timeout)
            frame, self.newest = self.newest, None
        now = time.perf_counter()
        if frame and self.lost:
            self.lost = False
            log.warning("The camera is back.")
        elif not frame and self.current and (now > self.deadline or not self.current.is_alive()):
            if not self.lost:
                log.warning("The camera stopped; trying to reopen it.")
            self.lost, self.count_start = True, math.inf
            # A read that hangs in the driver cannot be cancelled, so its thread is left behind.
            self.readers = [reader for reader in self.readers if reader.is_alive()]
            if now - self.started > RETRY_S and len(self.readers) < MAX_STUCK_THREADS:
                source = self.device.find_again() if self.device else self.settings.camera
                self._start_reader(partial(_open, self.settings, source))
        return frame

    def _check_picture(self, frame: Frame) -> None:
        self.counted += 1
        if self.count_start + WARN_AFTER_S > frame.time >= self.count_start:
            return
        if frame.time > self.count_start:
            self.fps = self.counted / (frame.time - self.count_start)
            if self.fps < SLOW_FPS:
                self._warn(
                    "slow", f"The camera is slow, {self.fps:.0f} fps. Add light, or try --mjpg or --exposure."
                )
            if frame.image[::8, ::8].mean() < DARK:
                self._warn("dark", "The picture is very dark. Add light, or raise --exposure.")
        self.counted, self.count_start = 0, frame.time

    def _warn(self, kind: str, message: str) -> None:
        if kind not in self.warned:
            self.warned.add(kind)
            log.warning(message)

    def close(self) -> None:
        self.current = None
        if self.readers:
            self.readers[-1].join(STALL_S + 0.5)
