"""Watch a network, while it trains, on dancers that it does not learn from."""

from dataclasses import replace
from pathlib import Path

import torch

from dancebeat.core.timeline import wrap
from dancebeat.tracking import evidence
from dancebeat.tracking.scoring import WINDOW_S
from dancebeat_models.data.clips import Batches, clip_maker
from dancebeat_models.data.performances import Mix
from dancebeat_models.data.sequence import Sequence
from dancebeat_models.network import Network
from dancebeat_models.recipes import Recipe

CLIPS, SKIP_STEPS = 96, 90
AS_RECORDED = Mix(amateurs=0, idle=0, recombined=0, freezes=0, changes=0)


class Validation:
    def __init__(self, recipe: Recipe, groups: dict[str, list[Sequence]], folder: Path) -> None:
        clips = min(CLIPS, recipe.scenes)
        plain = replace(recipe, mix=AS_RECORDED, faults=0, batch=clips, scenes=clips)
        self.batches = {
            name: next(iter(Batches(clip_maker(plain, sequences, folder / name), plain, 0)))
            for name, sequences in groups.items()
            if recipe.shape.output == "phase"
        }

    @torch.no_grad()
    def report(self, network: Network) -> str:
        """For each group, the share of steps whose likeliest phase is within the scoring window."""
        shares = []
        for name, (features, beats, bpm, *_) in self.batches.items():
            logits = network(features.to(network.enter.weight.device)).cpu()
            errors = wrap(logits[..., evidence.PHASE].argmax(-1) / evidence.PHASES - beats) * 60 / bpm
            shares.append(f"{name} {(errors[:, SKIP_STEPS:].abs() < WINDOW_S).float().mean():.1%}")
        return ", ".join(shares)
