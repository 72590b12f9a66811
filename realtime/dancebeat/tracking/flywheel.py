"""A steady pulse that follows the belief. It bends towards a new phase, and jumps only with a new tempo."""

import cmath
import math

from dancebeat.core.grid import RATE
from dancebeat.core.tempo import bent, smoothed
from dancebeat.core.timeline import wrap
from dancebeat.tracking.tuning import Tuning

NEW_TEMPO = 0.05  # a larger change is another song
MAX_TRIM = 0.015


class Flywheel:
    def __init__(self) -> None:
        self.beat, self.bpm = 0.0, 120.0
        self.trim = 0.0  # the belief's tempo lies on a grid; how fast its phase really turns does not

    def advance(self) -> None:
        self.beat += self.bpm / 60 / RATE

    def follow(self, bpm: float, phasor: complex, tuning: Tuning, afresh: bool) -> None:
        error, certainty = wrap(cmath.phase(phasor) / math.tau - self.beat), min(abs(phasor), 1)
        if afresh or abs(bpm / self.bpm - 1) > NEW_TEMPO:
            self.beat, self.bpm, self.trim = self.beat + error, bpm, 0.0
            return
        self.bpm = smoothed(
            self.bpm, bpm * (1 + self.trim), 1 / RATE / tuning.tempo_smoothing_s, 2 * NEW_TEMPO
        )
        limit = tuning.bend + tuning.certain_bend * certainty**3
        turning_bpm = bent(self.bpm, error, tuning.gain * certainty, limit)
        self.beat += (turning_bpm - self.bpm) / 60 / RATE
        # Against the belief: against its own slow tempo, the trim would overshoot while that catches up.
        trim = self.trim + (turning_bpm / bpm - 1 - self.trim) * tuning.trim_rate * certainty / RATE
        self.trim = min(max(trim, -MAX_TRIM), MAX_TRIM)
