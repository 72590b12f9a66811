"""Small pieces of randomness and geometry that the data makers share."""

import numpy as np

from dancebeat.core.grid import RATE


def interpolate(frames: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Frames at fractional indices."""
    positions = np.clip(positions, 0, len(frames) - 1)
    before = np.minimum(positions.astype(int), len(frames) - 2)
    way = (positions - before).astype(np.float32).reshape(-1, *[1] * (frames.ndim - 1))
    return frames[before] * (1 - way) + frames[before + 1] * way


def wander(rng: np.random.Generator, frames: int, seconds: float, *shape: int) -> np.ndarray:
    """Smooth noise of about unit size that takes `seconds` to change."""
    way = np.arange(frames) / (seconds * RATE) + rng.random()
    knots = rng.standard_normal((int(way[-1]) + 2, *shape), np.float32)
    return interpolate(knots, np.floor(way) + 0.5 - 0.5 * np.cos(np.pi * (way % 1)))


def irregular(rng: np.random.Generator, frames: int) -> np.ndarray:
    """A position in beats whose every beat has another length."""
    gaps = np.exp(rng.normal(rng.uniform(-0.6, 0.8), 0.7, 64 + frames // 10)) + 0.2
    return np.interp(np.arange(frames) / RATE + 3, np.cumsum(gaps) - gaps[0], np.arange(len(gaps)))


def turn(joints: np.ndarray, angle: np.ndarray) -> np.ndarray:
    """Rotate about the vertical by one angle a frame."""
    floor = (joints[..., 0] + 1j * joints[..., 2]) * np.exp(1j * angle).reshape(-1, *[1] * (joints.ndim - 2))
    return np.stack([floor.real, joints[..., 1], floor.imag], axis=-1)
