"""Training clips for the motion network. Drawing is slow, so scenes are stored, then retimed and mixed."""

from pathlib import Path

import cv2
import numpy as np
from tqdm import trange

from dancebeat.core.grid import RATE, on_grid
from dancebeat.core.motion_layout import COLUMNS, DIRECTIONS, MOTION_SIZE, ROWS
from dancebeat.formats.safe_writing import atomic
from dancebeat.vision.motion import MotionVision
from dancebeat_models.data.performances import Clip, ClipMaker, Repertoire, wander
from dancebeat_models.data.scenes import film
from dancebeat_models.data.sequence import interpolate
from dancebeat_models.recipes import Recipe

SCENE_FRAMES = 330
SCENES_A_FILE = 100
_CELLS = np.arange(ROWS * COLUMNS * 3).reshape(ROWS, COLUMNS, 3)
_DIRECTIONS = _CELLS.size + np.arange(2 * DIRECTIONS).reshape(2, DIRECTIONS)
_MIRROR = np.r_[
    _CELLS[:, ::-1].ravel(), _DIRECTIONS[:, (DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS].ravel()
]
_UPPER = np.r_[_CELLS[: ROWS // 2].ravel(), _DIRECTIONS[0]]


def mirror_motion(motion: np.ndarray) -> np.ndarray:
    mirrored = motion[:, _MIRROR]
    mirrored[:, _CELLS[..., 0].ravel()] *= -1
    return mirrored


def _draw_scene(rng: np.random.Generator, repertoire: Repertoire) -> np.ndarray:
    """A row a step: the motion vector, the position in beats, the BPM."""
    performance, vision = repertoire.perform(rng, SCENE_FRAMES), MotionVision()
    seen = {time: vision.see(time, picture) for time, picture in film(rng, repertoire, performance)}
    vectors = {time: vector for time, vector in seen.items() if vector is not None}
    vectors[SCENE_FRAMES / RATE] = np.zeros(MOTION_SIZE, np.float32)
    motion = on_grid(np.array(list(vectors)), list(vectors.values()), RATE, keypoints=False)[:SCENE_FRAMES]
    return np.column_stack([motion, performance.beats, performance.bpm]).astype(np.float32)


def stored_scenes(repertoire: Repertoire, recipe: Recipe, folder: Path) -> np.ndarray:
    cv2.setNumThreads(0)
    parts = []
    for first in trange(0, recipe.scenes, SCENES_A_FILE, desc="drawing", unit_scale=SCENES_A_FILE):
        path, count = folder / f"scenes-{first}.npy", min(SCENES_A_FILE, recipe.scenes - first)
        if not path.exists():
            rng = np.random.default_rng([recipe.seed, first, 1])
            with atomic(path) as temporary:
                np.save(temporary, [_draw_scene(rng, repertoire) for _ in range(count)])
        parts.append(np.load(path))
    return np.concatenate(parts)


def motion_clip_maker(repertoire: Repertoire, recipe: Recipe, folder: Path) -> ClipMaker:
    scenes = stored_scenes(repertoire, recipe, folder)
    advance = np.diff(scenes[..., -2], axis=1)
    steady = scenes[((advance > 0) & (advance < 0.11)).all(axis=1) & (scenes[..., -1].std(axis=1) < 3)]
    tempi, steps = steady[:, 0, -1], np.arange(recipe.frames)

    def in_step_with(rng: np.random.Generator, beats: np.ndarray, bpm: float) -> np.ndarray | None:
        """Another scene, retimed to these beats."""
        odds = np.exp(-0.5 * (np.log(tempi / bpm) / 0.1) ** 2) + 1e-9
        other = steady[rng.choice(len(odds), p=odds / odds.sum())]
        first, last = np.ceil(other[0, -2] - beats[0]), np.floor(other[-1, -2] - beats[-1])
        if first > last:
            return None
        positions = np.interp(beats + rng.integers(first, last + 1), other[:, -2], np.arange(SCENE_FRAMES))
        motion = interpolate(other[:, :MOTION_SIZE], positions)
        return mirror_motion(motion) if rng.random() < 0.5 else motion

    def clip(rng: np.random.Generator) -> Clip:
        scene = scenes[rng.integers(len(scenes))]
        speed = np.clip(np.exp(rng.normal(0, 0.08)), 0.8, 1.2)
        positions = steps * speed + max(0, rng.uniform(-10, SCENE_FRAMES - 5 - speed * recipe.frames))
        motion = interpolate(scene[:, :MOTION_SIZE], positions)
        nearest = np.rint(positions).astype(int)
        beats = scene[nearest, -2] + (positions - nearest) * scene[nearest, -1] / 60 / RATE
        bpm = scene[nearest, -1] * speed
        if rng.random() < 0.5:
            motion = mirror_motion(motion)
        if len(steady) and bpm.std() < 3 and (np.diff(beats) > 0).all() and rng.random() < 0.5:
            other = in_step_with(rng, beats, bpm[0])
            if other is not None:
                other *= np.abs(motion).mean() / (np.abs(other).mean() + 1e-6)
                share = np.isin(np.arange(MOTION_SIZE), _UPPER) if rng.random() < 0.5 else rng.uniform(0, 0.5)
                motion += share * (other - motion)
        elif rng.random() < 0.3:  # movement that keeps no time with the dance
            other = scenes[rng.integers(len(scenes)), :, :MOTION_SIZE]
            other = interpolate(other, 165 + np.cumsum(0.8 * wander(rng, recipe.frames, 0.7)))
            motion += other * (rng.uniform(0, 0.7) * np.abs(motion).mean() / (np.abs(other).mean() + 1e-6))
        gains = rng.uniform(0, 0.35) * wander(rng, recipe.frames, 1, MOTION_SIZE) + rng.normal(0, 0.3)
        gains += rng.uniform(0, 0.25) * rng.standard_normal((recipe.frames, 1), np.float32)
        gains += rng.uniform(0, 0.25) * rng.standard_normal(motion.shape, np.float32)
        return motion * np.exp(gains), beats, bpm

    return clip
