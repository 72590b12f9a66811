"""What a network reads and gives, and its size. Recipes and data need no PyTorch."""

from dataclasses import dataclass

from dancebeat.core.grid import RATE
from dancebeat.tracking import evidence


@dataclass(frozen=True)
class Shape:
    input: str = "pose"
    output: str = "phase"  # or "activation"
    units: int = 96
    dilations: tuple[int, ...] = (1, 2, 4, 8, 16, 1, 3, 9, 27)
    periodicity_after: int = 4  # blocks; 0 leaves the layer out
    causal: bool = True
    rate: int = RATE
    tempo_bins: tuple[int, int] = evidence.TEMPO_BINS
