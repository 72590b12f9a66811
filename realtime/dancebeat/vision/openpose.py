"""OpenPose 1.7, in a process of its own: its bindings hold the GIL, and it can crash."""

import importlib
import logging
import os
import sys
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from dancebeat.core.skeleton import to_coco
from dancebeat.errors import DancebeatError, one_line
from dancebeat.system.child import Child
from dancebeat.system.signals import leave_stopping_to_parent
from dancebeat.vision.choosing import Chooser

START_TIMEOUT_S, FRAME_TIMEOUT_S = 120, 30
FRAMES_BETWEEN_RESTARTS = 30
log = logging.getLogger(__name__)


def find_openpose(models: Path | None) -> list[Path]:
    """The folders that may hold the module: on PYTHONPATH, or in the build beside the models."""
    builds = [Path(entry, "..") for entry in sys.path] + (
        [models.absolute().parent / "build"] if models else []
    )
    inside = "python/openpose/Release" if sys.platform == "win32" else "python"
    return [
        folder.resolve()
        for build in builds
        if (build / "python/openpose").is_dir() and (folder := build / inside).is_dir()
    ]


def import_openpose(models: Path | None) -> ModuleType:
    sys.path += map(str, find_openpose(models))
    if sys.platform != "win32":
        return importlib.import_module("openpose.pyopenpose")
    for entry in sys.path:  # Python does not look for DLLs on PATH
        for name in ("x64/Release", "bin"):
            if (folder := Path(entry, "../../..", name).resolve()).is_dir():
                os.add_dll_directory(str(folder))
    return importlib.import_module("pyopenpose")


def _look(op: ModuleType, wrapper: Any, image: np.ndarray) -> list[np.ndarray]:
    datum = op.Datum()
    datum.cvInputData = image = np.ascontiguousarray(image)  # the Datum only borrows the pixels
    if not wrapper.emplaceAndPop(op.VectorDatum([datum])):  # the only sign of a missing model
        raise RuntimeError("it could not load its model, which its models/getModels script downloads")
    return [] if datum.poseKeypoints is None else list(np.array(datum.poseKeypoints))


def _serve(pipe: Connection, models: Path | None, pose: str) -> None:
    os.dup2(2, 1)  # it prints a banner, and our standard output is for beats
    leave_stopping_to_parent()
    try:
        op = import_openpose(models)
        wrapper = op.WrapperPython()
        wrapper.configure({"model_folder": str(models or "models"), "model_pose": pose, "render_pose": 0})
        wrapper.start()
        _look(op, wrapper, np.zeros((240, 320, 3), np.uint8))
    except Exception as error:
        pipe.send(one_line(error))
        return
    try:
        pipe.send("")
        while True:
            pipe.send(_look(op, wrapper, pipe.recv()))
    except EOFError, OSError, RuntimeError:
        wrapper.stop()


class OpenPose:
    def __init__(self, models: Path | None, pose: str) -> None:
        self.name = f"OpenPose {pose}"
        self.arguments = models, pose
        self.chooser, self.closed = Chooser(), False
        self.choose = self.chooser.choose
        self._start()
        try:
            problem = self._receive(START_TIMEOUT_S)
        except EOFError, OSError:
            problem = "its process ended"
        if problem:
            self.close()
            raise DancebeatError(
                f"OpenPose did not start ({problem}). Give the models folder beside its build with "
                "--openpose-models, or use --vision movenet."
            )
        self.ready = True

    @property
    def problem(self) -> str:
        return "" if self.ready else "OpenPose stopped; starting it again."

    def _start(self) -> None:
        self.child, self.ready, self.waited = Child(_serve, *self.arguments), False, 0

    def _receive(self, timeout: float) -> list[np.ndarray] | str:
        if not self.child.pipe.poll(timeout):
            raise TimeoutError
        return self.child.pipe.recv()

    def see(self, image: np.ndarray) -> np.ndarray:
        """While OpenPose restarts, nobody is seen."""
        people = []
        self.waited += 1
        try:
            if not self.ready and self.child.pipe.poll():
                self.ready = not self.child.pipe.recv()
            if self.ready:
                self.child.pipe.send(image)
                people = [to_coco(np.asarray(person)) for person in self._receive(FRAME_TIMEOUT_S)]
        except EOFError, OSError:
            self.ready = False
            if self.waited > FRAMES_BETWEEN_RESTARTS and not self.closed:
                log.warning(self.problem)
                self.child.close(wait_s=0.5)
                self._start()
        return self.chooser.pick(people)

    def close(self) -> None:
        self.closed = True
        self.child.close(wait_s=0.5)
