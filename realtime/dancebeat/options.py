"""How to see and track. The command line and the Python API share these."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

from dancebeat.core.actions import checked_values
from dancebeat.errors import DancebeatError

Region = tuple[float, float, float, float]  # left, top, width, height, as shares of the picture
WHOLE: Region = (0.0, 0.0, 1.0, 1.0)
SETS = ("free", "research")  # of shipped models
CHOICES = {
    "vision": ("auto", "openpose", "movenet", "motion"),
    "openpose_pose": ("BODY_25", "COCO"),
    "device": ("auto", "cpu", "cuda"),
}
LIMITS = {"fps": (1, 1000), "min_confidence": (0, 1), "latency": (0, 2000), "offset": (-5000, 5000)}
LIMITS |= {"coast": (0, 1000), "beats_per_bar": (1, 16), "lead": (0, 1), "count_in": (2, 16)}


class Unchosen:
    """Marks a default, which a recording's setting replaces. The same number, given, is a choice."""


class _Number(Unchosen, float):
    pass


class _Range(Unchosen, tuple[float, float]):
    pass


@dataclass(frozen=True)
class Options:
    vision: str = "auto"
    pose_model: Path | None = None
    openpose_models: Path | None = None
    openpose_pose: str = "BODY_25"
    device: str = "auto"
    region: Region = WHOLE
    fps: float = 30.0  # of JSON keypoints and numbered pictures, which have no times
    model: tuple[Path | str, ...] = ()
    min_confidence: float = _Number(0.72)
    latency: float = _Number(0)  # milliseconds
    offset: float = _Number(0)  # milliseconds
    bpm: tuple[float, float] = _Range((60.0, 180.0))
    coast: float = _Number(3)  # bars
    beats_per_bar: float = _Number(4)
    lead: float = _Number(False)
    count_in: float = _Number(4)  # moves

    @property
    def latency_s(self) -> float:
        return self.latency / 1000

    @property
    def offset_s(self) -> float:
        return self.offset / 1000

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise DancebeatError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
        for name, (low, high) in LIMITS.items():
            if not (isinstance(value := getattr(self, name), Real) and low <= float(value) <= high):
                raise DancebeatError(f"{name} must be from {low} to {high}, not {value!r}.")
        for name, action in (("bpm", "range"), ("region", "region")):
            values = checked_values(action, _several(value := getattr(self, name)))
            object.__setattr__(self, name, value if isinstance(value, Unchosen) else values)
        object.__setattr__(self, "model", _several(self.model))
        for model in self.model:
            _path("model", model)
        for name in ("pose_model", "openpose_models"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, _path(name, value))


def _several(value: Any) -> tuple:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def _path(name: str, value: object) -> Path:
    if not isinstance(value, str | PathLike):
        raise DancebeatError(f"{name} must be a path, not {value!r}.")
    return Path(value)
