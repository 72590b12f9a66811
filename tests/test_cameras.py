"""Cameras that come and go, behind a stand-in for OpenCV's list of devices."""

import socket
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import cv2
import cv2_enumerate_cameras
import numpy as np
import pytest

from dancebeat import DancebeatError, Options, Tracker
from dancebeat.live.latency import camera_latency_ms, remember_latency
from dancebeat.sources import devices
from dancebeat.sources.camera import Camera
from dancebeat.sources.capture import CameraSettings
from dancebeat.sources.pacing import Pacer
from harness import dance_pictures, errors_of, live, refusal, until
from synthetic import MjpegCamera, jpeg

STAGE, TWIN, LAPTOP = ("C920", "usb-1", 100), ("C920", "usb-2", 150), ("Built-in", "internal", 200)


@pytest.fixture
def plugged(monkeypatch):
    """Each camera is a name, a path and its picture's brightness. An index is a place in this list."""
    cameras = []

    class Capture:
        def __init__(self, index=99, *_):
            self.camera = cameras[index] if index < len(cameras) else None

        def read(self):
            time.sleep(0.01)
            return (
                (True, np.full((9, 9, 3), self.camera[2], np.uint8))
                if self.camera in cameras
                else (False, None)
            )

        def isOpened(self):
            return bool(self.camera)

        def release(self):
            self.camera = None

    def listing(_):
        return [SimpleNamespace(index=i, name=c[0], path=c[1], vid=1, pid=2) for i, c in enumerate(cameras)]

    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    monkeypatch.setattr(cv2_enumerate_cameras, "enumerate_cameras", listing)
    return cameras


@pytest.mark.parametrize(("wanted", "other"), [("0", LAPTOP), ("0", TWIN), ("c920", TWIN)])
def test_only_the_same_camera_is_reopened(plugged, wanted, other):
    plugged += [STAGE, other]
    with closing(Camera(CameraSettings(wanted))) as camera:
        camera.wait_for_picture()
        plugged.remove(STAGE)
        frames = [camera.next_frame(0.1) for _ in range(20)]
        plugged.append(("C920", "usb-3", 101))  # in another socket
        until(lambda: frames.append(camera.next_frame(0.1)) or frames[-1])
    assert {frame.image.max() for frame in frames if frame} == {100, 101}


def test_a_measured_latency_stays_with_its_camera(plugged):
    plugged += [STAGE, LAPTOP]
    remember_latency(CameraSettings("0"), 230)
    plugged.reverse()
    assert [camera_latency_ms(CameraSettings(c)) for c in ("1", "c9", "C920", "0")] == [230, 230, 230, 100]


def test_twin_cameras_have_a_latency_each(plugged):
    plugged += [STAGE, TWIN]
    remember_latency(CameraSettings("0"), 230)
    remember_latency(CameraSettings("1"), 60)
    assert [camera_latency_ms(CameraSettings(index)) for index in "01"] == [230, 60]


def test_macos_is_given_time_to_ask_for_permission_and_to_wake_the_camera(plugged, monkeypatch):
    plugged.append(STAGE)
    opens, reads = iter([False] * 3), iter([False] * 2)

    class Mac(cv2.VideoCapture):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.camera = next(opens, self.camera)

        def read(self):
            if self.camera and not next(reads, True):
                time.sleep(1)
                return False, None
            return super().read()

    monkeypatch.setattr(cv2, "VideoCapture", Mac)
    monkeypatch.setattr(devices, "BACKEND", cv2.CAP_AVFOUNDATION)
    with closing(Camera(CameraSettings("0"))) as camera:
        assert "allow" in camera.problem
        camera.wait_for_picture()
        assert until(lambda: camera.next_frame(0.1)).image.max() == 100


def test_the_black_frames_of_directshow_mean_a_busy_camera(plugged, monkeypatch):
    plugged.append(STAGE)
    monkeypatch.setattr(
        cv2.VideoCapture, "read", lambda _: time.sleep(1) or (True, np.zeros((9, 9, 3), np.uint8))
    )
    monkeypatch.setattr(devices, "BACKEND", cv2.CAP_DSHOW)
    with pytest.raises(DancebeatError, match="busy"):
        Camera(CameraSettings("0")).wait_for_picture()


@pytest.mark.parametrize(
    ("backend", "last"), [(cv2.CAP_V4L2, cv2.CAP_PROP_FPS), (cv2.CAP_DSHOW, cv2.CAP_PROP_FOURCC)]
)
def test_what_each_system_would_drop_is_set_last(plugged, monkeypatch, backend, last):
    plugged.append(STAGE)
    order = []
    monkeypatch.setattr(cv2.VideoCapture, "set", lambda _, name, value: order.append(name), raising=False)
    monkeypatch.setattr(devices, "BACKEND", backend)
    Camera(CameraSettings("0", (1280, 720), 30, mjpg=True)).close()
    assert len(order) == 4 and order[-1] == last


@pytest.mark.parametrize("burst", [1, 2, 6, 15])
def test_frames_that_come_in_bursts_get_their_true_times(burst):
    pacer, tracker, late, timelines = Pacer(), Tracker(Options(vision="motion")), [], []
    pictures = list(dance_pictures(120, 15))
    for first in range(0, len(pictures), burst):
        sent = (first + burst - 1) / 30
        for place, picture in enumerate(pictures[first : first + burst]):
            pacer.add(sent + place * 0.002, picture)
        for place, frame in enumerate(iter(lambda sent=sent: pacer.take(sent + burst * 0.002 + 0.025), None)):
            late.append(frame.time - (first + place) / 30)
            timelines.append(tracker.push_frame(frame.image, frame.time))
    assert len(late) >= len(pictures) - burst and np.abs(late[2 * burst :]).max() < 0.005
    assert all(line.locked for line in timelines[150:])
    assert np.abs(errors_of([line.next_beat(line.time) for line in timelines[240:]], 120)).max() < 0.07


def test_a_stream_in_half_second_bursts_is_followed():
    with (
        closing(MjpegCamera([jpeg(picture) for picture in dance_pictures(120, 2)], burst=15)) as camera,
        live("--camera", camera.url) as show,
    ):
        show.more_beats(6)
        assert show.reaches(120)


def test_rtsp_stays_on_tcp(listener):
    server, asked = socket.create_server(("127.0.0.1", 0)), []
    sdp = "v=0\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 26\r\na=control:track\r\n"

    def answer():
        with server.accept()[0] as connection:
            for number in (1, 2):
                body = sdp * connection.recv(4096).startswith(b"DESCRIBE")
                connection.sendall(
                    f"RTSP/1.0 200 OK\r\nCSeq: {number}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
                )
            asked.append(connection.recv(4096))

    threading.Thread(target=answer, daemon=True).start()
    with server:
        address = f"rtsp://127.0.0.1:{server.getsockname()[1]}/"
        refusal("--camera", address, "--osc", listener.address, program="dancebeat-live")
    assert asked[0].startswith(b"SETUP") and b"RTP/AVP/TCP" in asked[0]
