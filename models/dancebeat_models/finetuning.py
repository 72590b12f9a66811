"""Adapt the shipped networks to one dancer's examples."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from dancebeat.api import track_events
from dancebeat.editing.examples import FIELDS, SUFFIX, Example, read_example
from dancebeat.errors import DancebeatError
from dancebeat.files import atomic
from dancebeat.frames import Observation
from dancebeat.options import Options
from dancebeat.scoring import average, score
from dancebeat.skeleton import MIRRORED
from dancebeat.tracking.features import RATE
from dancebeat.tracking.model import WEIGHTS
from dancebeat_models.aist import interpolate
from dancebeat_models.export import export, load_network
from dancebeat_models.filming import estimate_keypoints
from dancebeat_models.motion_clips import mirror_motion
from dancebeat_models.performances import Clip, ClipMaker, idler
from dancebeat_models.recipes import Recipe
from dancebeat_models.training import fit

STEPS, FRAMES = 200, 150
HELD_OUT, MIN_S = 0.25, 7  # no part is shorter than MIN_S
IDLE = 0.1  # examples are all dancing, so alone they would teach that everything is


def finetune(folder: Path, output: Path, steps: int | None) -> Iterator[str]:
    """Writes each network that got better, and reports on all."""
    examples = [read_example(path) for path in sorted(folder.glob(f"*{SUFFIX}"))]
    if not examples:
        raise DancebeatError(f"{folder} has no *{SUFFIX} files. Make them with `dancebeat label`.")
    for kind in FIELDS:
        if not any(kind in example for example in examples):
            continue
        training, held_out = _split(
            [_part(example, kind, 0, 1) for example in examples if kind in example], kind
        )
        network = load_network(WEIGHTS / f"{kind}.onnx")
        recipe = Recipe(network.shape, steps=steps or STEPS, frames=FRAMES, pace=0.1)
        fit(network, recipe, _clip_maker(training, kind))
        with TemporaryDirectory() as scratch:
            export(network, candidate := Path(scratch, f"{kind}.onnx"))
            before, after = (_f_measure(held_out, kind, models) for models in ((), (candidate,)))
            seconds = sum(len(part[kind]) for part in held_out) / RATE
            report = f"{kind}: live F on {seconds:.0f} s held out was {before:.1f}, and is now {after:.1f}."
            if after <= before:
                yield f"{report} That is no better, so nothing was written."
                continue
            with atomic(output / candidate.name) as temporary:
                shutil.copyfile(candidate, temporary)
        yield f"{report} Load it with --model {output}"


def _part(example: Example, kind: str, start: float, end: float) -> Example:
    """A share of the stretch that has beats."""
    samples, beats = example[kind], example["beats"]
    low, high = np.clip(beats[[0, -1]] * RATE, 0, len(samples)) if len(beats) else (0, 0)
    first, last = (round(low + share * (high - low)) for share in (start, end))
    times = beats - first / RATE
    return {kind: samples[first:last], "beats": times[(times > -1) & (times < (last - first) / RATE + 1)]}


def _split(examples: list[Example], kind: str) -> tuple[list[Example], list[Example]]:
    """The end of each long example is held out, and every fourth short one."""
    usable = [e for e in examples if len(e[kind]) >= FRAMES * 1.1 and len(e["beats"]) > 5]
    long = [e for e in usable if len(e[kind]) * HELD_OUT >= MIN_S * RATE]
    short = [e for e in usable if len(e[kind]) * HELD_OUT < MIN_S * RATE]
    training = [_part(e, kind, 0, 1 - HELD_OUT) for e in long] + [
        e for i, e in enumerate(short) if i % 4 != 1
    ]
    held_out = [_part(e, kind, 1 - HELD_OUT, 1) for e in long] + short[1::4]
    if not training or not held_out:
        raise DancebeatError(
            "Too little to learn from: label one video of 30 s, or two of 7 s, at the least."
        )
    return training, held_out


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
        return estimate_keypoints(rng, idler(rng, FRAMES), faults=0.5)
    scattered = samples[rng.integers(len(samples), size=FRAMES)] * (rng.random((FRAMES, 1)) < 0.6)
    return interpolate(scattered, np.cumsum(rng.exponential(0.1, FRAMES))) * rng.choice([0, 0.1, 0.5])


def _f_measure(examples: list[Example], kind: str, models: tuple[Path, ...]) -> float:
    options, field, scores = Options(model=models, latency=100, min_confidence=0), FIELDS[kind], []
    for example in examples:
        seen = [Observation(step / RATE, **{field: sample}) for step, sample in enumerate(example[kind])]
        beats = example["beats"][example["beats"] < len(seen) / RATE]
        scores.append(score(beats, track_events(seen, options, causal=True).times, skip=3))
    return average(scores)["F"]
