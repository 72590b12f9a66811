"""Everything that decides what `dancebeat train` makes."""

from dataclasses import dataclass, field, replace

from dancebeat_models.data.performances import Mix
from dancebeat_models.network import Shape


@dataclass(frozen=True)
class Recipe:
    shape: Shape = field(default_factory=Shape)
    mix: Mix = field(default_factory=Mix)
    faults: float = 0.5  # share of clips with pose-estimator faults
    steps: int = 9000
    batch: int = 16
    frames: int = 256
    optimizer: str = "muon"  # or "adam", with PyTorch's defaults
    pace: float = 1.0  # scales the learning rates
    alpha: float = 0.0  # weight of the periodicity loss
    literal: bool = False  # the periodicity loss exactly as the paper prints it
    split: str = "train"  # or the paper's 70% by "dancer" or by "music"
    scenes: int = 3000  # drawn for the motion network
    seed: int = 0


def paper_shape(blocks: int = 7, units: int = 128, causal: bool = False) -> Shape:
    return Shape("displacement", "activation", units, tuple(2**i for i in range(blocks)), 0, causal, 60)


_PAPER = Recipe(paper_shape(), steps=1000, batch=8, frames=360, optimizer="adam")
RECIPES = {
    "pose": Recipe(),
    # Follows "pose". Long clips that often change tempo teach it to let go of the last song.
    "pose-changes": Recipe(mix=Mix(changes=0.6), steps=2200, batch=11, frames=384, pace=0.4, seed=1),
    "motion": Recipe(Shape("motion", units=80), Mix(amateurs=0.3, idle=0.12, changes=0.1), steps=7000),
    "procedural": Recipe(mix=Mix(amateurs=1)),
    "paper": _PAPER,
    "paper-periodic": replace(_PAPER, alpha=0.05, literal=True),
    "paper-causal": replace(_PAPER, shape=paper_shape(causal=True)),
}
