"""An HMM over tempo and phase. A belief is a (tempi, phases) array that sums to 1."""

import math
from typing import NamedTuple

import numpy as np

from dancebeat.core.grid import RATE
from dancebeat.tracking import evidence
from dancebeat.tracking.tuning import HmmTuning

PHASES = 64
TEMPI = np.geomspace(evidence.MIN_BPM, evidence.MAX_BPM, 80)
_CYCLE = np.arange(PHASES) / PHASES
_ADVANCE = TEMPI / 60 / RATE * PHASES  # phase bins a step
_ROW = np.arange(len(TEMPI))[:, None] * PHASES
_REACH = 4  # tempo bins on each side that count as the same tempo


class Pulse(NamedTuple):
    phase: float
    bpm: float


def _shift(direction: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices and weights that move each row by its fractional advance.

    A quadratic spline blurs every tempo alike. Linear interpolation would spare, and so favour, the tempi
    that advance by whole bins.
    """
    whole = np.rint(_ADVANCE)
    part = (_ADVANCE - whole)[:, None]
    weights = np.stack([(0.5 - part) ** 2 / 2, 0.75 - part**2, (0.5 + part) ** 2 / 2])
    offsets = whole[:, None] + np.arange(-1, 2)[:, None, None]
    indices = _ROW + (np.arange(PHASES) - direction * offsets).astype(int) % PHASES
    return indices, np.broadcast_to(weights, indices.shape).astype(np.float32)


def _cubic(distance: np.ndarray) -> np.ndarray:
    """Catmull-Rom weights, rows to columns. Linear ones would pull every peak onto a bin of the network."""
    d = np.abs(distance)
    weights = np.where(d < 1, 1.5 * d**3 - 2.5 * d**2 + 1, (d < 2) * (-0.5 * d**3 + 2.5 * d**2 - 4 * d + 2))
    return weights / weights.sum(axis=0)


# Transitions: (3, tempi, phases) flat indices into a belief, and their weights.
_FORWARD, _BACKWARD = _shift(1), _shift(-1)
# (tempi, phases): the bin that each state was in when the networks' hindsight applies.
_EARLIER = np.rint(np.arange(PHASES) - evidence.HINDSIGHT_STEPS * _ADVANCE[:, None]).astype(int) % PHASES
# (phases, phases) and (tempi, tempi): soft windows around each peak, for reading a belief.
_NEAR_PHASE = np.clip(4 * (np.cos(2 * np.pi * (_CYCLE[:, None] - _CYCLE)) - 0.55), 0, 1).astype(np.float32)
_TURN = np.exp(2j * np.pi * _CYCLE)
_NEAR_TEMPO = np.clip(_REACH + 1 - abs(_ROW - _ROW.T) / PHASES, 0, 2).astype(np.float32) / 2
_ONES = np.ones(PHASES, np.float32)


class Hmm:
    def __init__(self, tuning: HmmTuning) -> None:
        self.jump = tuning.jump
        neighbours = tuning.drift * (np.eye(len(TEMPI), k=1) + np.eye(len(TEMPI), k=-1))
        self.drift = (neighbours + np.diag(1 - neighbours.sum(0))).astype(np.float32)
        apart = np.arange(evidence.PHASES)[:, None] / evidence.PHASES - _CYCLE
        phases = _cubic((apart - np.rint(apart)) * evidence.PHASES)
        tempi = _cubic(
            np.log(evidence.TEMPI[:, None] / TEMPI) / np.log(evidence.TEMPI[1] / evidence.TEMPI[0])
        )
        self.spread = np.zeros((evidence.SIZE, 2 * PHASES + len(TEMPI)), np.float32)
        self.spread[evidence.PHASE, :PHASES] = tuning.phase * phases
        self.spread[evidence.EARLIER_PHASE, PHASES : 2 * PHASES] = tuning.earlier_phase * phases
        self.spread[evidence.TEMPO, 2 * PHASES :] = tuning.tempo * tempi
        self.limit(evidence.MIN_BPM, evidence.MAX_BPM)

    def limit(self, low: float, high: float) -> None:
        self.allowed = ((low <= TEMPI) & (high >= TEMPI)).astype(np.float32)

    def uniform(self) -> np.ndarray:
        return np.full((len(TEMPI), PHASES), 1 / len(TEMPI) / PHASES, np.float32)

    def predict(self, belief: np.ndarray, backward: bool = False) -> np.ndarray:
        indices, weights = _BACKWARD if backward else _FORWARD
        moved = belief.take(indices, mode="wrap")
        moved *= weights
        predicted = self.drift @ (moved[0] + moved[1] + moved[2])
        predicted += np.float32(self.jump / belief.size)
        return predicted

    def observe(self, belief: np.ndarray, logits: np.ndarray) -> np.ndarray:
        odds = np.exp((logits @ self.spread).clip(-15, 15))
        belief = belief * odds[PHASES : 2 * PHASES].take(_EARLIER, mode="wrap")
        belief *= (odds[2 * PHASES :] * self.allowed)[:, None] * odds[:PHASES]
        belief /= belief.sum()
        return belief


def suggest(belief: np.ndarray, bpm: float, phase: float | None) -> np.ndarray:
    """The belief after the operator's word on tempo, and perhaps on phase."""
    odds = np.exp(-0.5 * (np.log(TEMPI / bpm) / 0.03) ** 2)[:, None] + 1e-20
    if phase is not None:
        belief, odds = np.ones_like(belief), odds * np.exp(10 * np.cos(2 * np.pi * (_CYCLE - phase)))
    return (belief * odds / (belief * odds).sum()).astype(np.float32)


def read_pulse(belief: np.ndarray) -> Pulse:
    """The centre of the heaviest peak. A mean over several peaks would lie where nothing is."""
    near_tempo = _NEAR_TEMPO[(_NEAR_TEMPO @ (belief @ _ONES)).argmax()]
    phases = near_tempo @ belief
    near_phase = _NEAR_PHASE[(_NEAR_PHASE @ phases).argmax()]
    tempi = near_tempo * (belief @ near_phase)
    centre = complex((phases * near_phase) @ _TURN)
    return Pulse(
        math.atan2(centre.imag, centre.real) / math.tau % 1, float(tempi @ TEMPI) / float(tempi.sum())
    )
