"""Observations at any rate in, one fused evidence vector a grid step out."""

import math
from collections import deque

import numpy as np

from dancebeat.errors import DancebeatError
from dancebeat.frames import Observation
from dancebeat.skeleton import clean_keypoints
from dancebeat.tracking import evidence
from dancebeat.tracking.features import RATE, MotionFeatures
from dancebeat.tracking.grid import MAX_GAP_S, Grid
from dancebeat.tracking.model import Model, StreamingNetwork
from dancebeat.tracking.spectrum import Spectrum

RESTART_S = 5.0  # time that jumps further than this starts afresh
FUSED_WEIGHT = 0.75  # pose and motion watch the same dancer, so together they are worth less than two
VIDEO_WEIGHT = 0.3  # the networks learned from drawings and clean joints, and are too sure of real video
FAINT_MOTION = 0.006  # lamps and a shaking camera leave less than this behind, however rhythmic
NOBODY = np.zeros(evidence.SIZE, np.float32)
NOBODY[evidence.DANCING] = -6


class _Stream:
    def __init__(self, model: Model, first_step: int) -> None:
        self.features, self.network = model.features(), StreamingNetwork(model)
        self.grid = Grid(RATE, keypoints=model.input == "pose")
        self.grid.steps = first_step
        self.ready: deque[np.ndarray] = deque()
        self.age, self.seen = 0, 0.0

    def push(self, time: float, sample: np.ndarray | None) -> None:
        if sample is not None:
            self.seen = time
        elif time - self.seen > MAX_GAP_S:
            sample = np.zeros_like(self.grid.sample)
        else:
            return
        for step in self.grid.push(time, sample):
            logits = self._judge(step)
            self.age += 1
            if self.age <= evidence.HINDSIGHT_STEPS:
                logits[evidence.EARLIER_PHASE] = 0
            self.ready.append(logits)

    def _judge(self, sample: np.ndarray) -> np.ndarray:
        logits = self.network.step(self.features.step(sample))
        return logits if sample[:, 2].any() else NOBODY


class _MotionStream(_Stream):
    features: MotionFeatures

    def __init__(self, model: Model, first_step: int) -> None:
        super().__init__(model, first_step)
        self.spectrum = Spectrum(self.features.size)

    def _judge(self, sample: np.ndarray) -> np.ndarray:
        logits = self.network.step(features := self.features.step(sample))
        logits[evidence.TEMPO] += self.spectrum.step(features)
        enough = 6 * math.log(max(float(self.features.level[0]) / FAINT_MOTION, 0.25))
        logits[evidence.DANCING] = min(logits[evidence.DANCING], enough)
        return logits


class EvidenceStream:
    def __init__(self, models: dict[str, Model]) -> None:
        if "displacement" in models:
            path = models["displacement"].path
            raise DancebeatError(
                f"{path} reads whole clips. Use it with `dancebeat track`, without --causal."
            )
        self.models = models
        self.streams: dict[str, _Stream] = {}
        self.origin = self.latest = -np.inf
        self.steps = 0

    @property
    def weight(self) -> float:
        """How far the HMM should believe this evidence."""
        return VIDEO_WEIGHT if "motion" in self.streams else 1.0

    def push(self, observation: Observation) -> list[tuple[float, np.ndarray]]:
        """The time and evidence of each step that is now complete."""
        time, keypoints, motion, _ = observation
        if not np.isfinite(time) or -RESTART_S <= time - self.latest <= 0:
            return []
        if abs(time - self.latest) > RESTART_S:
            self.streams, self.steps = {}, 0
        self.latest = time
        samples = {"pose": None if keypoints is None else clean_keypoints(keypoints), "motion": motion}
        if not self.streams:
            self.origin = time
        for kind, sample in samples.items():
            if sample is not None and kind not in self.streams:
                stream_type = _MotionStream if kind == "motion" else _Stream
                self.streams[kind] = stream_type(self.models[kind], self.steps)
            if kind in self.streams:
                self.streams[kind].push(time - self.origin, sample)
        steps = []
        while self.streams and all(stream.ready for stream in self.streams.values()):
            fused = fuse([stream.ready.popleft() for stream in self.streams.values()])
            steps.append((self.origin + self.steps / RATE, fused))
            self.steps += 1
        return steps


def fuse(opinions: list[np.ndarray]) -> np.ndarray:
    """A network that is unsure answers flatly, so the sum leans on whichever sees more at the moment."""
    opinions = [logits for logits in opinions if logits is not NOBODY] or [NOBODY]
    if len(opinions) == 1:
        return opinions[0]
    fused = FUSED_WEIGHT * (opinions[0] + opinions[1])
    fused[evidence.DANCING] = (opinions[0][evidence.DANCING] + opinions[1][evidence.DANCING]) / 2
    return fused
