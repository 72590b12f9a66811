"""A procedural dancer. Joints are (frames, 17, 3) in metres: y up from the floor, facing +z."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dancebeat.core.skeleton import ANKLES, ELBOWS, HEAD, HIPS, JOINTS, KNEES, SHOULDERS, WRISTS

SIDES = np.array([1.0, -1.0])  # x of the left and of the right
UP = np.array([0.0, 1.0, 0.0])
FACE = np.array([[0, 0.17, 0.12], [0.03, 0.2, 0.09], [-0.03, 0.2, 0.09], [0.08, 0.18, 0], [-0.08, 0.18, 0]])
ARMS = ("rest", "clap", "wave", "pump", "swing", "gesture")
# Where each foot stands (x, z) on each beat, in strides.
STEPS = {
    "planted": ([(0, 0)], [(0, 0)]),
    "march": ([(0, 0), (0, 0)], [(0, 0), (0, 0)]),
    "step-touch": ([(1, 0), (1, 0), (1, 0), (0, 0)], [(0, 0), (1, 0), (0, 0), (0, 0)]),
    "side-steps": (
        [(1, 0), (1, 0), (2, 0), (2, 0), (2, 0), (1, 0), (1, 0), (0, 0)],
        [(0, 0), (1, 0), (1, 0), (2, 0), (1, 0), (1, 0), (0, 0), (0, 0)],
    ),
    "forward-back": (
        [(0, 1), (0, 1), (0, 3), (0, 3), (0, 3), (0, 1), (0, 1), (0, 0)],
        [(0, 0), (0, 2), (0, 2), (0, 3), (0, 2), (0, 2), (0, 0), (0, 0)],
    ),
    "rock": ([(0, 1), (0, 1), (0, 0), (0, 0)], [(0, 0), (0, -1), (0, -1), (0, 0)]),
    "tap-out": ([(1, 0), (0, 0), (0, 0), (0, 0)], [(0, 0), (0, 0), (-1, 0), (0, 0)]),
}

Clock = Callable[[], np.ndarray]
"""Gives the position in beats at every frame. Each body part asks once, so parts may disagree."""


@dataclass(frozen=True)
class Style:
    bounce: float = 0.0  # metres
    sway: float = 0.0  # radians
    hips: float = 0.0  # metres
    nod: float = 0.0  # radians
    twist: float = 0.0  # radians
    arms: str = "rest"
    reach: float = 1.0
    feet: str = "planted"
    stride: float = 0.25  # metres
    seated: bool = False


def animate(style: Style, clock: Clock, rng: np.random.Generator) -> np.ndarray:
    """Every part of the body lands, turns or hits on the beat; `rng` decides the manner."""
    ankles, weight = _feet(style, clock(), rng)
    pelvis = ankles.mean(axis=1) * [1, 0, 1] + (0.5 if style.seated else 0.9) * UP
    dip = _dip(clock(), rng)
    if style.seated:
        pelvis[:, 2] -= 0.4
    else:
        pelvis[:, 1] -= style.bounce * dip
        pelvis[:, 0] += style.hips * weight
    lean = style.sway * _alternate(clock(), rng)
    bow = rng.uniform(-0.05, 0.2) + style.bounce * dip * rng.uniform(0, 2)
    torso = rotation(2, lean) @ rotation(0, bow) @ rotation(1, style.twist * _alternate(clock(), rng))
    head = torso @ rotation(0, style.nod * (_dip(clock(), rng) - 0.3))
    joints = build_body(ankles, pelvis, torso, head, _wrists(style, clock(), rng))
    joints[:, : HIPS[0], 1] -= (style.seated * style.bounce * dip / 2)[:, None]
    return joints


def build_body(
    ankles: np.ndarray, pelvis: np.ndarray, torso: np.ndarray, head: np.ndarray, wrists: np.ndarray
) -> np.ndarray:
    """`torso` and `head` are rotations, and each wrist is seen from its shoulder."""
    neck = pelvis + torso @ (0.5 * UP)
    joints = np.empty((len(pelvis), JOINTS, 3))
    joints[:, HEAD] = neck[:, None] + FACE @ head.mT
    joints[:, SHOULDERS] = neck[:, None] + _pair(0.18, 0, 0) @ torso.mT
    joints[:, WRISTS] = joints[:, SHOULDERS] + wrists @ torso.mT
    joints[:, ELBOWS] = _bend(joints[:, SHOULDERS], joints[:, WRISTS], 0.29, _pair(0.6, -0.7, -0.4))
    joints[:, HIPS] = pelvis[:, None] + _pair(0.11, 0, 0)
    joints[:, ANKLES] = ankles
    joints[:, KNEES] = _bend(joints[:, HIPS], ankles, 0.425, _pair(0.25, 0.2, 0.95))
    return joints


def _pair(x: float, y: float, z: float) -> np.ndarray:
    return np.array([[x, y, z], [-x, y, z]], dtype=float)


def rotation(axis: int, angle: np.ndarray) -> np.ndarray:
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.tile(np.eye(3), (len(angle), 1, 1))
    matrix[:, a, a] = matrix[:, b, b] = np.cos(angle)
    matrix[:, b, a] = np.sin(angle)
    matrix[:, a, b] = -matrix[:, b, a]
    return matrix


def _dip(beats: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """1 on the beat and 0 between, shaped from a rounded swell to a sharp rebound."""
    skewed = beats + rng.uniform(-0.03, 0.08) * (np.cos(2 * np.pi * beats) - 1)
    return 1 - np.abs(np.sin(np.pi * skewed)) ** rng.uniform(1, 2.6)


def _hit(keys: np.ndarray, beats: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Ease through a cycle of key values, arriving at one on every beat."""
    index = np.floor(beats).astype(int)
    wait = max(0, rng.uniform(-0.4, 0.55))
    way = np.clip((beats - index - wait) / (1 - wait), 0, 1) ** rng.uniform(0.9, 1.6)
    way = (0.5 - 0.5 * np.cos(np.pi * way)).reshape(-1, *[1] * (keys.ndim - 1))
    return keys[index % len(keys)] * (1 - way) + keys[(index + 1) % len(keys)] * way


def _alternate(beats: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _hit(SIDES, beats, rng)


def _feet(style: Style, beats: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The ankles, and which side carries the weight (-1 to 1)."""
    places = np.array(STEPS[style.feet], dtype=float).swapaxes(0, 1)
    ankles = np.zeros((len(beats), 2, 3)) + _pair(rng.uniform(0.08, 0.22), 0.07, 0)
    ankles[..., ::2] += style.stride * _hit(places - places.mean(axis=0), beats, rng)
    moves = np.any(np.roll(places, -1, axis=0) != places, axis=2)
    if style.feet == "march":
        moves = np.eye(2, dtype=bool)
    lift = np.sin(np.pi * (beats % 1) ** rng.uniform(1, 2)) ** 2 * style.stride * rng.uniform(0.15, 0.6)
    ankles[..., 1] += moves[np.floor(beats).astype(int) % len(moves)] * lift[:, None]
    return ankles, _alternate(beats - rng.uniform(0, 0.25) * (style.feet != "planted"), rng)


def _wrists(style: Style, beats: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each wrist, seen from its shoulder."""
    reach = style.reach
    hanging = _pair(0.05, -0.55, 0.05) if rng.random() < 0.5 else _pair(0.03, -0.3, 0.28)
    held = _pair(rng.uniform(0, 0.2), rng.uniform(-0.3, 0.4), 0.25)
    one_or_both = np.array([[1], [rng.random() < 0.6]])
    if style.arms == "clap":
        apart = (1 - _dip(beats, rng))[:, None, None] * _pair(0.22, rng.uniform(-0.08, 0.08), 0)
        return held * [0, 1, 1] + _pair(-0.15, 0, 0) + reach * apart
    if style.arms == "wave":
        moving = held + _alternate(beats, rng)[:, None, None] * [0.18 * reach, 0, 0]
    elif style.arms == "pump":
        moving = held + _dip(beats, rng)[:, None, None] * _pair(*rng.normal(0, [0.06, 0.2, 0.1])) * reach
    elif style.arms == "swing":
        return hanging + np.outer(_alternate(beats, rng), SIDES)[..., None] * [0, 0.1 * reach, 0.2 * reach]
    elif style.arms == "gesture":
        keys = rng.uniform([-0.3, -0.5, 0], [0.4, 0.35, 0.35], (rng.choice([2, 4, 8, 32, 32]), 2, 3))
        if rng.random() < 0.5:
            keys[:, 1] = keys[:, 0]
        keys = keys.repeat(2, axis=0)  # two keys a beat: most moves fill a beat, some take half
        between = (keys + np.roll(keys, -1, axis=0))[1::2] / 2
        keys[1::2] = np.where(rng.random((len(between), 1, 1)) < 0.25, rng.permutation(between), np.nan)
        quick = ~np.isnan(keys[1::2, 0, 0])[np.floor(beats).astype(int) % len(between), None, None]
        path = np.where(quick, _hit(keys, 2 * beats, rng), _hit(keys[::2], beats, rng))
        moving = held + reach * (path * _pair(1, 1, 1) - held)
    else:
        moving = np.broadcast_to(hanging, (len(beats), 2, 3))
    return hanging + one_or_both * (moving - hanging)


def _bend(root: np.ndarray, tip: np.ndarray, bone: float, towards: np.ndarray) -> np.ndarray:
    """The elbow or knee between two joints."""
    half = np.linalg.norm(tip - root, axis=-1, keepdims=True) / 2
    return (root + tip) / 2 + towards * np.sqrt(np.maximum(bone**2 - half**2, 0) + 1e-4)
