"""The Python API, which the commands use too."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np

from dancebeat.core.actions import Action
from dancebeat.core.frames import Frame, Observation
from dancebeat.core.movement import Movement
from dancebeat.core.skeleton import JOINTS
from dancebeat.core.timeline import Beat, BeatCollector, Timeline
from dancebeat.errors import DancebeatError
from dancebeat.options import Options
from dancebeat.sources.inputs import is_video, options_for, stored_events
from dancebeat.tracking.activation import activation_model, activation_timelines
from dancebeat.tracking.causal import CausalTracker
from dancebeat.tracking.model import load_models, within_reach
from dancebeat.tracking.movement_meter import MovementMeter
from dancebeat.tracking.offline import offline_timelines
from dancebeat.vision.observer import Observer

SHORTEST_WEAK_S = 1.0
POSE_THREADS = min(os.process_cpu_count() or 1, 4)  # for files


class Tracker:
    """Push frames or keypoints with the time they arrived, and get the newest Timeline."""

    def __init__(self, options: Options | None = None) -> None:
        self._options = options or Options()
        self._tracker = CausalTracker(load_models(self._options.model), self._options)

    @cached_property
    def _observer(self) -> Observer:
        return Observer(self._options)

    def push_frame(self, image: np.ndarray, time: float) -> Timeline:
        if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
            raise DancebeatError(
                f"A frame is uint8 BGR of shape (height, width, 3), not {image.dtype} {image.shape}."
            )
        return [self._tracker.push(seen) for seen in self._observer.see(Frame(time, image))][-1]

    def push_keypoints(self, keypoints: np.ndarray, time: float) -> Timeline:
        if np.shape(keypoints) != (JOINTS, 3):
            raise DancebeatError(f"Keypoints have shape (17, 3), not {np.shape(keypoints)}.")
        return self._tracker.push(Observation(time, np.asarray(keypoints)))

    def act(self, name: str, *values: float, time: float) -> Timeline:
        action = self._tracker.action(time, name, values)
        if name in ("region", "dancer"):
            self._observer.act(action)
        return self._tracker.push(action)


@dataclass(frozen=True)
class Tracked:
    timelines: list[Timeline]
    beats: list[Beat]
    movement: list[tuple[float, Movement]]  # with its time

    @property
    def times(self) -> np.ndarray:
        return np.array([beat.time for beat in self.beats])

    def weak_stretches(self, threshold: float) -> list[tuple[float, float]]:
        """From when to when beats were given with less than this confidence."""
        runs = groupby(self.timelines, lambda timeline: timeline.locked and timeline.confidence < threshold)
        spans = [[timeline.time for timeline in run] for weak, run in runs if weak]
        return [(times[0], times[-1]) for times in spans if times[-1] - times[0] > SHORTEST_WEAK_S]


def observe(
    path: Path, options: Options, progress: bool = False, every_frame: bool = False
) -> Iterator[Observation | Action]:
    """What there is to see in any kind of input."""
    if not is_video(path):
        yield from stored_events(path, options)
        return
    from dancebeat.sources.footage import open_footage
    from dancebeat.system.progress import timed

    footage = open_footage(path, options.fps)
    with closing(Observer(options, every_frame, POSE_THREADS)) as observer:
        observations = observer.watch(footage.frames(rough=not every_frame))
        yield from timed(observations, path.name, footage.duration) if progress else observations


def track_events(events: Iterable[Observation | Action], options: Options, causal: bool = False) -> Tracked:
    models = load_models(options.model, offline=not causal)
    options = within_reach(models, options)
    movement: list[tuple[float, Movement]] = []
    observations = _metered(events, movement)
    if causal:
        tracker = CausalTracker(models, options)
        timelines = [tracker.push(event._replace(time=event.time + options.latency_s)) for event in events]
        movement = [(timeline.time - options.latency_s, timeline.movement) for timeline in timelines]
    elif options.lead:
        raise DancebeatError("A dancer leads only as things happen. Add --causal.")
    elif model := activation_model(models):
        timelines = activation_timelines(observations, model, options)
    else:
        timelines = offline_timelines(observations, models, options)
    collector = BeatCollector()
    return Tracked(timelines, [beat for line in timelines for beat in collector.advance(line)], movement)


def _metered(
    events: Iterable[Observation | Action], movement: list[tuple[float, Movement]]
) -> Iterator[Observation]:
    meter = MovementMeter()
    for event in events:
        if isinstance(event, Observation):
            if math.isfinite(event.time) and meter.push(event):
                movement.append((event.time, meter.movement))
            yield event


def track(
    path: Path | str, options: Options | None = None, causal: bool = False, progress: bool = False
) -> Tracked:
    """The beats of a whole input. `causal` decides each one as it would have been decided live."""
    given = options or Options()
    options = options_for(Path(path), given)
    options = options if causal else replace(options, lead=given.lead)  # a recording of a led show too
    return track_events(observe(Path(path), options, progress), options, causal)
