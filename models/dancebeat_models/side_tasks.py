"""What a pose network is asked only in training, so that it learns the dance and not a few dancers' beats."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, gelu

from dancebeat.tracking.features import PoseFeatures
from dancebeat_models.losses import soft_cross_entropy
from dancebeat_models.shape import Shape

EVERY = 3  # steps; neighbouring ones would teach the same
AHEAD = (1, 3, 6)  # of those
CYCLES, PLACES = (2, 4), 8  # beats, and places in each
MOVES = 128


class SideTasks(nn.Module):
    """Where in the bar the dancer is, which move it is, and how the joints will go on."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        velocities = len(range(PoseFeatures.size)[PoseFeatures.VELOCITY])
        self.places = nn.ModuleList(nn.Linear(shape.units, cycle * PLACES) for cycle in CYCLES)
        self.move = nn.Linear(shape.units, MOVES)
        self.futures = nn.ModuleList(nn.Linear(shape.units, velocities) for _ in AHEAD if shape.causal)

    def forward(self, hidden: Tensor, features: Tensor, beats: Tensor, moves: Tensor) -> Tensor:
        """The loss. `moves` numbers the move at each step, and is NaN where it has no name."""
        hidden, features, beats, moves = (x[:, ::EVERY] for x in (hidden, features, beats, moves))
        hidden, named = gelu(hidden), moves.isfinite() & beats.isfinite()
        wrong_move = cross_entropy(self.move(hidden[named]), moves[named].long() % MOVES, reduction="sum")
        loss = 0.2 * wrong_move / named.sum().clamp(min=1)
        for cycle, head in zip(CYCLES, self.places):
            apart = beats[..., None] - torch.arange(cycle * PLACES, device=beats.device) / PLACES
            scores = 4 * cycle**2 * torch.cos(2 * torch.pi * apart / cycle)
            loss = loss + 0.4 * soft_cross_entropy(head(hidden), scores)
        for ahead, head in zip(AHEAD, self.futures):
            error = head(hidden[:, :-ahead]) - features[:, ahead:, PoseFeatures.VELOCITY]
            loss = loss + 1.5 * error.square().mean()
        return loss
