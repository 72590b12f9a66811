"""A stand-in for OpenPose 1.7's bindings that refuses what they refuse.

It reports a bouncing dancer and a smaller, still bystander, in changing order, and nobody in a black picture.
"""

import os
from pathlib import Path

import numpy as np

from synthetic import simple_move

KEYS = {"model_folder", "model_pose", "net_resolution", "number_people_max", "render_pose"}
COCO_18 = [0, None, 6, 8, 10, 5, 7, 9, 12, 14, 16, 11, 13, 15, 2, 1, 4, 3]
LAYOUTS = {"COCO": COCO_18, "BODY_25": [*COCO_18[:8], None, *COCO_18[8:], *[None] * 6]}


class Datum:
    __slots__ = ("cvInputData", "poseKeypoints")


class VectorDatum:
    def __init__(self, data):
        self.data = list(data)


class WrapperPython:
    started, frames = False, 0

    def configure(self, parameters):
        if not parameters.keys() <= KEYS:
            raise RuntimeError("unknown command line flag")
        self.has_model = any(Path(parameters["model_folder"]).glob("pose/*/*.caffemodel"))
        self.layout = LAYOUTS[parameters["model_pose"]]

    def start(self):
        os.write(1, b"Starting OpenPose Python Wrapper...\n")
        self.started = True

    def stop(self):
        self.started = False

    def emplaceAndPop(self, vector):
        if not self.started or not isinstance(vector, VectorDatum):
            raise TypeError("incompatible function arguments")
        if not self.has_model:  # it is loaded on a worker thread, long after `start` has returned
            return False
        (datum,) = vector.data
        image = datum.cvInputData
        if image.dtype != np.uint8 or image.shape[2] != 3 or not image.flags.c_contiguous:
            raise TypeError("not a C-contiguous BGR image")
        self.frames += 1
        if Path("crash").exists():
            Path("crash").unlink()
            os._exit(139)
        dancer = simple_move(np.array([self.frames / 15]), seed=self.frames)[0]
        bystander = simple_move(np.zeros(1))[0] * [0.6, 0.6, 1] - [100, 0, 0]
        people = [[np.zeros(3) if j is None else p[j] for j in self.layout] for p in (dancer, bystander)]
        datum.poseKeypoints = np.float32(people[:: (-1) ** self.frames]) if image.any() else None
        return True
