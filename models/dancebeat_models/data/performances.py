"""Endless labelled 3D motion: recombined recordings, procedural dancers, and people not dancing."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from dancebeat.core.grid import RATE
from dancebeat.core.skeleton import ELBOWS, HIPS, SHOULDERS, WRISTS
from dancebeat_models.data.amateurs import plain_dancer, procedural_dancer
from dancebeat_models.data.bystanders import bystander
from dancebeat_models.data.choreography import SMALL_MOVES
from dancebeat_models.data.dances import Dances
from dancebeat_models.data.sequence import Sequence
from dancebeat_models.data.signals import interpolate, irregular, wander

SLOWEST_BPM, FASTEST_BPM = 41, 218

Clip = tuple[np.ndarray, ...]  # at each frame: the sample, position in beats, BPM, and for pose the move
ClipMaker = Callable[[np.random.Generator], Clip]


@dataclass(frozen=True)
class Mix:
    """Shares of the training clips."""

    amateurs: float = 0.12
    plain: float = 0.3  # of the procedural dancers, and half as many again keep to simple moves
    small: float = 0.0  # of the leads, who only nod or clap: in time if they dance, and out of time if not
    idle: float = 0.08
    recombined: float = 0.55  # of the recorded clips
    blended: float = 0.0  # of those too, with another take of the same move
    freezes: float = 0.15  # clips in which the dancer stands still for a while
    changes: float = 0.35  # clips that start, stop or change tempo on the way


@dataclass(frozen=True)
class Performance:
    joints: np.ndarray  # (frames, 17, 3)
    beats: np.ndarray  # position in beats at each frame; NaN while nobody dances
    bpm: np.ndarray
    move: np.ndarray | float = np.nan  # its number, if it has a name


def _frozen(rng: np.random.Generator, performance: Performance) -> Performance:
    frames = len(performance.joints)
    start = rng.uniform(-0.3, 0.8) * frames
    still = np.abs(np.arange(frames) - start - (half := rng.uniform(45, 200))) < half
    positions = np.cumsum(gaussian_filter1d(1.0 - still, rng.uniform(0.5, 4))) - 1
    breathing = rng.choice([0, 0.003, 0.015]) * wander(rng, frames, 1.2, 1, 3)
    nearest = np.rint(positions).astype(int).clip(0)
    bpm = np.where(still, np.nan, performance.bpm[nearest])
    beats = performance.beats[nearest] + (positions - nearest) * bpm / 60 / RATE
    return Performance(interpolate(performance.joints, positions) + breathing, beats, bpm, performance.move)


class Repertoire:
    def __init__(self, sequences: list[Sequence], mix: Mix) -> None:
        self.mix, self.idle = mix, [sequence for sequence in sequences if not len(sequence.beat_times)]
        self.dances = Dances([sequence for sequence in sequences if len(sequence.beat_times)], mix.blended)

    def perform(self, rng: np.random.Generator, frames: int) -> Performance:
        first = self._act(rng, frames, self.mix.idle)
        if rng.random() < self.mix.freezes:
            return _frozen(rng, first)
        if rng.random() >= self.mix.changes:
            return first
        first, second = rng.permutation(np.array([first, self._act(rng, frames, 0.4)]))
        fade = np.clip((np.arange(frames) - rng.uniform(0.2, 0.8) * frames) / 12 + 0.5, 0, 1)
        return Performance(
            first.joints + fade[:, None, None] * (second.joints - first.joints),
            np.where(fade < 0.5, first.beats, second.beats),
            np.where(fade < 0.5, first.bpm, second.bpm),
            np.where(fade < 0.5, first.move, second.move),
        )

    def partner(self, rng: np.random.Generator, lead: Performance) -> np.ndarray:
        """Somebody else, dancing to the same beat."""
        if np.isnan(lead.beats).all():
            return bystander(rng, len(lead.beats), self.idle)
        if np.isnan(lead.beats).any() or lead.bpm.std() > 3 or rng.random() < 0.4:
            late = np.arange(len(lead.beats)) - rng.uniform(-1, 2.5)
            return interpolate(lead.joints, late) * [rng.choice([-1, 1]), 1, 1]
        if rng.random() < self.mix.amateurs:
            return self._procedural(rng, lead.beats)
        return self._borrow(rng, lead.beats, lead.bpm[0])

    def _act(self, rng: np.random.Generator, frames: int, idle: float) -> Performance:
        small = rng.random() < self.mix.small
        if rng.random() < idle:
            joints = (
                plain_dancer(rng, irregular(rng, frames), SMALL_MOVES)
                if small
                else bystander(rng, frames, self.idle)
            )
            return Performance(joints, np.full(frames, np.nan), np.full(frames, np.nan))
        amateur = small or rng.random() < self.mix.amateurs
        if amateur:
            tempo = np.exp(
                rng.uniform(*np.log([SLOWEST_BPM, FASTEST_BPM]))
                if rng.random() < 0.4
                else rng.normal(4.74, 0.22)
            )
        else:
            index = self.dances.choose(rng)
            tempo = self.dances.tempi[index] * np.exp(rng.normal(0.02, 0.08 if rng.random() < 0.7 else 0.2))
        bpm = np.clip(
            tempo * (1 + rng.choice([0, 0, 0.015]) * wander(rng, frames, 4)), SLOWEST_BPM, FASTEST_BPM
        )
        beats = rng.uniform(0, 64) + np.cumsum(bpm) / 60 / RATE
        if small:
            return Performance(plain_dancer(rng, beats, SMALL_MOVES), beats, bpm)
        if amateur:
            return Performance(self._procedural(rng, beats), beats, bpm)
        joints = self.dances.play(rng, index, beats)
        if rng.random() < self.mix.recombined:
            joints = self._recombine(rng, joints, beats, bpm[0])
        return Performance(joints, beats, bpm, self.dances.moves[index])

    def _borrow(self, rng: np.random.Generator, beats: np.ndarray, bpm: float) -> np.ndarray:
        """Another dance of a similar tempo, at the same phase."""
        return self.dances.play(rng, self.dances.choose(rng, bpm), beats + rng.integers(64))

    def _procedural(self, rng: np.random.Generator, beats: np.ndarray) -> np.ndarray:
        return procedural_dancer(rng, beats, self.mix.plain)

    def _recombine(
        self, rng: np.random.Generator, joints: np.ndarray, beats: np.ndarray, bpm: float
    ) -> np.ndarray:
        amateur = rng.random() < self.mix.amateurs
        other = self._procedural(rng, beats) if amateur else self._borrow(rng, beats, bpm)
        way = rng.random()
        if way < 0.35:
            for arm in (ELBOWS, WRISTS):
                joints[:, arm] = joints[:, SHOULDERS] + other[:, arm] - other[:, SHOULDERS]
        elif way < 0.6:
            joints[:, :11] = other[:, :11] + (joints - other)[:, HIPS].mean(axis=1, keepdims=True)
        elif way < 0.8:
            share = np.clip(0.35 + 0.6 * wander(rng, len(beats), 2), 0, 1)
            joints += share[:, None, None] * (other - joints)
        if rng.random() < 0.5:  # ordinary people move less, and less sharply
            slow = gaussian_filter1d(joints, 12, axis=0, truncate=2)
            joints = slow + rng.uniform(0.35, 1) * (gaussian_filter1d(joints, rng.uniform(0.3, 2), 0) - slow)
        return joints
