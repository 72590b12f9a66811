"""Procedural dancers of every level."""

import numpy as np

from dancebeat.drawing.synthetic_dancer import ARMS, STEPS, Style, animate
from dancebeat_models.data.choreography import PLAIN_MOVES, choreographed, plain
from dancebeat_models.data.signals import irregular, turn, wander


def procedural_dancer(rng: np.random.Generator, beats: np.ndarray, plain_share: float) -> np.ndarray:
    kind = rng.random()
    if kind < plain_share:
        return plain_dancer(rng, beats, PLAIN_MOVES)
    return _amateur(rng, beats) if kind < 2.5 * plain_share else choreographed(rng, beats)


def plain_dancer(rng: np.random.Generator, beats: np.ndarray, moves: list[str]) -> np.ndarray:
    standing = animate(Style(seated=rng.random() < 0.1), lambda: np.zeros(1), rng)[0]
    standing += rng.normal(0, rng.choice([0.005, 0.03]), standing.shape)
    return plain(rng, beats, standing * [rng.uniform(0.8, 1.5), 1, 1], rng.choice(moves))


def random_style(rng: np.random.Generator) -> Style:
    full = Style(
        bounce=rng.uniform(0.015, 0.12),
        sway=rng.uniform(0.03, 0.22),
        hips=rng.uniform(0.02, 0.1),
        nod=rng.uniform(0.15, 0.6),
        twist=rng.uniform(0.1, 0.5),
        arms=str(rng.choice([*ARMS, "gesture", "clap", "clap"])),
        feet=str(rng.choice([*STEPS, "side-steps"])),
    )
    if rng.random() < 0.15:  # the feet alone
        return Style(feet=str(rng.choice(["march", "march", "step-touch"])), stride=rng.uniform(0.1, 0.35))
    if rng.random() < 0.55:
        parts = [str(rng.choice(["bounce", "sway", "nod", "arms", "arms"]))]
    else:
        parts = [p for p in ("bounce", "sway", "hips", "nod", "twist", "arms", "feet") if rng.random() < 0.55]
    moves = {part: getattr(full, part) for part in parts}
    if not moves.keys() & {"bounce", "sway", "nod"} and moves.get("arms", "rest") == "rest":
        moves |= {"feet": "side-steps", "hips": full.hips}
    seated = "feet" not in moves and rng.random() < 0.3
    return Style(**moves, reach=rng.uniform(0.4, 1.1), stride=rng.uniform(0.1, 0.35), seated=seated)


def _amateur(rng: np.random.Generator, beats: np.ndarray) -> np.ndarray:
    frames, sloppy = len(beats), rng.uniform(0, 0.05)
    late = sloppy * wander(rng, frames, 1)
    joints = animate(random_style(rng), lambda: beats + late + rng.normal(0, sloppy), rng)
    if rng.random() < 0.3:  # figures that ignore the beat, as a partner's lead does
        free = animate(Style(arms="gesture", twist=0.6, sway=0.1), lambda: irregular(rng, frames), rng)
        joints += rng.uniform(0.2, 1) * (free - free.mean(axis=0))
    if rng.random() < 0.3:
        joints = turn(joints, 1.5 * wander(rng, frames, 2))
    return joints + rng.uniform(0, 0.15) * wander(rng, frames, 2, 1, 3) * [1, 0.1, 1]
