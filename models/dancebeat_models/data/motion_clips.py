"""Training clips for the motion network. Drawing is slow, so scenes are stored, then retimed and mixed."""

from pathlib import Path

import cv2
import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from dancebeat.core.grid import RATE, on_grid
from dancebeat.core.motion_layout import MOTION_SIZE, UPPER_HALF, mirror_motion
from dancebeat.formats.safe_writing import atomic
from dancebeat.vision.motion import MotionVision
from dancebeat_models.data.performances import Clip, ClipMaker, Repertoire
from dancebeat_models.data.scenes import film
from dancebeat_models.data.signals import interpolate, wander
from dancebeat_models.recipes import Recipe

SCENE_FRAMES = 330
SHOT_FRAMES = (170, 290)
SCENES_A_FILE = 50


def _draw_scene(rng: np.random.Generator, repertoire: Repertoire) -> np.ndarray:
    """A row a step: the motion vector, the position in beats, the BPM."""
    performance, vision = repertoire.perform(rng, SCENE_FRAMES), MotionVision()
    seen = {time: vision.see(time, picture) for time, picture in film(rng, repertoire, performance)}
    vectors = {time: vector for time, vector in seen.items() if vector is not None}
    vectors[SCENE_FRAMES / RATE] = np.zeros(MOTION_SIZE, np.float32)
    motion = on_grid(np.array(list(vectors)), list(vectors.values()), RATE, keypoints=False)[:SCENE_FRAMES]
    return np.column_stack([motion, performance.beats, performance.bpm]).astype(np.float32)


def _draw_file(repertoire: Repertoire, seed: int, path: Path, numbers: range) -> None:
    cv2.setNumThreads(0)
    rng = np.random.default_rng([seed, numbers.start, 1])
    with atomic(path) as temporary:
        np.save(temporary, [_draw_scene(rng, repertoire) for _ in numbers])


def stored_scenes(repertoire: Repertoire, recipe: Recipe, folder: Path) -> np.ndarray:
    """Drawn on every core, unless they are in `folder` already."""
    numbers, folder = range(recipe.scenes), folder.absolute()  # workers keep the directory they began in
    files = {folder / f"scenes-{n}.npy": numbers[n : n + SCENES_A_FILE] for n in numbers[::SCENES_A_FILE]}
    jobs = [
        delayed(_draw_file)(repertoire, recipe.seed, *file) for file in files.items() if not file[0].exists()
    ]
    list(tqdm(Parallel(-1, return_as="generator")(jobs), "drawing", len(jobs), unit_scale=SCENES_A_FILE))
    return np.concatenate([np.load(path) for path in files])


def motion_clip_maker(repertoire: Repertoire, recipe: Recipe, folder: Path) -> ClipMaker:
    scenes = stored_scenes(repertoire, recipe, folder)
    advance = np.diff(scenes[..., -2], axis=1)
    steady = scenes[((advance > 0) & (advance < 0.13)).all(axis=1) & (scenes[..., -1].std(axis=1) < 3)]
    tempi, dancing = steady[:, 0, -1], np.isfinite(scenes[..., -1]).all(axis=1)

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

    def shot(rng: np.random.Generator, frames: int) -> Clip:
        index = rng.integers(len(scenes))
        scene, speed = scenes[index], np.clip(np.exp(rng.normal(0, 0.08)), 0.8, (SCENE_FRAMES - 2) / frames)
        positions = np.arange(frames) * speed + max(0, rng.uniform(-10, SCENE_FRAMES - 5 - speed * frames))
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
                share = (
                    np.isin(np.arange(MOTION_SIZE), UPPER_HALF) if rng.random() < 0.5 else rng.uniform(0, 0.5)
                )
                motion += share * (other - motion)
        if dancing[index] and rng.random() < 0.6:  # turns and figures that keep no time with the steps
            other = scenes[rng.choice(np.flatnonzero(dancing)), :, :MOTION_SIZE]
            pace = rng.uniform(0.3, 0.9) * np.exp(0.7 * wander(rng, frames, 0.4))
            other = interpolate(other, rng.uniform(0, 60) + np.cumsum(pace)) * pace[:, None]
            motion += other * (rng.uniform(0, 2) * np.abs(motion).mean() / (np.abs(other).mean() + 1e-6))
        return motion, beats, bpm

    def clip(rng: np.random.Generator) -> Clip:
        """Shots end to end. The song goes on across a cut, or changes, or the dancing stops."""
        motion, beats, bpm = shot(rng, int(rng.integers(*SHOT_FRAMES)))
        while len(motion) < recipe.frames:
            frames, more = int(rng.integers(*SHOT_FRAMES)), None
            onward = beats[-1] + np.arange(1, frames + 1) * bpm[-1] / 60 / RATE, np.full(frames, bpm[-1])
            if len(steady) and np.isfinite(bpm[-1]) and rng.random() > recipe.mix.changes:
                more = in_step_with(rng, onward[0], bpm[-1])
            following = shot(rng, frames) if more is None else (more, *onward)
            motion, beats, bpm = (np.concatenate(pair) for pair in zip((motion, beats, bpm), following))
        frames = recipe.frames
        gains = rng.uniform(0, 0.35) * wander(rng, frames, 1, MOTION_SIZE) + rng.normal(0, 0.3)
        gains += rng.uniform(0, 0.25) * rng.standard_normal((frames, 1), np.float32)
        gains += rng.uniform(0, 0.25) * rng.standard_normal((frames, MOTION_SIZE), np.float32)
        return motion[:frames] * np.exp(gains * (rng.random() < 0.85)), beats[:frames], bpm[:frames]

    return clip
