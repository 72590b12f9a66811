"""Tell cameras apart. An index is only a place in a list, which shifts when a camera is unplugged."""

import sys
from pathlib import Path
from typing import NamedTuple

import cv2

BACKEND = {"linux": cv2.CAP_V4L2, "darwin": cv2.CAP_AVFOUNDATION, "win32": cv2.CAP_DSHOW}.get(
    sys.platform, cv2.CAP_ANY
)


class Device(NamedTuple):
    name: str
    vendor: int | None
    product: int | None
    path: str | None


def list_cameras() -> dict[int, Device]:
    from cv2_enumerate_cameras import enumerate_cameras

    return {c.index: Device(c.name, c.vid, c.pid, c.path) for c in enumerate_cameras(BACKEND)}


def lasting_name(index: int, cameras: dict[int, Device]) -> str:
    """What to give --camera: its name, which outlasts a new order of the list, unless another has it too."""
    name = cameras[index].name
    return name if sum(name.lower() in other.name.lower() for other in cameras.values()) == 1 else str(index)


class ChosenDevice:
    """The camera that an index, a device path or part of a name meant at the start."""

    def __init__(self, wanted: str) -> None:
        self.at_start = list_cameras()
        self.first: int | str | None
        if wanted.isdecimal():
            self.first = min(int(wanted), 99)
        elif wanted.startswith("/dev/"):
            path = str(Path(wanted).resolve())
            self.first = next((i for i, device in self.at_start.items() if device.path == path), wanted)
        else:
            named = (i for i, device in self.at_start.items() if wanted.lower() in device.name.lower())
            self.first = next(named, None)

    @property
    def exists(self) -> bool:
        return self.first in self.at_start

    @property
    def name(self) -> str | None:
        return next((lasting_name(i, self.at_start) for i in self.at_start if i == self.first), None)

    def find_again(self) -> int | str | None:
        """Where that camera is now, or None while it is unplugged."""
        now = list_cameras()
        if not isinstance(self.first, int) or self.first not in self.at_start:
            return self.first if now == self.at_start else None
        ours = self.at_start[self.first]
        others = [device for index, device in self.at_start.items() if index != self.first]
        # In another socket it has another path, so the same model will do, unless that is a known twin.
        alike = [i for i, device in now.items() if device[:3] == ours[:3] and device not in others]
        return min(alike, key=lambda index: now[index] != ours, default=None)
