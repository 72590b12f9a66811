"""Scores on seeded, sloppy dancers. Worse weights or a worse decoder fall below the floors.

The figures share no code with training. When a change raises a score, raise its floor to two points below.
"""

import numpy as np
import onnx
import pytest
from scipy.ndimage import gaussian_filter1d

from dancebeat import Options
from dancebeat.api import track_events
from dancebeat.core.frames import Observation
from dancebeat.tracking.model import load_models
from dancebeat.tracking.scoring import average, score
from synthetic import MOVES, drawn, simple_move, watch

FLOORS = {("pose", True): 86.7, ("pose", False): 96.9, ("motion", True): 72.0, ("motion", False): 88.8}
TIMES = np.arange(0, 24, 1 / 30)


def sloppy_dancer(seed):
    """Two moves, uneven timing, a change of song halfway, and limbs that also stray on their own."""
    rng = np.random.default_rng(seed)

    def stray(steps, *shape):
        noise = gaussian_filter1d(rng.normal(size=(len(TIMES), *shape)), steps, axis=0)
        return noise / noise.std()

    bpm = rng.uniform(85, 115) * np.where(rng.uniform(11, 13) > TIMES, 1, 1.25)
    beats = rng.random() + np.cumsum(bpm[:: rng.choice([-1, 1])]) / 1800
    first, second = (
        simple_move(beats + 0.04 * stray(15), move) for move in rng.choice(MOVES, 2, replace=False)
    )
    keypoints = (first + second) / 2
    keypoints[..., :2] += 2 * stray(4, 17, 2) + 4 * stray(10, 1, 2)
    return keypoints, np.interp(np.arange(1, int(beats[-1]) + 1), beats, TIMES)


def seen(kind, seed):
    keypoints, beats = sloppy_dancer(seed)
    if kind == "pose":
        return list(map(Observation, TIMES, keypoints)), beats
    return watch(drawn(keypoints)), beats


def f_measure(dancers, causal, *model):
    options = Options(latency=100 * causal, model=model)
    return average(score(beats, track_events(events, options, causal).times) for events, beats in dancers)[
        "F"
    ]


def damaged(kind):
    graph, rng = onnx.load(load_models()[kind].path), np.random.default_rng(0)
    for tensor in graph.graph.initializer:
        weights = onnx.numpy_helper.to_array(tensor)
        if tensor.name.endswith("weight"):
            noise = rng.normal(0, 0.5 * weights.std(), weights.shape).astype(weights.dtype)
            tensor.CopyFrom(onnx.numpy_helper.from_array(weights + noise, tensor.name))
    onnx.save(graph, "damaged.onnx")
    return "damaged.onnx"


@pytest.mark.parametrize("kind", ["pose", "motion"])
def test_default_tracking_is_as_good_as_ever_and_damaged_weights_are_not(kind):
    dancers = [seen(kind, seed) for seed in range(8)]
    assert f_measure(dancers, True) >= FLOORS[kind, True]
    assert f_measure(dancers, False) >= FLOORS[kind, False]
    assert f_measure(dancers, True, damaged(kind)) < FLOORS[kind, True]
