"""Losses. `beats` and `bpm` are (batch, time), and NaN where nobody dances."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from dancebeat.tracking import evidence

SURE = 2.0  # a logit


def soft_cross_entropy(logits: Tensor, scores: Tensor) -> Tensor:
    """Against the softmax of `scores`. With no beat, every answer is as good as another."""
    return -(scores.nan_to_num(0).softmax(-1) * logits.log_softmax(-1)).sum(-1).mean()


def phase_loss(logits: Tensor, beats: Tensor, bpm: Tensor, tempi: Tensor) -> Tensor:
    bins = torch.arange(evidence.PHASES, device=beats.device) / evidence.PHASES
    phase = 8 * torch.cos(2 * torch.pi * (beats[..., None] - bins))
    tempo = -0.5 * (torch.log(bpm[..., None] / tempi) / 0.025) ** 2
    late = evidence.HINDSIGHT_STEPS
    return (
        soft_cross_entropy(logits[..., evidence.PHASE], phase)
        + 0.5 * soft_cross_entropy(logits[:, late:, evidence.EARLIER_PHASE], phase[:, :-late])
        + 0.3 * soft_cross_entropy(logits[..., evidence.TEMPO], tempo.clamp(min=-30))
        + 0.6 * binary_cross_entropy_with_logits(logits[..., evidence.DANCING], beats.isfinite().float())
    )


def pupil_loss(logits: Tensor, teacher: Tensor) -> Tensor:
    """Against what a network that also sees the future makes of the phase."""
    return soft_cross_entropy(logits[..., evidence.PHASE], teacher[..., evidence.PHASE].detach())


def anchor_loss(logits: Tensor, earlier: Tensor, beats: Tensor) -> Tensor:
    """Against an earlier network's word on dancing, wherever it saw rightly who dances and who does not.

    Drawn scenes alone leave that word free to drift on real video.
    """
    now, before = logits[..., evidence.DANCING], earlier[..., evidence.DANCING]
    was_right = torch.where(beats.isfinite(), before > SURE, before < 0)
    return (smooth_l1_loss(now, before, reduction="none") * was_right).mean()


def activation_loss(logits: Tensor, beats: Tensor) -> Tensor:
    """The paper's Lce: cross-entropy on the frame nearest each beat, weighted by how rare beats are."""
    step = beats[:, 1:2] - beats[:, :1]
    is_beat = ((beats + step / 2) % 1 < step).float()
    rarity = (1 - is_beat.mean()) / is_beat.mean()
    return binary_cross_entropy_with_logits(logits[..., 0], is_beat, pos_weight=rarity)


def periodicity_loss(output: Tensor, intervals: Tensor, literal: bool = False) -> Tensor:
    """The paper's Lp, per beat: how much `output` (batch, time, ...) differs from one beat to the next.

    `literal` takes the norm of the summed differences, which telescopes to first minus last;
    otherwise it is the sum of their norms.
    """
    total = output.new_zeros(())
    for y, interval in zip(output, intervals.tolist()):
        starts = (torch.arange(int((len(y) - 1) / interval), device=y.device) * interval).round().long()
        segments = y[starts[:, None] + torch.arange(int(interval), device=y.device)]
        differences = segments[:-1] - segments[1:]
        total = total + (differences.sum(0) if literal else differences).abs().sum() / len(differences)
    return total / max(len(output), 1)
