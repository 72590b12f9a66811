"""A camera that is read on a thread of its own, and reopened whenever it stops."""

import logging
import math
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from dancebeat.core.addresses import is_address
from dancebeat.core.frames import Frame
from dancebeat.errors import DancebeatError
from dancebeat.sources import devices
from dancebeat.sources.capture import STALL_S, STREAM_OPEN_S, CameraSettings, open_capture
from dancebeat.sources.pacing import Pacer

DEVICE_OPEN_S, PERMISSION_S, RETRY_S = 15.0, 60.0, 0.5
MAX_STUCK_THREADS = 8
DARK, SLOW_FPS, CHECK_S = 25, 14, 3.0
BUSY_GAP_S, BUSY_FRAMES = 0.7, 3  # DirectShow gives a black frame about once a second for a busy camera
STOPPED, BUSY = (
    "The camera stopped; trying to reopen it.",
    "The camera is busy. Close the program that uses it.",
)
WAITING, ASKING = "Waiting for the camera.", "Waiting for the camera. If macOS asks, allow its use."
log = logging.getLogger(__name__)


class Camera:
    """Frames are timed with perf_counter. `problem` says what is wrong now, if anything."""

    def __init__(self, settings: CameraSettings) -> None:
        if Path(settings.camera[:255]).is_file():
            raise DancebeatError(f"{settings.camera} is a file. Play it with --replay.")
        self.settings, self.arrived, self.pacer = settings, threading.Condition(), Pacer()
        self.readers: list[threading.Thread] = []
        self.checked, self.black_frames = math.inf, 0
        self.problem = WAITING
        if not (device := settings.device):
            self._start_reader(partial(open_capture, settings, settings.camera))
            return
        capture = open_capture(settings, device.first)  # here, as macOS asks only on the main thread
        if devices.BACKEND == cv2.CAP_AVFOUNDATION and device.exists and not capture.isOpened():
            self._report(ASKING)
        self._start_reader(lambda: capture)

    def wait_for_picture(self) -> None:
        give_up = time.perf_counter() + PERMISSION_S
        while self.problem == ASKING and time.perf_counter() < give_up:
            self._reopen_if_stopped()
            time.sleep(0.01)
        while self.problem == WAITING and self.readers[-1].is_alive() and time.perf_counter() < self.deadline:
            time.sleep(0.01)
        if self.pacer.arrivals:
            return
        self.close()
        advice = "`dancebeat doctor` lists the cameras."
        if self.problem == ASKING:
            advice = "Allow your terminal to use it, in System Settings under Privacy & Security."
        elif is_address(self.settings.camera):
            advice = "Check the address, which starts with rtsp:// or http://."
        question = BUSY if self.problem == BUSY else "Is it on, allowed and free?"
        raise DancebeatError(f"No picture from camera {self.settings.label}. {question} {advice}")

    def _start_reader(self, connect: Callable[[], cv2.VideoCapture]) -> None:
        self.started = time.perf_counter()
        self.deadline = self.started + (STREAM_OPEN_S if self.settings.is_stream else DEVICE_OPEN_S)
        self.current: threading.Thread | None = threading.Thread(
            target=self._read, args=(connect,), daemon=True
        )
        self.readers = [*self.readers, self.current]
        self.current.start()

    def _read(self, connect: Callable[[], cv2.VideoCapture]) -> None:
        try:
            capture, now = connect(), time.perf_counter()
            while self.current is threading.current_thread() and now < self.deadline:
                (ok, image), asked, now = capture.read(), now, time.perf_counter()
                if not ok and now - asked < BUSY_GAP_S:
                    break  # a slow refusal is macOS giving up on a camera that is still waking
                if ok and self.current is threading.current_thread():
                    self._take_in(image, now, now - asked)
            capture.release()
        except cv2.error, OSError:
            pass  # `next_frame` starts another reader

    def _take_in(self, image: np.ndarray, now: float, waited: float) -> None:
        is_directshow = devices.BACKEND == cv2.CAP_DSHOW and not self.settings.is_stream
        if is_directshow and waited > BUSY_GAP_S and not image.any():
            self.black_frames += 1
            if self.black_frames >= BUSY_FRAMES:
                self._report(BUSY)
            return
        with self.arrived:
            self.pacer.add(now, image)
            self.deadline, self.black_frames = now + STALL_S, 0
            self.arrived.notify()
        if self.problem in (STOPPED, BUSY):
            log.warning("The camera is back.")
        if self.problem in (STOPPED, BUSY, WAITING, ASKING):
            self.problem, self.checked = "", now
        elif now - self.checked > CHECK_S:
            self.checked = now
            self._report(self._complaint(image))

    def _complaint(self, image: np.ndarray) -> str:
        dark, slow = image[::8, ::8].mean() < DARK, 1 / self.pacer.period < SLOW_FPS
        complaints = ["The picture is very dark. Add light, or raise --exposure."] * bool(dark)
        complaints += [
            f"The camera is slow, under {SLOW_FPS} fps. Add light, or try --mjpg or --exposure."
        ] * slow
        return " ".join(complaints)

    def _report(self, problem: str) -> None:
        if problem and problem != self.problem:
            log.warning(problem)
        self.problem = problem

    def next_frame(self, timeout: float) -> Frame | None:
        end = time.perf_counter() + timeout
        with self.arrived:
            while not (frame := self.pacer.take(now := time.perf_counter())) and now < end:
                self.arrived.wait(min(end, self.pacer.burst_ends) - now)
        if not frame:
            self._reopen_if_stopped()
        return frame

    def _reopen_if_stopped(self) -> None:
        now = time.perf_counter()
        if not self.current or (now < self.deadline and self.current.is_alive()):
            return
        if self.problem not in (BUSY, ASKING):
            self._report(STOPPED)
        # A read that hangs in the driver cannot be cancelled, so its thread is left behind.
        self.readers = [reader for reader in self.readers if reader.is_alive() or reader is self.current]
        if now - self.started > RETRY_S and len(self.readers) < MAX_STUCK_THREADS:
            source = device.find_again() if (device := self.settings.device) else self.settings.camera
            self._start_reader(partial(open_capture, self.settings, source))

    def close(self) -> None:
        self.current = None
        self.readers[-1].join(STALL_S + 0.5)
