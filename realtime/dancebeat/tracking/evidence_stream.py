"""Observations at any rate in, one fused evidence vector a grid step out."""

import math
from collections import deque

import numpy as np

from dancebeat.core.frames import FIELDS, Observation
from dancebeat.core.grid import MAX_GAP_S, RATE, RESTART_S, Grid
from dancebeat.core.skeleton import clean_keypoints
from dancebeat.tracking import evidence
from dancebeat.tracking.features import MotionFeatures
from dancebeat.tracking.model import Model, tuning_of
from dancebeat.tracking.networks import open_network
from dancebeat.tracking.spectrum import Spectrum

NOBODY = np.zeros(evidence.SIZE, np.float32)
NOBODY[evidence.DANCING] = -6
Step = tuple[float, np.ndarray]


class _Stream:
    """One kind of input, from samples to evidence."""

    def __init__(self, model: Model, first_step: int) -> None:
        self.features, self.network, self.tuning = model.features(), open_network(model), model.tuning
        self.grid = Grid(RATE, keypoints=model.input == "pose")
        self.grid.steps = first_step
        self.spectrum = Spectrum(self.features.size, self.tuning) if model.input == "motion" else None
        self.waiting: deque[tuple[np.ndarray | float, float] | None] = deque()  # for the network to answer
        self.ready: deque[np.ndarray] = deque()
        self.age, self.seen = 0, 0.0

    def push(self, time: float, sample: np.ndarray | None) -> None:
        if sample is not None:
            self.seen = time
        elif time - self.seen > MAX_GAP_S:
            sample = np.zeros_like(self.grid.sample)
        else:
            return
        for step in self.grid.push(time, clean_keypoints(sample) if self.grid.keypoints else sample):
            features = self.features.step(step)
            if self.spectrum and isinstance(self.features, MotionFeatures):
                enough = 6 * math.log(max(float(self.features.level[0]) / self.tuning.faint_motion, 0.25))
                self.waiting.append((self.spectrum.step(features), enough))
            else:
                self.waiting.append((0, math.inf) if step[:, 2].any() else None)
            self.complete(self.network.push(features))

    def complete(self, outputs: list[np.ndarray]) -> None:
        for logits in outputs:
            self.age += 1
            if self.age <= evidence.HINDSIGHT_STEPS:
                logits[evidence.EARLIER_PHASE] = 0
            if extra := self.waiting.popleft():
                logits[evidence.TEMPO] += extra[0]
                logits[evidence.DANCING] = min(logits[evidence.DANCING], extra[1])
            self.ready.append(logits if extra else NOBODY)


class EvidenceStream:
    def __init__(self, models: dict[str, Model]) -> None:
        self.models, self.tuning = models, tuning_of(models)
        self.streams: dict[str, _Stream] = {}
        self.origin = self.latest = -np.inf
        self.steps = 0

    @property
    def weight(self) -> float:
        """How far the HMM should believe this evidence."""
        return self.tuning.video_weight if "motion" in self.streams else 1.0

    def push(self, observation: Observation) -> list[Step]:
        """The time and evidence of each step that is now complete."""
        time, before_jump = observation.time, []
        if not np.isfinite(time) or -RESTART_S <= time - self.latest <= 0:
            return []
        if abs(time - self.latest) > RESTART_S:
            before_jump, self.streams, self.steps = self.finish(), {}, 0
        self.latest = time
        if not self.streams:
            self.origin = time
        for kind, field in FIELDS.items():
            if (sample := getattr(observation, field)) is not None and kind not in self.streams:
                self.streams[kind] = _Stream(self.models[kind], self.steps)
            if kind in self.streams:
                self.streams[kind].push(time - self.origin, sample)
        return before_jump + self._fused_steps()

    def finish(self) -> list[Step]:
        """The steps that a two-way network has held back."""
        for stream in self.streams.values():
            stream.complete(stream.network.finish())
        return self._fused_steps()

    def _fused_steps(self) -> list[Step]:
        steps = []
        while self.streams and all(stream.ready for stream in self.streams.values()):
            fused = fuse(
                [stream.ready.popleft() for stream in self.streams.values()], self.tuning.fused_weight
            )
            steps.append((self.origin + self.steps / RATE, fused))
            self.steps += 1
        return steps


def fuse(opinions: list[np.ndarray], weight: float) -> np.ndarray:
    """A network that is unsure answers flatly, so the sum leans on whichever sees more at the moment."""
    opinions = [logits for logits in opinions if logits is not NOBODY] or [NOBODY]
    if len(opinions) == 1:
        return opinions[0]
    total = np.sum(opinions, axis=0)
    fused = weight * total
    fused[evidence.DANCING] = total[evidence.DANCING] / len(opinions)
    return fused
