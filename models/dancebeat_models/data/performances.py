"""Endless labelled 3D motion: recombined AIST++ dances, procedural amateurs, and people not dancing."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from dancebeat.core.grid import RATE
from dancebeat.core.skeleton import ELBOWS, HIPS, SHOULDERS, WRISTS
from dancebeat.drawing.synthetic_dancer import ARMS, STEPS, Style, animate
from dancebeat_models.data.sequence import Sequence, interpolate

SAMPLES_PER_BEAT = 40
SEAM_BEATS = 4

Clip = tuple[np.ndarray, np.ndarray, np.ndarray]  # samples, position in beats and BPM, at each frame
ClipMaker = Callable[[np.random.Generator], Clip]


@dataclass(frozen=True)
class Mix:
    """Shares of the training clips."""

    amateurs: float = 0.2
    idle: float = 0.08
    recombined: float = 0.55  # of the AIST++ clips
    changes: float = 0.15  # clips that start, stop or change tempo on the way


@dataclass(frozen=True)
class Performance:
    joints: np.ndarray  # (frames, 17, 3)
    beats: np.ndarray  # position in beats at each frame; NaN while nobody dances
    bpm: np.ndarray


def wander(rng: np.random.Generator, frames: int, seconds: float, *shape: int) -> np.ndarray:
    """Smooth noise of about unit size that takes `seconds` to change."""
    way = np.arange(frames) / (seconds * RATE) + rng.random()
    knots = rng.standard_normal((int(way[-1]) + 2, *shape), np.float32)
    return interpolate(knots, np.floor(way) + 0.5 - 0.5 * np.cos(np.pi * (way % 1)))


def _loop(sequence: Sequence) -> np.ndarray:
    """Fade the end into the start. Both ends lie on a beat, and a network must never see one."""
    joints = sequence.at(np.arange(sequence.beats * SAMPLES_PER_BEAT) / SAMPLES_PER_BEAT)
    joints -= joints[:, HIPS].mean(axis=(0, 1)) * np.array([1, 0, 1], np.float32)
    seam = SEAM_BEATS * SAMPLES_PER_BEAT
    fade = (0.5 - 0.5 * np.cos(np.linspace(0, np.pi, seam, dtype=np.float32)))[:, None, None]
    joints[:seam] = fade * joints[:seam] + (1 - fade) * joints[-seam:]
    return joints[: len(joints) - seam + 1]


class Repertoire:
    def __init__(self, sequences: list[Sequence], mix: Mix) -> None:
        self.mix = mix
        self.loops = [_loop(sequence) for sequence in sequences]
        self.tempi = np.array([sequence.bpm for sequence in sequences])
        self.lengths = np.array([sequence.beats for sequence in sequences], float)

    def perform(self, rng: np.random.Generator, frames: int) -> Performance:
        first = self._act(rng, frames, self.mix.idle)
        if rng.random() >= self.mix.changes:
            return first
        first, second = rng.permutation(np.array([first, self._act(rng, frames, 0.4)]))
        fade = np.clip((np.arange(frames) - rng.uniform(0.2, 0.8) * frames) / 12 + 0.5, 0, 1)
        return Performance(
            first.joints + fade[:, None, None] * (second.joints - first.joints),
            np.where(fade < 0.5, first.beats, second.beats),
            np.where(fade < 0.5, first.bpm, second.bpm),
        )

    def partner(self, rng: np.random.Generator, lead: Performance) -> np.ndarray:
        """Somebody else, dancing to the same beat."""
        if np.isnan(lead.beats).any() or rng.random() < 0.5:
            return lead.joints * [-1, 1, 1]
        if rng.random() < self.mix.amateurs:
            return _amateur(rng, lead.beats)
        return self._borrow(rng, lead.beats, lead.bpm[0])

    def _act(self, rng: np.random.Generator, frames: int, idle: float) -> Performance:
        if rng.random() < idle:
            return Performance(idler(rng, frames), np.full(frames, np.nan), np.full(frames, np.nan))
        amateur = rng.random() < self.mix.amateurs
        if amateur:
            tempo = rng.uniform(64, 176) if rng.random() < 0.6 else rng.uniform(90, 140)
        else:
            index = rng.choice(len(self.loops), p=self.lengths / self.lengths.sum())
            tempo = self.tempi[index] * np.exp(rng.normal(0.02, 0.08 if rng.random() < 0.7 else 0.2))
        bpm = np.clip(tempo * (1 + rng.choice([0, 0, 0.015]) * wander(rng, frames, 4)), 62, 178)
        beats = rng.uniform(0, 64) + np.cumsum(bpm) / 60 / RATE
        if amateur:
            return Performance(_amateur(rng, beats), beats, bpm)
        joints = self._play(index, beats + rng.integers(64))
        if rng.random() < self.mix.recombined:
            joints = self._recombine(rng, joints, beats, bpm[0])
        return Performance(joints, beats, bpm)

    def _play(self, index: int, beats: np.ndarray) -> np.ndarray:
        loop = self.loops[index]
        return interpolate(loop, beats * SAMPLES_PER_BEAT % (len(loop) - 1))

    def _borrow(self, rng: np.random.Generator, beats: np.ndarray, bpm: float) -> np.ndarray:
        """Another dance of a similar tempo, at the same phase."""
        odds = self.lengths * np.exp(-0.5 * (np.log(self.tempi / bpm) / 0.15) ** 2)
        return self._play(rng.choice(len(odds), p=odds / odds.sum()), beats + rng.integers(64))

    def _recombine(
        self, rng: np.random.Generator, joints: np.ndarray, beats: np.ndarray, bpm: float
    ) -> np.ndarray:
        amateur = rng.random() < self.mix.amateurs
        other = _amateur(rng, beats) if amateur else self._borrow(rng, beats, bpm)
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


def _style(rng: np.random.Generator) -> Style:
    full = Style(
        bounce=rng.uniform(0.015, 0.12),
        sway=rng.uniform(0.03, 0.22),
        hips=rng.uniform(0.02, 0.1),
        nod=rng.uniform(0.15, 0.6),
        twist=rng.uniform(0.1, 0.5),
        arms=rng.choice([*ARMS, "gesture", "gesture", "clap"]),
        feet=rng.choice([*STEPS, "side-steps"]),
    )
    if rng.random() < 0.3:
        parts = [rng.choice(["bounce", "sway", "nod", "arms"])]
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
    joints = animate(_style(rng), lambda: beats + late + rng.normal(0, sloppy), rng)
    if rng.random() < 0.5:  # figures that ignore the beat, as a partner's lead does
        free = animate(Style(arms="gesture", twist=0.6, sway=0.1), lambda: _irregular(rng, frames), rng)
        joints += rng.uniform(0.2, 1) * (free - free.mean(axis=0))
    if rng.random() < 0.3:
        joints = turn(joints, 1.5 * wander(rng, frames, 2))
    return joints + rng.uniform(0, 0.15) * wander(rng, frames, 2, 1, 3) * [1, 0.1, 1]


def _irregular(rng: np.random.Generator, frames: int) -> np.ndarray:
    gaps = np.exp(rng.normal(rng.uniform(-0.3, 0.8), 0.7, 64 + frames // 10)) + 0.2
    return np.interp(np.arange(frames) / RATE + 3, np.cumsum(gaps) - gaps[0], np.arange(len(gaps)))


def idler(rng: np.random.Generator, frames: int) -> np.ndarray:
    """Standing, fidgeting, moving with no pulse, or walking somewhere."""
    style, kind = _style(rng), rng.random()
    if kind < 0.3:
        steps = np.arange(frames) / RATE * rng.uniform(1.3, 2.1) + rng.uniform(0, 2)
        walk = Style(
            bounce=rng.uniform(0.01, 0.04), arms="swing", reach=rng.random(), feet="march", hips=0.02
        )
        joints = animate(replace(walk, stride=0.2), lambda: steps, rng)
        stride = rng.uniform(0.35, 0.7)
        swing = np.outer(np.cos(np.pi * steps), [-1, 1]) * stride / 2
        joints[:, 13:, 2] += np.concatenate([swing / 2, swing], axis=1)
        joints[..., 2] += stride * (steps - steps.mean())[:, None]
        return turn(joints, np.full(frames, rng.uniform(0, 2 * np.pi)))
    shared = _irregular(rng, frames)
    joints = animate(style, lambda: shared if kind < 0.5 else _irregular(rng, frames), rng)
    joints = joints[0] + (joints - joints[0]) * rng.choice([0, 0.1, 0.4, 1, 1])
    return joints + rng.uniform(0, 0.03) * wander(rng, frames, 1.5, 1, 3)


def turn(joints: np.ndarray, angle: np.ndarray) -> np.ndarray:
    """Rotate about the vertical by one angle a frame."""
    floor = (joints[..., 0] + 1j * joints[..., 2]) * np.exp(1j * angle).reshape(-1, *[1] * (joints.ndim - 2))
    return np.stack([floor.real, joints[..., 1], floor.imag], axis=-1)
