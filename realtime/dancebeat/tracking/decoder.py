"""One step from evidence to pulse, confidence and lock. Live and offline tracking both take it."""

import numpy as np

from dancebeat.tracking.confidence import Confidence
from dancebeat.tracking.hmm import Hmm, Pulse, read_pulse
from dancebeat.tracking.tuning import Tuning


class Decoder:
    def __init__(self, hmm: Hmm, tuning: Tuning) -> None:
        self.hmm, self.release = hmm, tuning.release
        self.belief, self.judge = hmm.uniform(), Confidence(tuning.confidence)
        self.pulse, self.confidence, self.locked = Pulse(0, 120), 0.0, False

    def step(self, logits: np.ndarray, weight: float, future: np.ndarray | None = None) -> None:
        """`future` is what later evidence says of this step."""
        self.belief = belief = self.hmm.observe(self.hmm.predict(self.belief), weight * logits)
        if future is not None:
            belief = belief * future / (belief * future).sum()
        self.pulse = read_pulse(belief)
        self.confidence = self.judge.update(logits, self.pulse)

    def decide_lock(self, confidence: float, threshold: float) -> bool:
        self.locked = confidence >= threshold * (self.release if self.locked else 1)
        return self.locked
