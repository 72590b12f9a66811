"""The tempo of a leading dancer whose moves cannot be counted: an HMM over tempo and its rate of change."""

import math
from functools import cache

import numpy as np

from dancebeat.core.grid import RATE
from dancebeat.tracking.belief import Peak, find_peak, limited
from dancebeat.tracking.evidence import FINE_TEMPI, UPDATE_STEPS
from dancebeat.tracking.recurrence import comb
from dancebeat.tracking.tuning import LEADING

GLIDES = np.array([-1, -0.5, 0, 0.5, 1])  # tempo bins in an update
BIN = math.log(FINE_TEMPI[1] / FINE_TEMPI[0])
AHEAD = 1.0  # updates by which the evidence is behind


def _spread(places: np.ndarray, chance: float) -> np.ndarray:
    """(to, from): each state goes to its place, and by `chance` to either side of that."""
    odds = chance ** np.square(np.arange(len(places))[:, None] - places)
    return odds / odds.sum(axis=0)


@cache
def _model() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How one glide turns into another, and for each glide how the tempo moves and where its repeats lie."""
    moves = [_spread(np.arange(len(FINE_TEMPI)) + glide, LEADING.drift) for glide in GLIDES]
    combs = [comb(LEADING.repeat_weights, glide * BIN * RATE / UPDATE_STEPS) for glide in GLIDES]
    return _spread(np.arange(len(GLIDES)), LEADING.turn), np.array(moves), np.array(combs)


class GlidingTempo:
    def __init__(self) -> None:
        self.turns, self.moves, self.combs = _model()
        self.chances = np.zeros((len(GLIDES), len(FINE_TEMPI)))
        self.peak = Peak(0, 120, 0)

    def push(self, repeats: np.ndarray, bpm: tuple[float, float]) -> None:
        allowed = (bpm[0] <= FINE_TEMPI) & (bpm[1] >= FINE_TEMPI)
        logits = limited(self.combs @ repeats, allowed, LEADING.strongest_evidence)
        odds = allowed * np.exp(logits.clip(-30, 30) - LEADING.glide_cost * np.abs(GLIDES)[:, None])
        expected = np.matvec(self.moves, self.turns @ self.chances)
        chances = (expected + LEADING.jump / self.chances.size) * odds
        self.chances = chances / chances.sum()
        peak = find_peak(self.chances.sum(axis=0))
        near = self.chances[:, max(peak.place - 3, 0) : peak.place + 4].sum(axis=1)
        self.peak = peak._replace(bpm=peak.bpm * math.exp(AHEAD * BIN * (GLIDES @ near) / near.sum()))

    def suggest(self, bpm: float) -> None:
        odds = np.exp(-0.5 * (np.log(FINE_TEMPI / bpm) / 0.02) ** 2) + 1e-12
        self.chances = np.tile(odds / odds.sum() / len(GLIDES), (len(GLIDES), 1))
        self.peak = Peak(int(odds.argmax()), bpm, 1)
