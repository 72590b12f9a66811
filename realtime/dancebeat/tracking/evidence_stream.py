"""Observations at any rate in, evidence for each grid step out. No stream waits for another."""

import logging
import math
from collections import deque
from collections.abc import Collection
from functools import cache

import numpy as np

from dancebeat.core.frames import FIELDS, Observation
from dancebeat.core.grid import MAX_GAP_S, RATE, RESTART_S, SLACK, Grid
from dancebeat.core.skeleton import clean_keypoints
from dancebeat.system.notices import say_once
from dancebeat.tracking import evidence
from dancebeat.tracking.evidence import Evidence
from dancebeat.tracking.gauges import GAUGES, Reading
from dancebeat.tracking.model import Model
from dancebeat.tracking.networks import open_network
from dancebeat.tracking.recurrence import Recurrence, comb

SLOW_GAP_S = 0.21  # a stream that is slower than this only disturbs the leading one
_TURN = np.exp(2j * np.pi * np.arange(evidence.PHASES) / evidence.PHASES)


@cache
def _onto_fine_tempi(bins: tuple[int, int]) -> np.ndarray:
    return evidence.cubic_weights(evidence.FINE_BINS.clip(bins[0], bins[1] - 1), np.arange(*bins))


class _Stream:
    """One kind of input, from samples to evidence.

    Only the leading stream speaks of tempo: on real video, pose adds nothing to motion there but doubt.
    """

    def __init__(self, model: Model, first_step: int) -> None:
        if model.licence != "MIT":
            advice = "For a paid show, use --model free."
            say_once(f"The weights in use are for research only ({model.licence}). {advice}", logging.WARNING)
        self.model, self.gauge, self.network = model, GAUGES[model.input](model.tuning), open_network(model)
        self.grid = Grid(RATE, keypoints=model.input == "pose")
        self.grid.steps = self.first_step = self.step = first_step
        self.waiting: deque[Reading] = deque()  # for the network to answer
        self.recurrence = Recurrence(self.gauge.mirror)
        self.tempo_logits = deque[np.ndarray](maxlen=evidence.UPDATE_STEPS)
        self.seen, self.leads = -math.inf, True

    def push(self, time: float, sample: np.ndarray) -> list[Evidence]:
        outputs = []
        for step in self.grid.push(time, clean_keypoints(sample) if self.grid.keypoints else sample):
            self.waiting.append(reading := self.gauge.read(step))
            outputs += self.network.push(reading.features)
        return [self._read(logits) for logits in outputs]

    def finish(self) -> list[Evidence]:
        return [self._read(logits) for logits in self.network.finish()]

    def _read(self, logits: np.ndarray) -> Evidence:
        _, level, still, stopped, signals = self.waiting.popleft()
        tuning, step = self.model.tuning, self.step
        self.step += 1
        self.tempo_logits.append(logits[evidence.TEMPO])
        repeats = self.recurrence.push(signals) if self.leads else None
        if level < tuning.faint_motion:
            return Evidence(self.model.input, step)
        odds = np.exp(logits[: evidence.TEMPO.start].clip(-30, 30)).reshape(2, -1)
        now, earlier = (odds @ _TURN / odds.sum(axis=1)).tolist()
        if step - self.first_step < evidence.HINDSIGHT_STEPS:
            earlier = 0
        vigour = math.log(min(max(level / tuning.usual_motion, 0.3), 1))
        dancing = float(logits[evidence.DANCING]) + tuning.vigour_weight * vigour - tuning.dancing_bias
        vote = evidence.NOBODY if stopped else dancing
        tempo = None if repeats is None else self._tempo(repeats)
        return Evidence(self.model.input, step, now, earlier, vote, tempo, repeats, self.leads, still)

    def _tempo(self, repeats: np.ndarray) -> np.ndarray:
        tuning = self.model.tuning
        return comb(tuple(tuning.repeat_weights)) @ repeats + tuning.network_weight * self._network_tempo()

    def _network_tempo(self) -> np.ndarray:
        """Log-odds against an even guess. They have a floor, because a network can be sure and wrong."""
        logits = np.array(self.tempo_logits)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        even = np.log(40 * odds / odds.sum(axis=1, keepdims=True) + 0.1).mean(axis=0)
        return _onto_fine_tempi(self.model.tempo_bins) @ even


class EvidenceStream:
    """Step k lies at `origin` + k / RATE. After a jump in time, make a new one."""

    def __init__(self, models: dict[str, Model], origin: float) -> None:
        self.models, self.origin, self.latest = models, origin, origin
        self.streams: dict[str, _Stream] = {}

    def continues_with(self, time: float) -> bool:
        return abs(time - self.latest) <= RESTART_S

    def is_usable(self, observation: Observation) -> bool:
        """Pose that comes very late is of no use, and is no jump in time either."""
        beside_motion = "motion" in self.streams and observation.motion is None
        late = observation.keypoints is not None and observation.time < self.latest - RESTART_S
        return math.isfinite(observation.time) and not (beside_motion and late)

    def push(self, observation: Observation) -> list[Evidence]:
        """Pose may come late, so each stream's samples need be in order only among themselves."""
        self.latest, time, found = max(self.latest, observation.time), observation.time - self.origin, []
        leading = leading_kind(self.streams)
        for kind, field in FIELDS.items():
            sample, stream = getattr(observation, field), self.streams.get(kind)
            if sample is not None and time >= 0 and (not stream or time - stream.grid.time > RESTART_S):
                stream = self.streams[kind] = _Stream(self.models[kind], math.ceil(time * RATE - SLACK))
            if not stream or time <= stream.grid.time:
                continue
            if sample is not None:
                stream.leads = kind == leading_kind(self.streams)
                too_slow, stream.seen = kind != leading and SLOW_GAP_S < time - stream.seen < math.inf, time
                found += stream.push(time, sample * (not too_slow))
            elif kind == leading and time - stream.seen > MAX_GAP_S:
                found += stream.push(time, np.zeros_like(stream.grid.sample))
        return found

    def finish(self) -> list[Evidence]:
        """What two-way networks have held back."""
        return [found for stream in self.streams.values() for found in stream.finish()]


def leading_kind(kinds: Collection[str]) -> str:
    return "motion" if "motion" in kinds else "pose"


def leading_vote(found: list[Evidence], kind: str, otherwise: float) -> float:
    return next((evidence.dancing for evidence in found[::-1] if evidence.stream == kind), otherwise)
