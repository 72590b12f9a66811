"""From 3D joints to what a camera and a pose estimator would report."""

import numpy as np

from dancebeat.core.grid import RATE
from dancebeat.core.skeleton import HEAD, HIPS, JOINTS, MIRRORED
from dancebeat_models.data.signals import interpolate, turn, wander

JITTER = np.array([1, 1, 1, 1, 1, 1.1, 1.1, 1.9, 1.9, 2.5, 2.5, 1.3, 1.3, 1.3, 1.3, 1.3, 1.3], np.float32)


def project(joints: np.ndarray, distance: float, height: float) -> np.ndarray:
    """As seen from +z, aimed at the hips: x right, y down (in metres at the origin), and magnification."""
    tilt = np.arctan2(height - 0.9, distance)
    up, near = joints[..., 1] - 0.9, joints[..., 2]
    zoom = distance / np.maximum(distance - near * np.cos(tilt) - up * np.sin(tilt), 0.8)
    return np.stack([joints[..., 0] * zoom, (near * np.sin(tilt) - up * np.cos(tilt)) * zoom, zoom], axis=-1)


def random_view(rng: np.random.Generator, joints: np.ndarray) -> np.ndarray:
    if rng.random() < 0.5:
        joints = joints[..., MIRRORED, :] * [-1, 1, 1]
    angle = rng.normal(0, 0.35) if rng.random() < 0.75 else rng.uniform(0, 2 * np.pi)
    joints = turn(joints * rng.uniform(0.9, 1.1, 3), np.full(len(joints), angle))
    return project(joints, rng.uniform(2.5, 7), rng.uniform(0.4, 2.3))


def _bursts(rng: np.random.Generator, frames: int, share: float, *shape: int) -> np.ndarray:
    """True in short runs, about `share` of the time."""
    length = rng.integers(1, 10)
    runs = rng.random((frames // length + 2, *shape)) < share
    return runs[(np.arange(frames) + rng.integers(length)) // length]


def estimate_keypoints(rng: np.random.Generator, joints: np.ndarray, faults: float) -> np.ndarray:
    """(frames, 17, 3) keypoints; `faults` is the share of clips that suffer more than jitter."""
    frames = len(joints)
    points = random_view(rng, joints)[..., :2].astype(np.float32)
    seen = np.ones((frames, JOINTS), np.float32)
    noise = np.exp(rng.uniform(np.log(0.0015), np.log(0.008)))
    if rng.random() < faults:
        noise *= rng.uniform(1, 2.6)
        points += rng.uniform(0, 2) * noise * JITTER[:, None] * wander(rng, frames, 0.15, JOINTS, 2)
        _frame_tightly(rng, points, seen)
        _confuse(rng, points, seen)
    points += noise * JITTER[:, None] * rng.standard_normal(points.shape, np.float32) * (rng.random() > 0.05)
    keypoints = np.concatenate([200 * points, seen[..., None]], axis=-1)
    if rng.random() < 0.4:
        keypoints = resample(rng, keypoints, float(rng.choice([10, 12, 15, 15, 15, 20, 24, 25, 29.97])))
        keypoints[..., 2] = keypoints[..., 2] > 0.999
    return keypoints


def resample(rng: np.random.Generator, samples: np.ndarray, fps: float) -> np.ndarray:
    """As the grid would rebuild them from a slower camera."""
    gap, steps = RATE / fps, np.arange(len(samples))
    shots = np.arange(-rng.uniform(0, gap), len(samples) + gap, gap)
    return interpolate(interpolate(samples, shots), (steps - shots[0]) / gap)


def _frame_tightly(rng: np.random.Generator, points: np.ndarray, seen: np.ndarray) -> None:
    if rng.random() < 0.45:
        edge = np.median(points[:, HIPS, 1]) + rng.uniform(-0.25, 0.55)
        below = points[..., 1] > edge
        # Estimators invent joints.
        guessed = _bursts(rng, len(points), float(rng.choice([0, 0, 0.3])), JOINTS)
        points[..., 1] = np.where(below, edge + 0.03 * wander(rng, len(points), 0.1, JOINTS), points[..., 1])
        seen *= ~below | guessed
    if rng.random() < 0.3:
        points += rng.uniform(0, 0.04) * wander(rng, len(points), rng.uniform(0.2, 1.5), 1, 2)


def _confuse(rng: np.random.Generator, points: np.ndarray, seen: np.ndarray) -> None:
    frames = len(points)
    if rng.random() < 0.4:
        swapped = _bursts(rng, frames, rng.uniform(0, 0.12))
        part = slice(rng.choice([0, 11, 13]), None)
        points[swapped, part] = points[swapped][:, MIRRORED][:, part]
    if rng.random() < 0.3:  # limbs, or the whole body, taken from a partner
        partner = points * [-1, 1] + [2 * points[..., 0].mean() + rng.uniform(-0.5, 0.5), 0]
        taken = _bursts(rng, frames, rng.uniform(0, 0.2), int(rng.choice([1, JOINTS])))
        points[:] = np.where(taken[..., None], partner, points)
    if rng.random() < 0.5:
        lost = rng.random((frames, JOINTS)) < rng.uniform(0, 0.02) * JITTER
        points[lost] += rng.normal(0, 0.12, (lost.sum(), 2))
    if rng.random() < 0.6:
        dropped = _bursts(rng, frames, rng.uniform(0, 0.2), JOINTS)
        if rng.random() < 0.7:
            dropped[:, HEAD] = dropped[:, :1]
        seen *= ~dropped
    if rng.random() < 0.15:
        seen *= ~_bursts(rng, frames, 0.08, 1)
    if rng.random() < 0.1:  # the dancer walks in late
        seen[: rng.integers(frames // 2)] = 0
