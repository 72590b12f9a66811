"""Adapt the shipped networks to one dancer's examples."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import wilcoxon

from dancebeat.api import track_events
from dancebeat.core.frames import FIELDS
from dancebeat.core.grid import RATE
from dancebeat.core.skeleton import MIRRORED
from dancebeat.errors import DancebeatError
from dancebeat.formats.examples import SUFFIX, Example, observations_in, read_example
from dancebeat.formats.safe_writing import check_writable
from dancebeat.options import Options
from dancebeat.system.folders import files_in
from dancebeat.tracking.model import load_models
from dancebeat.tracking.scoring import score
from dancebeat_models.data.bystanders import bystander
from dancebeat_models.data.filming import estimate_keypoints
from dancebeat_models.data.motion_clips import mirror_motion
from dancebeat_models.data.performances import Clip, ClipMaker
from dancebeat_models.data.signals import interpolate
from dancebeat_models.export import export, load_network
from dancebeat_models.recipes import Recipe
from dancebeat_models.training import fit

STEPS, FRAMES = 200, 150
MIN_VIDEOS, MIN_S, FOLDS = 6, 7, 3
LUCK = 0.05  # a gain counts if chance alone would give it less often than this
IDLE = 0.1  # examples are all dancing, so alone they would teach that everything is


def finetune(folder: Path, output: Path, steps: int | None, overwrite: bool = False) -> Iterator[str]:
    """Writes each network that does better on videos that it has not seen, and reports on all."""
    examples = [read_example(path) for path in files_in(folder, SUFFIX)]
    if not examples:
        raise DancebeatError(f"{folder} has no *{SUFFIX} files. Make them with `dancebeat label`.")
    usable = {kind: _usable(examples, kind) for kind in FIELDS}
    kinds = [kind for kind, videos in usable.items() if len(videos) >= MIN_VIDEOS]
    if not kinds:
        raise DancebeatError(
            f"Too few videos to judge by: label at least {MIN_VIDEOS} separate takes of {MIN_S} s or more."
        )
    check_writable([output / f"{kind}.onnx" for kind in kinds], overwrite)
    for kind in kinds:
        videos = usable[kind]
        before = np.array([_f_measure(video, ()) for video in videos])
        after = _unseen_scores(videos, kind, steps)
        report = f"{kind}: live F on {len(videos)} whole videos, each left out of training in turn, "
        report += f"was {before.mean():.1f}, and is now {after.mean():.1f}; {sum(after > before)} gained."
        if (after == before).all() or wilcoxon(after - before, alternative="greater").pvalue > LUCK:
            yield f"{report} That is no better than chance would give, so nothing was written."
        else:
            _adapt(videos, kind, steps, output / f"{kind}.onnx")
            yield f"{report} Load it with --model {output}"


def _usable(examples: list[Example], kind: str) -> list[Example]:
    """Of each long enough example, the stretch that has beats."""
    usable = []
    for example in examples:
        if kind in example and len(beats := example["beats"]) > 5:
            first, last = np.clip(beats[[0, -1]] * RATE, 0, len(example[kind])).round().astype(int)
            if last - first >= 1.1 * FRAMES:
                usable.append({kind: example[kind][first:last], "beats": beats - first / RATE})
    return usable


def _unseen_scores(videos: list[Example], kind: str, steps: int | None) -> np.ndarray:
    """A part of a video would not do: the network would learn that video's own delay, and score on it."""
    scores, folds = np.zeros(len(videos)), np.arange(len(videos)) * FOLDS // len(videos)
    with TemporaryDirectory() as scratch:
        for fold in range(FOLDS):
            others = [videos[index] for index in np.flatnonzero(folds != fold)]
            _adapt(others, kind, steps, model := Path(scratch, f"{fold}.onnx"))
            for index in np.flatnonzero(folds == fold):
                scores[index] = _f_measure(videos[index], (model,))
    return scores


def _adapt(videos: list[Example], kind: str, steps: int | None, path: Path) -> None:
    shipped = load_models()[kind]
    network = load_network(shipped.path)
    recipe = Recipe(network.shape, steps=steps or STEPS, batch=16, frames=FRAMES, pace=0.4)
    fit([network], recipe, _clip_maker(videos, kind))
    export(network, path, shipped.licence, shipped.own_tuning)


def _clip_maker(examples: list[Example], kind: str) -> ClipMaker:
    lengths = np.array([len(example[kind]) for example in examples])

    def clip(rng: np.random.Generator) -> Clip:
        example = examples[rng.choice(len(examples), p=lengths / lengths.sum())]
        samples, beats = example[kind], example["beats"]
        if rng.random() < IDLE:
            never = np.full(FRAMES, np.nan)
            return _idle_samples(rng, samples, kind), never, never
        speed = min(np.exp(rng.normal(0, 0.08)), (len(samples) - 1) / FRAMES)
        steps = rng.uniform(0, len(samples) - speed * FRAMES) + speed * np.arange(FRAMES)
        samples = interpolate(samples, steps)
        mirror = rng.random() < 0.5
        if kind == "pose":
            samples[..., 2] *= interpolate((example[kind][..., 2] > 0).astype(np.float32), steps) > 0.999
            samples = samples[:, MIRRORED] * [-1, 1, 1] if mirror else samples
        else:
            samples = (mirror_motion(samples) if mirror else samples) * rng.lognormal(0, 0.15, samples.shape)
        bpm = speed * 60 / np.interp(steps / RATE, beats, np.gradient(beats))
        return samples, np.interp(steps / RATE, beats, np.arange(len(beats))), bpm

    return clip


def _idle_samples(rng: np.random.Generator, samples: np.ndarray, kind: str) -> np.ndarray:
    if kind == "pose":
        return estimate_keypoints(rng, bystander(rng, FRAMES, []), faults=0.5)
    scattered = samples[rng.integers(len(samples), size=FRAMES)] * (rng.random((FRAMES, 1)) < 0.6)
    return interpolate(scattered, np.cumsum(rng.exponential(0.1, FRAMES))) * rng.choice([0, 0.1, 0.5])


def _f_measure(example: Example, models: tuple[Path, ...]) -> float:
    seen, options = observations_in(example), Options(model=models, latency=100, min_confidence=0)
    beats = example["beats"][example["beats"] < len(seen) / RATE]
    return 100 * score(beats, track_events(seen, options, causal=True).times, skip=3)["F"]
