"""OpenPose 1.7, in a process of its own: its bindings hold the GIL, and it can crash."""

import importlib
import logging
import sys
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from dancebeat.core.skeleton import to_coco
from dancebeat.errors import DancebeatError, one_line
from dancebeat.system.child import Child
from dancebeat.system.signals import leave_stopping_to_parent
from dancebeat.vision.choosing import Chooser

START_TIMEOUT_S, FRAME_TIMEOUT_S = 120, 30
FRAMES_BETWEEN_RESTARTS = 30
log = logging.getLogger(__name__)


def _serve(pipe: Connection, parameters: dict[str, object]) -> None:
    leave_stopping_to_parent()
    try:
        op = importlib.import_module("pyopenpose" if sys.platform == "win32" else "openpose.pyopenpose")
        wrapper = op.WrapperPython()
        wrapper.configure(parameters)
        wrapper.start()
    except Exception as error:
        pipe.send(one_line(error))
        return
    try:
        pipe.send("")
        while True:
            datum = op.Datum()
            datum.cvInputData = image = np.ascontiguousarray(pipe.recv())  # the Datum only borrows the pixels
            wrapper.emplaceAndPop(op.VectorDatum([datum]))
            pipe.send([] if datum.poseKeypoints is None else list(np.array(datum.poseKeypoints)))
            del image
    except (EOFError, OSError):
        wrapper.stop()


class OpenPose:
    def __init__(self, models: Path | None, pose: str) -> None:
        self.name = f"OpenPose {pose}"
        self.parameters = {"model_folder": str(models or "models"), "model_pose": pose, "render_pose": 0}
        self.chooser, self.closed = Chooser(), False
        self.choose = self.chooser.choose
        self._start()
        try:
            problem = self._receive(START_TIMEOUT_S)
        except (EOFError, OSError):
            problem = "its process ended"
        if problem:
            self.close()
            raise DancebeatError(
                f"OpenPose did not start ({problem}). Put its build/python on PYTHONPATH and give "
                "--openpose-models, or use --vision movenet."
            )
        self.ready = True

    def _start(self) -> None:
        self.child, self.ready, self.waited = Child(_serve, self.parameters), False, 0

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
        except (EOFError, OSError):
            self.ready = False
            if self.waited > FRAMES_BETWEEN_RESTARTS and not self.closed:
                log.warning("OpenPose stopped; starting it again.")
                self.child.close(wait_s=0.5)
                self._start()
        return self.chooser.pick(people)

    def close(self) -> None:
        self.closed = True
        self.child.close(wait_s=0.5)
