"""Everything that decides what `dancebeat train` makes."""

from dataclasses import dataclass, field, replace

from dancebeat_models.data.performances import Mix
from dancebeat_models.shape import Shape


@dataclass(frozen=True)
class Recipe:
    shape: Shape = field(default_factory=Shape)
    mix: Mix = field(default_factory=Mix)
    faults: float = 0.5  # share of clips with pose-estimator faults
    steps: int = 9000
    batch: int = 8
    frames: int = 512  # long enough to hold a change of song, and to hide the padding at the start
    dropout: float = 0.0
    twin: bool = True  # also train a two-way network, on the same batches
    teaching: float = 0.0  # weight of the twin's phase as a further target for the causal network
    side_tasks: bool = False  # for pose: also learn the bar, the move and what comes next
    anchor: float = 0.0  # weight of keeping what the starting network knows of who dances
    held_out: tuple[str, ...] = ()  # training dancers who are kept for validation
    optimizer: str = "muon"  # or "adam", with PyTorch's defaults
    pace: float = 1.0  # scales the learning rates
    alpha: float = 0.0  # weight of the periodicity loss
    literal: bool = False  # the periodicity loss exactly as the paper prints it
    split: str = "train"  # or the paper's 70% by "dancer" or by "music"
    free: bool = False  # learn only from data that leaves the weights MIT
    scenes: int = 3000  # drawn for the motion network
    seed: int = 0


def paper_shape(blocks: int = 7, units: int = 128, causal: bool = False) -> Shape:
    return Shape("displacement", "activation", units, tuple(2**i for i in range(blocks)), 0, causal, 60)


_PAPER = Recipe(paper_shape(), steps=8000, frames=360, twin=False, optimizer="adam")
_FREE = Mix(amateurs=0.88, plain=0.11, idle=0.1, freezes=0.18)
_MOTION = Recipe(Shape("motion", units=80), Mix(amateurs=0.25, plain=0.2, idle=0.25), scenes=6000)
_MOVES = Recipe(  # with --start
    mix=Mix(amateurs=0.09, idle=0.05, recombined=0.3, blended=0.6, freezes=0.08, changes=0.3),
    faults=0.15,
    steps=8000,
    batch=10,
    frames=320,
    dropout=0.05,
    twin=False,
    side_tasks=True,
    pace=0.7,
    seed=2,
)
RECIPES = {
    "pose": Recipe(steps=10000, faults=0.3, dropout=0.05, teaching=1),
    "pose-changes": Recipe(mix=Mix(changes=0.6), steps=2200, pace=0.4, twin=False, seed=1),  # with --start
    "pose-moves": _MOVES,
    "pose-moves-two-way": replace(_MOVES, shape=Shape(causal=False)),
    "pose-faults-two-way": replace(
        _MOVES, shape=Shape(causal=False), faults=0.4, steps=4200, pace=0.4, seed=3
    ),
    "motion": _MOTION,
    "motion-two-way": Recipe(  # with --start, from the free one
        replace(_MOTION.shape, causal=False),
        Mix(amateurs=0.1, plain=0.2, idle=0.12, recombined=0.3, freezes=0.08, changes=0.1),
        steps=9500,
        batch=10,
        frames=320,
        dropout=0.1,
        twin=False,
        scenes=2300,
    ),
    "free-pose": Recipe(mix=_FREE, steps=6000, dropout=0.05, free=True),
    "procedural": Recipe(mix=Mix(amateurs=1)),
    "free-motion": replace(
        _MOTION, mix=replace(_FREE, plain=0.13, idle=0.27), steps=7000, dropout=0.1, free=True
    ),
    "free-motion-small": Recipe(  # with --start
        _MOTION.shape,
        replace(_FREE, small=0.24, idle=0.24, freezes=0.1, changes=0.2),
        steps=5000,
        batch=10,
        frames=320,
        dropout=0.1,
        twin=False,
        anchor=1,
        pace=0.5,
        free=True,
        scenes=1500,
        seed=1,
    ),
    "paper": _PAPER,
    "paper-periodic": replace(_PAPER, alpha=0.05, literal=True),
    "paper-causal": replace(_PAPER, shape=paper_shape(causal=True)),
}
