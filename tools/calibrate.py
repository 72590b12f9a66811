"""Fit the confidence weights on the val dancers. Paste the result into tracking/tuning.py."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from accuracy import with_joints_dropped
from benchmarks import LIVE, Clip, benchmark_clips, parser_for
from dancebeat.tracking.causal import CausalTracker
from dancebeat.tracking.model import load_models
from dancebeat.tracking.scoring import WINDOW_S


def moments(clip: Clip, models: dict) -> list[tuple[float, ...]]:
    """At each frame: the signs, the chance of dancing, and whether the beat being predicted was right."""
    tracker, rows = CausalTracker(models, LIVE), []
    for observation in clip.observations:
        timeline = tracker.push(observation._replace(time=observation.time + LIVE.latency_s))
        if (beat := timeline.next_beat(timeline.time)) < clip.beats[-1]:
            rows.append(
                (
                    *tracker.decoder.judge.signs,
                    tracker.decoder.judge.dancing,
                    np.abs(clip.beats - beat).min() < WINDOW_S,
                )
            )
    return rows


def main() -> None:
    clips, rng = benchmark_clips(parser_for(__doc__).parse_args().shared, "val"), np.random.default_rng(0)
    clips += [with_joints_dropped(clip, rng) for clip in clips]
    models = load_models()
    table = np.array([row for clip in clips for row in moments(clip, models)])
    signs, dancing, right = table[:, :-2], table[:, -2], table[:, -1]

    def surprise(weights: np.ndarray) -> float:
        chance = (dancing * expit(signs @ weights)).clip(1e-4, 1 - 1e-4)
        return -np.log(np.where(right, chance, 1 - chance)).mean() + 1e-3 * weights[1:] @ weights[1:]

    bounds = [(None, None)] + [(0, None)] * (
        signs.shape[1] - 1
    )  # no sign of a good lock may count against it
    print(
        "confidence =", tuple(minimize(surprise, np.zeros(signs.shape[1]), bounds=bounds).x.round(2).tolist())
    )


if __name__ == "__main__":
    main()
