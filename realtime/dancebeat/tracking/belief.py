"""What the evidence says of tempo, over a long time, and of the phase at each tempo, over a short one.

Tempo is a forward-mode HMM over FINE_TEMPI and one state for "no beat". Phase is a resonator at each tempo.
"""

import math
from typing import NamedTuple

import numpy as np

from dancebeat.tracking.evidence import FINE_TEMPI, UPDATE_STEPS, Evidence
from dancebeat.tracking.resonators import Resonators
from dancebeat.tracking.tuning import Tuning

_OCTAVES_APART = np.abs(np.log2(FINE_TEMPI[:, None] / FINE_TEMPI))
_SAME = (_OCTAVES_APART < 0.05).astype(float)  # (tempi, tempi): within 3%
_OCTAVE = (np.abs(_OCTAVES_APART - 1) < 0.05).astype(float)
_SAME_OR_OCTAVE = _SAME + _OCTAVE


class Outlook(NamedTuple):
    """A belief at one step."""

    tempi: np.ndarray  # chances; what they lack of 1 is "no beat"
    phasors: np.ndarray  # (streams, tempi)


class Peak(NamedTuple):
    place: int  # in FINE_TEMPI
    bpm: float
    mass: float  # with its octaves


class Belief:
    """With `direction` -1 it runs backward in time."""

    def __init__(self, tuning: Tuning, bpm: tuple[float, float], direction: int = 1) -> None:
        self.tuning, self.corrected = tuning, False
        self.resonators = Resonators(direction)
        self.pending = self.support = np.zeros(len(FINE_TEMPI))  # tempo logits: of this update, and of late
        self.steps_to_update = UPDATE_STEPS
        self.limit(*bpm)

    def limit(self, low: float, high: float) -> None:
        self.allowed = (low / 1.007 <= FINE_TEMPI) & (high * 1.007 >= FINE_TEMPI)
        self.even = self.allowed / self.allowed.sum()
        self.tempi = self.even / 2
        self.outlying = np.maximum(
            np.abs(np.log2(FINE_TEMPI**2 / low / high)) - 1, 0
        )  # beyond its other octave

    def advance(self) -> None:
        self.steps_to_update -= 1
        self.resonators.advance(self.tuning)

    def absorb(self, evidence: Evidence, late_steps: int = 0) -> None:
        self.resonators.absorb(evidence, self.tuning, late_steps)
        if evidence.tempo is not None:
            self.pending, self.steps_to_update = self.pending + evidence.tempo, 0

    def weigh_tempo(self) -> bool:
        """Whether an update was due. Evidence is weighed as it comes, so that both ways count it once."""
        if self.steps_to_update > 0:
            return False
        self.steps_to_update = UPDATE_STEPS
        tuning, with_beat = self.tuning, self.tempi.sum()
        jump, lost = (tuning.corrected_jump,) * 2 if self.corrected else (tuning.jump, tuning.to_no_beat)
        drifted = np.convolve(self.tempi, [tuning.drift, 1 - 2 * tuning.drift, tuning.drift], "same")
        fresh = jump * with_beat + tuning.from_no_beat * (1 - with_beat)
        no_beat = (1 - with_beat) * (1 - tuning.from_no_beat) + lost * with_beat
        coherence, second_coherence = np.abs(self.resonators.phasors)
        latest = limited(self.pending, self.allowed, tuning.strongest_evidence)
        latest += tuning.coherence_weight * coherence
        self.support = self.support + (latest - self.support) / tuning.support_updates
        self.pending = np.zeros_like(self.pending)
        logits = latest - tuning.octave_weight * self.outlying - tuning.no_beat_evidence
        if tuning.second_octave_weight:
            logits -= tuning.second_octave_weight * self._behind_its_octave(second_coherence)
        tempi = (drifted * (1 - jump - lost) * self.allowed + fresh * self.even) * np.exp(
            logits.clip(-30, 30)
        )
        self.tempi = tempi / (tempi.sum() + max(no_beat, 0))
        return True

    def _behind_its_octave(self, coherence: np.ndarray) -> np.ndarray:
        """Never a gain, so that it chooses between a tempo and its double, and brings in no other."""
        at_octave = (_OCTAVE * (coherence * self.allowed)).max(axis=1)
        return (at_octave - (_SAME * coherence).max(axis=1)).clip(0)

    def suggest(self, bpm: float) -> None:
        """The operator's word on tempo. Whether anybody dances to it is still for the evidence to say."""
        odds = self.allowed * np.exp(-0.5 * (np.log(FINE_TEMPI / bpm) / 0.03) ** 2)
        if odds.max() > 0.1:
            self.tempi = self.tempi * odds * (self.tempi.sum() / (self.tempi @ odds))

    def outlook(self, future: Outlook | None = None) -> Outlook:
        """`future` is the outlook of a belief that has come back from later steps."""
        phasors = self.resonators.phasors
        if future is None:
            return Outlook(self.tempi, phasors.copy())
        tempi = self.tempi * future.tempi * self.allowed.sum()
        no_beat = max(1 - self.tempi.sum(), 0) * max(1 - future.tempi.sum(), 0)
        return Outlook(tempi / (tempi.sum() + no_beat + 1e-300), (phasors + future.phasors) / 2)


def limited(logits: np.ndarray, allowed: np.ndarray, strongest: float) -> np.ndarray:
    """One update's evidence, scaled so that no allowed tempo gains more than `strongest`."""
    return logits / math.hypot(1, logits.max(where=allowed, initial=0) / strongest)


def find_peak(tempi: np.ndarray, favourite: int | None = None, loyalty: float = 1) -> Peak:
    """The centre of the heaviest peak. A mean over several peaks would lie where nothing is.

    Half or double the `favourite` is the same song, so it must be `loyalty` times heavier to take over.
    """
    masses = _SAME @ tempi
    if favourite is not None and abs(_OCTAVES_APART[favourite, masses.argmax()] - 1) < 0.1:
        masses *= 1 + (loyalty - 1) * (_OCTAVES_APART[favourite] < 0.1)
    near = _SAME[masses.argmax()] * (tempi + 1e-300)
    bpm = float(near @ FINE_TEMPI / near.sum())
    index = int(np.abs(FINE_TEMPI - bpm).argmin())
    return Peak(index, bpm, float(_SAME_OR_OCTAVE[index] @ tempi))
