"""Cameras that come and go, behind a stand-in for OpenCV's list of devices."""

import time
from contextlib import closing
from types import SimpleNamespace

import cv2
import cv2_enumerate_cameras
import numpy as np
import pytest

from dancebeat.sources.camera import Camera, CameraSettings
from harness import until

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
        plugged.remove(STAGE)
        frames = [camera.next_frame(0.1) for _ in range(20)]
        plugged.append(("C920", "usb-3", 101))  # in another socket
        until(lambda: frames.append(camera.next_frame(0.1)) or frames[-1])
    assert {frame.image.max() for frame in frames if frame} == {100, 101}
