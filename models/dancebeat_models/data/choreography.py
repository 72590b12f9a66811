"""Dancers made up from phrases of eight: footwork, hits and holds, syncopation and turns."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from dancebeat.core.skeleton import ANKLES, ELBOWS, HEAD, HIPS, KNEES, SHOULDERS, WRISTS
from dancebeat.drawing.synthetic_dancer import SIDES, UP, build_body, rotation
from dancebeat_models.data.signals import turn, wander

BEATS = 64  # then the choreography repeats
# The counts on which a foot lands, those of them that are only a tap, and the pattern's length.
FOOTWORK: dict[str, tuple[tuple[float, ...], tuple[float, ...], int]] = {
    "bachata": ((0, 1, 2, 3), (3,), 4),
    "salsa": ((0, 1, 2), (), 4),
    "cha-cha": ((0, 1, 2, 2.5, 3), (), 4),
    "step-touch": ((0, 1), (1,), 2),
    "march": ((0,), (), 1),
    "slow": ((0,), (), 2),
    "triple": ((0, 0.5, 1), (), 2),
}
FEET = ["bachata"] * 5 + ["salsa"] * 3 + ["step-touch"] * 2 + ["free"] * 2 + ["planted"] * 2 + [*FOOTWORK]
STREET_FEET = ["free"] * 5 + ["planted"] * 3 + ["step-touch", "march", "triple"]
SMALL_MOVES = ["nod", "clap"]
PLAIN_MOVES = ["bounce", "sway", "step"] * 2 + SMALL_MOVES


class _Dancer:
    """`beats` is the position at each frame. Every move arrives on its count, give or take."""

    def __init__(self, rng: np.random.Generator, beats: np.ndarray) -> None:
        self.street = rng.random() < 0.55  # larger, looser, and with a bounce that need not be on the beat
        self.rng, self.sharp = rng, rng.random() ** (1 + self.street)
        self.sloppy = rng.uniform(0.005, 0.06)
        self.beats = (
            beats + rng.integers(BEATS) + self.sloppy * wander(rng, len(beats), 1.5) - rng.normal(0, 0.04)
        )
        self.repeat = int(rng.choice([2, 4, 8, 8, 16, 64, 64, 64]))

    def rhythm(self, on: float, off: float) -> np.ndarray:
        """Counts within one repeat. `on` and `off` are the chances of a beat and of an "and"."""
        odds = np.tile([on**0.5, off, on, off], self.repeat // 2)
        chosen = np.flatnonzero(self.rng.random(len(odds)) < odds) / 2
        return np.concatenate(
            [(chosen if len(chosen) > 1 else np.arange(2.0)) + s for s in range(0, BEATS, self.repeat)]
        )

    def move(
        self, counts: np.ndarray, keys: np.ndarray, late: float = 0, sharp: float = 0
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The value at each frame, the key that it is heading for, and how far it has come."""
        rng, count = self.rng, len(counts)
        arrivals = counts + late + rng.normal(0, self.sloppy, count).clip(-0.12, 0.12)
        gaps = np.diff(arrivals, prepend=arrivals[-1] - BEATS)
        quick = np.minimum(gaps, rng.uniform(0.35, 1, count))
        lengths = np.where(rng.random(count) < max(self.sharp, sharp), quick, gaps)
        position = (self.beats - arrivals[-1]) % BEATS + arrivals[-1] - BEATS
        index = arrivals[:-1].searchsorted(position)
        way = np.clip(1 - (arrivals[index] - position) / lengths[index], 0, 1)
        eased = 0.5 - 0.5 * np.cos(np.pi * way ** rng.uniform(0.85, 1.2 + 0.6 * self.sharp))
        eased = eased.reshape(-1, *[1] * (keys.ndim - 1))
        return keys[index - 1] * (1 - eased) + keys[index] * eased, index, way

    def keys(self, count: int, *shape: int) -> np.ndarray:
        """From -1 to 1. Some go back and forth; all repeat with the phrase."""
        rng, each = self.rng, max(count * self.repeat // BEATS, 1)
        group = np.arange(each) // rng.choice([2, 4, 4, 8])
        base, swing = rng.uniform(-1, 1, (2, each, *shape))
        alternating = base[group] / 2 + np.einsum("k,k...->k...", (-1.0) ** np.arange(each), swing[group]) / 2
        phrase = np.where((rng.random(each) < 0.5)[group].reshape(-1, *[1] * len(shape)), alternating, base)
        return np.resize(phrase, (count, *shape)) + rng.normal(0, rng.uniform(0, 0.2), (count, *shape))

    def channel(self, size: float, *shape: int) -> np.ndarray:
        counts = self.rhythm(
            float(self.rng.choice([0.2, 0.6, 0.9, 1])), float(self.rng.choice([0, 0, 0.1, 0.4]))
        )
        late = self.street * self.rng.uniform(-0.1, 0.2)  # the body follows the limbs
        return size * self.rng.random() * self.move(counts, self.keys(len(counts), *shape), late)[0]

    def swell(self) -> np.ndarray:
        """From 0 to 1: a part of the body joins in for some phrases and rests for others."""
        counts = np.arange(0, BEATS, self.rng.choice([2, 4, 8]), dtype=float)
        levels = self.rng.uniform(self.rng.uniform(-1, 1), 1.3, len(counts)).clip(0, 1)
        return np.interp(
            self.beats,
            np.c_[counts - 0.5, counts + np.diff(counts)[0] - 1].ravel(),
            levels.repeat(2),
            period=BEATS,
        )

    def dip(self) -> np.ndarray:
        """1 at the bottom of a bounce: on the beat, as the knees take a landing, or on the "and"."""
        rng = self.rng
        late = rng.choice([0.02, 0.2, 0.5], p=[0.27, 0.35, 0.38] if self.street else [0.7, 0.2, 0.1])
        cycle = (self.beats - rng.normal(late, 0.08)) * rng.choice([1] * 8 + [0.5, 2, 2])
        cycle += rng.uniform(-0.03, 0.07) * (np.cos(2 * np.pi * cycle) - 1)
        accents = 1 - rng.uniform(0, 0.6) * np.cos(np.pi * self.beats / 2) ** 2
        return accents * (1 - np.abs(np.sin(np.pi * cycle)) ** rng.uniform(1.2, 3))

    def hops(self) -> np.ndarray:
        """Height above the floor. Each hop lands on its count."""
        rng, counts = self.rng, np.arange(0, BEATS, self.rng.choice([1, 1, 0.5]), dtype=float)
        heights = (self.keys(len(counts)) + rng.uniform(-0.5, 1)).clip(0, 1) * rng.uniform(0.02, 0.1)
        _, index, way = self.move(counts, heights, sharp=1)
        return heights[index] * np.sin(np.pi * way) * self.swell()

    def feet(self, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ankles, the place of the weight on the floor, and its side from -1 to 1."""
        rng = self.rng
        if name in FOOTWORK:
            pattern, tapped, length = FOOTWORK[name]
            counts = np.add.outer(np.arange(0.0, BEATS, length), pattern).ravel()
            taps = np.isin(counts % length, tapped)
        else:
            counts = self.rhythm(rng.uniform(0.5, 1), float(rng.choice([0, 0.1, 0.3])))
            taps = (rng.random(len(counts)) < 0.3) & (np.arange(len(counts)) > 1)
        foot = np.mod(np.cumsum(~taps) - ~taps, 2)
        heading = np.exp(1j * (rng.normal(0, 0.3) if rng.random() < 0.6 else np.pi / 2))
        there_and_back = np.sin(2 * np.pi * (counts - rng.uniform(0, 1)) / rng.choice([4, 8, 8]))
        centre = rng.uniform(0, 0.4) * heading * there_and_back
        scatter = rng.uniform(0.02, 0.22 if name == "free" else 0.1) * self.keys(len(counts), 2) @ [1, 1j]
        stance = rng.uniform(0.07, 0.22)
        places = (centre + scatter) * (name != "planted") + stance * SIDES[foot]
        lifts = rng.uniform(0.01, 0.12) * rng.lognormal(0, 0.5, len(counts)) * (name != "planted")
        kicks = taps * self.street * (rng.random(len(counts)) < rng.random()) * rng.uniform(0.05, 0.4)
        lifts *= 1 + self.street * rng.random()
        ankles = np.zeros((len(self.beats), 2, 3)) + 0.07 * UP
        for side in (0, 1):
            own = foot == side
            keys = np.c_[places.real, kicks, places.imag][own]
            path, index, way = self.move(counts[own], keys, sharp=1)
            ankles[:, side] += path
            ankles[:, side, 1] += np.minimum(lifts[own][index], 0.4) * np.sin(np.pi * way) ** 1.5
        weight = self.move(counts[~taps], SIDES[foot[~taps]], late=rng.uniform(0, 0.3))[0]
        lean = rng.uniform(0.2, 0.8) * weight[:, None] * (ankles[:, 0] - ankles[:, 1]) / 2
        return ankles, gaussian_filter1d(ankles.mean(axis=1), 2.5, axis=0) + lean, weight

    def wrists(self) -> np.ndarray:
        """Each wrist, seen from its shoulder."""
        rng, frames = self.rng, len(self.beats)
        rest = np.array([[0.05, -0.5, 0.08], [0.05, -0.3, 0.28], [0.15, -0.1, 0.35]][rng.integers(3)])
        counts = self.rhythm(float(rng.choice([0.3, 0.7, 0.9, 1])), float(rng.choice([0, 0, 0.15, 0.5])))
        keys = self.keys(len(counts), 2, 3) * [0.35, 0.5, 0.25] + [0.08, -0.08, 0.2]
        both = rng.random(len(counts)) < rng.random()
        keys[both, 1] = keys[both, 0] * [rng.choice([1, 1, -1]), 1, 1]
        path, index, way = self.move(counts, keys)
        arcs = rng.normal(0, rng.uniform(0, 0.12), keys.shape)[index] * np.sin(np.pi * way)[:, None, None]
        reach = rng.choice([0.6, 1, 1.4] if self.street else [0.15, 0.5, 1, 1]) * self.swell()[:, None, None]
        free = rest + reach * (path + arcs - rest) + rng.uniform(0, 0.12) * wander(rng, frames, 0.7, 2, 3)
        length = np.linalg.norm(free, axis=-1, keepdims=True)
        return free * np.minimum(0.57 / length, 1) * np.c_[SIDES, np.ones((2, 2))]

    def facing(self) -> np.ndarray:
        rng, counts = self.rng, np.arange(0, BEATS, self.rng.choice([2, 4, 4]), dtype=float)
        turns = rng.choice([-2, -1, -0.5, 0.5, 1, 2], len(counts)) * (
            rng.random(len(counts)) < rng.choice([0, 0.1, 0.3])
        )
        turned = np.interp(
            self.beats, np.r_[counts, counts + BEATS, counts + 2 * BEATS], np.tile(turns, 3).cumsum()
        )
        return np.pi * gaussian_filter1d(turned - turned[0], 3) + self.channel(0.6)


def choreographed(rng: np.random.Generator, beats: np.ndarray) -> np.ndarray:
    """Joints (frames, 17, 3) for these positions in beats."""
    dancer = _Dancer(rng, beats - np.floor(beats[0]))
    frames, name = len(beats), rng.choice(STREET_FEET if dancer.street else FEET)
    ankles, pelvis, side = dancer.feet(name)
    smooth = name in ("bachata", "salsa", "cha-cha")
    dip = dancer.dip() * dancer.swell() * rng.uniform(0, 0.035 if smooth else 0.12)
    pelvis[:, 0] += rng.uniform(0, 0.06) * side + dancer.channel(0.08) * dancer.swell()
    pelvis[:, 1] = 0.88 - dip - np.abs(dancer.channel(0.05 if smooth else 0.25)) * dancer.swell()
    lean, bow, twist = (
        dancer.channel(0.5, 3).T * dancer.swell() + rng.uniform(0, 0.12) * wander(rng, frames, 0.8, 3).T
    )
    bow += rng.uniform(-0.05, 0.15) + dip * rng.uniform(-1, 3)
    torso = (
        rotation(2, 0.6 * lean + rng.uniform(-0.06, 0.12) * side)
        @ rotation(0, bow)
        @ rotation(1, 1.5 * twist)
    )
    head = (
        torso @ rotation(0, dip * rng.uniform(0, 5) + dancer.channel(0.5)) @ rotation(1, dancer.channel(0.8))
    )
    joints = build_body(ankles, pelvis, torso, head, dancer.wrists())
    joints[:, HIPS, 1] += np.outer(rng.uniform(0, 0.03) * side, SIDES)
    joints[:, SHOULDERS, 1] += dancer.channel(0.03, 2)
    if dancer.street and rng.random() < 0.35:
        joints[..., 1] += dancer.hops()[:, None]
    centre = gaussian_filter1d(pelvis, 8, axis=0)[:, None] * [1, 0, 1]
    joints = (
        turn(joints - centre, dancer.facing())
        + centre
        + rng.uniform(0, 0.25) * wander(rng, frames, 2, 1, 3) * [1, 0, 1]
    )
    return gaussian_filter1d(joints, rng.uniform(0.3, 1.3), axis=0)


def plain(rng: np.random.Generator, beats: np.ndarray, standing: np.ndarray, kind: str) -> np.ndarray:
    """One even move of the pose `standing`, as a beginner or a stick figure would make it."""
    height = standing[:, 1] / standing[:, 1].max()
    follows = np.clip(rng.choice([0, 0, 1]) + height * rng.choice([1, 2, 9]), 0, 1)
    size = np.exp(rng.uniform(np.log(0.015), np.log(0.13)))
    joints = np.tile(standing, (len(beats), 1, 1))
    down, across = (1 + np.cos(2 * np.pi * beats)) / 2, np.cos(np.pi * beats)
    if kind == "bounce":
        joints[..., 1] -= size * np.outer(down ** rng.choice([0.5, 1, 1, 2]), follows)
        joints[:, KNEES, 0] += np.outer(down, SIDES) * size * rng.choice([0, 0, 0.7])
        joints[:, 7:11, 1] -= down[:, None] * size * rng.choice([0, 0, 1]) * [0.5, 0.5, 1, 1]
    elif kind == "sway":
        joints[..., 0] += 1.5 * size * np.outer(across, follows)
    elif kind == "nod":
        joints[:, HEAD, 1] -= np.outer(down, [1, 1, 1, *[rng.random()] * 2]) * min(size, 0.07)
    elif kind == "clap":
        before_chest = np.array([0, rng.uniform(-0.3, 0), 0.3])
        joints[:, WRISTS] = joints[:, SHOULDERS].mean(axis=1, keepdims=True) + before_chest
        joints[:, WRISTS, 0] += np.outer(0.02 + (0.05 + 1.5 * size) * (1 - down), SIDES)
        joints[:, ELBOWS, 0] += np.outer(1 - down, SIDES) * size * rng.uniform(0, 0.7)
    else:
        lift = np.maximum(np.outer(np.sin(np.pi * beats), SIDES), 0) ** rng.choice([1, 2])
        joints[:, ANKLES, 1] += 2 * size * lift
        joints[:, KNEES, 1] += rng.uniform(0.8, 2) * size * lift
        joints[:, :13, 0] += rng.choice([0, 0.5]) * size * across[:, None]
    joints[:, HEAD, 1] -= rng.choice([0, 0.02]) * down[:, None]
    return joints
