"""Recorded dances, played for as long as is wanted and never twice alike."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from dancebeat.core.skeleton import ANKLES, ELBOWS, HIPS, JOINTS, KNEES, WRISTS
from dancebeat_models.data.sequence import Sequence
from dancebeat_models.data.signals import interpolate

BEAT = 40  # samples
BAR = 4 * BEAT
SEAMS_TRIED = 4
_FLOOR = np.array([1, 0, 1], np.float32)
_PART = np.zeros(JOINTS, int)  # of each joint: trunk, arms or legs
_PART[ELBOWS + WRISTS], _PART[KNEES + ANKLES] = 1, 2
_FADE = (0.5 - 0.5 * np.cos(np.linspace(0, np.pi, BEAT, dtype=np.float32)))[:, None, None]


def _sampled(sequence: Sequence) -> np.ndarray:
    joints = sequence.at(np.arange(sequence.beats * BEAT) / BEAT)
    joints -= joints[:, HIPS].mean(axis=(0, 1)) * _FLOOR
    travel = gaussian_filter1d(joints[:, HIPS].mean(axis=1), 3 * BEAT, axis=0)
    return joints - 0.7 * travel[:, None] * _FLOOR  # or the dancer leaves the picture


def _distance(joints: np.ndarray, other: np.ndarray) -> float:
    return np.abs(joints[::5] - other[::5]).mean()


def _looped(rng: np.random.Generator, joints: np.ndarray, beats: np.ndarray) -> np.ndarray:
    """Whole bars, joined where they fit. The seam falls at any phase, or it would give the beat away."""
    longest = max((len(joints) - 2 * BEAT) // BAR, 1)
    lengths = BAR * rng.integers(max(longest - 1, 1), longest + 1, SEAMS_TRIED)
    starts = rng.integers(len(joints) - lengths - BEAT)
    start, end = min(
        zip(starts, starts + lengths), key=lambda ends: _distance(*(joints[at : at + BEAT] for at in ends))
    )
    loop = joints[start : end + 1].copy()
    loop[:BEAT] += (1 - _FADE) * (joints[end : end + BEAT] - loop[:BEAT])
    return interpolate(loop, (beats * BEAT - start) % (end - start))


class Dances:
    """`blended` is the share of plays that are mixed with another take of the same move, if any."""

    def __init__(self, sequences: list[Sequence], blended: float) -> None:
        self.joints, self.blended = [_sampled(sequence) for sequence in sequences], blended
        self.tempi = np.array([sequence.bpm for sequence in sequences])
        self.lengths = np.array([sequence.beats for sequence in sequences], float)
        names = sorted({sequence.move for sequence in sequences} - {""})
        self.moves = np.array([names.index(s.move) if s.move else np.nan for s in sequences])

    def choose(self, rng: np.random.Generator, near_bpm: float | None = None) -> int:
        nearness = np.exp(-0.5 * (np.log(self.tempi / near_bpm) / 0.15) ** 2) if near_bpm else 1
        odds = self.lengths * nearness + 1e-9
        return rng.choice(len(odds), p=odds / odds.sum())

    def play(self, rng: np.random.Generator, index: int, beats: np.ndarray) -> np.ndarray:
        """The dance's bars begin where `beats` is a multiple of four."""
        joints = self.joints[index]
        alike = (self.moves == self.moves[index]) & (self.lengths == self.lengths[index])
        alike[index] = False
        if alike.any() and rng.random() < self.blended:
            # The nearer of two, because a take may start on the other foot. Below 0 it leads away.
            takes = [self.joints[other] for other in rng.choice(np.flatnonzero(alike), 2)]
            take = min(takes, key=lambda take: _distance(take, self.joints[index]))
            shares = rng.uniform(-0.4, 0.6) + rng.normal(0, 0.3, (3, 1))[_PART]
            joints = joints + shares.astype(np.float32) * (take - joints)
        return _looped(rng, joints, beats)
