"""People who do not dance: they stand, talk, fidget, work and walk."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from dancebeat.core.grid import RATE
from dancebeat.core.skeleton import HIPS
from dancebeat.drawing.synthetic_dancer import Style, animate
from dancebeat_models.data.amateurs import random_style
from dancebeat_models.data.sequence import Sequence
from dancebeat_models.data.signals import interpolate, irregular, turn, wander


def bystander(rng: np.random.Generator, frames: int, recorded: list[Sequence]) -> np.ndarray:
    kind = rng.random()
    if kind < 0.25:
        return walker(rng, frames)
    if kind < 0.65 and recorded:
        lengths = np.array([len(sequence.joints) for sequence in recorded])
        return _replay(rng, frames, recorded[rng.choice(len(recorded), p=lengths / lengths.sum())])
    shared = irregular(rng, frames)
    joints = animate(random_style(rng), lambda: shared if kind < 0.75 else irregular(rng, frames), rng)
    joints = joints[0] + (joints - joints[0]) * rng.choice([0, 0.1, 0.25, 0.5, 1])
    joints[:, :5] += rng.uniform(0, 0.012) * wander(rng, frames, rng.uniform(0.15, 0.5), 1, 3)  # talking
    return joints + rng.uniform(0, 0.03) * wander(rng, frames, 1.5, 1, 3)


def _replay(rng: np.random.Generator, frames: int, sequence: Sequence) -> np.ndarray:
    last = len(sequence.joints) - 1
    way = rng.uniform(0, 2 * last) + np.arange(frames) * sequence.fps / RATE * rng.uniform(0.8, 1.25)
    joints = interpolate(sequence.joints, np.abs(way % (2 * last) - last))  # back and forth, if it is short
    return joints - joints[:, HIPS].mean(axis=(0, 1)) * [1, 0, 1]


def walker(rng: np.random.Generator, frames: int) -> np.ndarray:
    """Passing by, pacing about, or with the camera walking along."""
    steps = np.cumsum(rng.uniform(1.3, 2.2) * (1 + 0.02 * wander(rng, frames, 2))) / RATE + rng.uniform(0, 2)
    walk = Style(
        bounce=rng.uniform(0.01, 0.045), arms="swing", reach=rng.random(), feet="march", hips=0.02, stride=0.2
    )
    joints, stride = animate(walk, lambda: steps, rng), rng.uniform(0.4, 0.75)
    swing = np.outer(np.cos(np.pi * steps), [-1, 1]) * stride / 2
    joints[:, 13:, 2] += np.concatenate([swing / 2, swing], axis=1)
    joints[:, :13, 0] += rng.uniform(0, 0.03) * np.sin(np.pi * steps)[:, None]  # over the standing leg
    followed = rng.random() < 0.45
    heading = rng.choice([0, np.pi]) if followed else rng.uniform(0, 2 * np.pi)
    heading += (
        rng.choice([0, 0.1] if followed else [0, 0.3, 1]) * np.cumsum(1 + wander(rng, frames, 2)) / RATE
    )
    path = np.cumsum(1j * np.exp(1j * heading) * stride * np.gradient(steps))
    path -= gaussian_filter1d(path, 6, mode="nearest") if followed else path[rng.integers(frames)]
    return turn(joints, heading) + np.stack([path.real, 0 * steps, path.imag], axis=-1)[:, None]
