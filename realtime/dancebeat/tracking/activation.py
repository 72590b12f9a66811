"""The paper's back end: Viterbi over the beat-pointer model of Krebs, Böck and Widmer (ISMIR 2015)."""

from collections.abc import Iterable

import numpy as np

from dancebeat.core.frames import Observation
from dancebeat.core.grid import on_grid
from dancebeat.core.skeleton import clean_keypoints
from dancebeat.core.timeline import Timeline
from dancebeat.errors import DancebeatError
from dancebeat.options import Options
from dancebeat.tracking.features import features_of
from dancebeat.tracking.model import Model
from dancebeat.tracking.networks import BlockNetwork

STIFFNESS = 100  # how dear a change of tempo is
PARTS = 16  # the first of this many parts of a beat expects a high activation


def decode_activation(activation: np.ndarray, rate: float, bpm: tuple[float, float]) -> np.ndarray:
    """The frames that are beats. Each tempo has one state for each frame of its interval."""
    intervals = np.arange(round(60 * rate / bpm[1]), round(60 * rate / bpm[0]) + 1)
    last = intervals.cumsum() - 1
    first = last - intervals + 1
    on_beat = np.concatenate([np.arange(n) / n < 1 / PARTS for n in intervals])
    change = -STIFFNESS * np.abs(intervals / intervals[:, None] - 1)  # from row to column
    change -= np.log(np.exp(change).sum(axis=1, keepdims=True))
    activation = activation.astype(float).clip(1e-9, 1 - 1e-9)
    score, origins = np.zeros(len(on_beat)), np.zeros((len(activation), len(intervals)), np.uint8)
    for frame, gain in enumerate(np.log(activation / (1 - activation) * (PARTS - 1))):
        entering = score[last, None] + change
        origins[frame] = entering.argmax(axis=0)
        score = np.roll(score, 1)
        score[first] = entering.max(axis=0)
        score[on_beat] += gain
    tempo = last.searchsorted(score.argmax())
    start, beats = len(activation) - 1 - (score.argmax() - first[tempo]), []
    while (end := start + -(-intervals[tempo] // PARTS)) > 0:
        beats.append(max(start, 0) + activation[max(start, 0) : end].argmax())
        tempo = origins[max(start, 0), tempo]
        start -= intervals[tempo]
    return np.array(beats[::-1], int)


def activation_model(models: dict[str, Model]) -> Model | None:
    """One of the paper's, if it was chosen. It then tracks alone."""
    return next((model for model in models.values() if model.output == "activation"), None)


def beat_activation(model: Model, times: np.ndarray, keypoints: np.ndarray) -> np.ndarray:
    """One value a frame of the model's rate, from the first time on."""
    grid = on_grid(times - times[0], clean_keypoints(keypoints), model.description["rate"], keypoints=True)
    network = BlockNetwork(model)
    outputs = [output for features in features_of(model.input, grid) for output in network.push(features)]
    return np.ravel(outputs + network.finish())


def activation_timelines(
    observations: Iterable[Observation], model: Model, options: Options
) -> list[Timeline]:
    """One at each beat. This method has no confidence, so it is always locked."""
    seen = [(time, keypoints) for time, keypoints, *_ in observations if keypoints is not None]
    if not seen:
        raise DancebeatError(f"{model.path} reads keypoints, and there are none. Add --vision movenet.")
    times, keypoints = (np.array(column) for column in zip(*seen))
    rate = model.description["rate"]
    frames = decode_activation(beat_activation(model, times, keypoints), rate, options.bpm)
    beats = times[0] + frames / rate + options.offset_s
    if len(beats) < 2:
        return []
    gaps = np.append(np.diff(beats), beats[-1] - beats[-2])
    timelines = [Timeline(time, k, 60 / gap, 1.0, True) for k, (time, gap) in enumerate(zip(beats, gaps))]
    return [*timelines, timelines[-1].at(beats[-1] + 1 / rate)]
