"""Fit the confidence for each set of streams, live and offline, and store it in the models' metadata.

A moment is right if somebody dances at the believed tempo, up to an octave. Studio keypoints have
a dependable phase, so there the beat must also lie within the scoring window. They count a
second time with joints dropped, because users' keypoints are seldom whole.
"""

import cmath
import json
import math
from collections.abc import Iterator

import numpy as np
import onnx
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks import Clip, benchmark_clips, parser_for, sets, video_clips, with_joints_dropped
from dancebeat.core.frames import FIELDS
from dancebeat.core.grid import RATE
from dancebeat.core.timeline import wrap
from dancebeat.formats.safe_writing import atomic
from dancebeat.options import Options
from dancebeat.tracking.decoder import Decoder
from dancebeat.tracking.evidence import UPDATE_STEPS
from dancebeat.tracking.evidence_stream import leading_kind
from dancebeat.tracking.model import Model, load_models
from dancebeat.tracking.offline import Steps, decode_both_ways, stretches
from dancebeat.tracking.scoring import WINDOW_S
from real_video import is_same_tempo

STREAM_SETS = ("motion", "pose", "motion+pose")


def decode_forward(steps: Steps, models: dict[str, Model], options: Options) -> Iterator[Decoder]:
    decoder = Decoder(models, options)
    for evidence in steps:
        decoder.step(evidence, options)
        yield decoder


def moments(
    clip: Clip, origin: float, decoded: Iterator[Decoder], studio: bool
) -> Iterator[tuple[float, ...]]:
    """The signs at each update, and whether it was right."""
    for step, decoder in enumerate(decoded):
        time = origin + step / RATE
        if (step + 1) % UPDATE_STEPS:
            continue
        if not len(clip.beats):
            yield *decoder.signs, False
        elif clip.beats[0] <= time <= clip.beats[-1]:
            before, now, after = np.interp([time - 1, time, time + 1], clip.beats, np.arange(len(clip.beats)))
            bpm = 60 * (after - before) / (min(time + 1, clip.beats[-1]) - max(time - 1, clip.beats[0]))
            late_s = wrap(cmath.phase(decoder.phasor) / math.tau - now) * 60 / bpm
            yield (
                *decoder.signs,
                is_same_tempo(decoder.peak.bpm, bpm) and (not studio or abs(late_s) < WINDOW_S),
            )


def fit(rows: list[tuple[float, ...]]) -> list[float]:
    signs, right = np.array(rows)[:, :-1], np.array(rows)[:, -1]

    def surprise(weights: np.ndarray) -> float:
        return np.logaddexp(0, (1 - 2 * right) * (signs @ weights)).mean() + 1e-4 * weights[1:] @ weights[1:]

    bounds = [(None, None)] + [(0, None)] * (signs.shape[1] - 1)  # no good sign may count against a lock
    weights = minimize(surprise, np.zeros(signs.shape[1]), bounds=bounds).x
    stated = expit(signs @ weights)
    bands = [(stated * 5).astype(int) == band for band in range(5)]
    print("  stated/right:", *(f"{stated[b].mean():.2f}/{right[b].mean():.2f}" for b in bands if b.any()))
    return weights.round(3).tolist()


def store(model: Model, name: str, streams: str, weights: list[float]) -> None:
    model.description.setdefault("tuning", {}).setdefault(name, {})[streams] = weights
    graph = onnx.load(model.path)
    onnx.helper.set_model_props(graph, {"dancebeat": json.dumps(model.description)})
    with atomic(model.path) as temporary:
        temporary.write_bytes(graph.SerializeToString())


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--streams", nargs="+", choices=STREAM_SETS, default=STREAM_SETS)
    args = parser.parse_args()
    (shows, idle), studio = sets(args.shared), benchmark_clips(args.shared, "val")
    rng = np.random.default_rng(0)
    studio += [with_joints_dropped(clip, rng) for clip in studio]
    real = [*shows, idle, *video_clips(args.shared)]
    for name, decode in (("confidence", decode_forward), ("offline_confidence", decode_both_ways)):
        models = load_models(args.model, offline=decode is decode_both_ways)
        for streams in args.streams:
            rows = []
            for clip in real + studio * (streams == "pose"):
                seen = (clip.keeping(FIELDS[streams]) if streams in FIELDS else clip).observations
                for origin, steps in stretches(seen, models):
                    in_studio = any(clip is other for other in studio)
                    rows += moments(clip, origin, decode(steps, models, Options()), in_studio)
            print(f"{name} for {streams}:")
            store(models[leading_kind(streams.split("+"))], name, streams, weights := fit(rows))
            print("  weights:", weights)


if __name__ == "__main__":
    main()
