"""How to see and track. The command line and the Python API share these."""

from dataclasses import dataclass
from pathlib import Path

from dancebeat.core.actions import checked_values
from dancebeat.errors import DancebeatError

Region = tuple[float, float, float, float]  # left, top, width, height, as shares of the picture
WHOLE: Region = (0.0, 0.0, 1.0, 1.0)
SETS = ("free", "research")  # of shipped models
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
    fps: float = 30.0  # of OpenPose JSON, which has no times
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
        checked_values("range", self.bpm)
        for name, (low, high) in LIMITS.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise DancebeatError(f"{name} must be from {low} to {high}, not {value}.")
