"""The tempo of a leading dancer whose moves cannot be counted: an HMM over tempo and its rate of change."""

import numpy as np

from dancebeat.tracking.belief import Peak, find_peak
from dancebeat.tracking.evidence import FINE_TEMPI
from dancebeat.tracking.spectrum import Spectrum
from dancebeat.tracking.tuning import LEADING

GLIDES = np.array([-1, 0, 1])  # tempo bins in an update
_TURNS = np.array([[0.8, 0.2, 0], [0.2, 0.6, 0.2], [0, 0.2, 0.8]])  # from one glide to another
GLIDE_COST = 0.13  # a logit, so that a steady tempo is preferred
AHEAD = 1.5  # updates by which the evidence is behind


class GlidingTempo:
    def __init__(self) -> None:
        self.spectra = [Spectrum(glide) for glide in GLIDES]
        self.chances = np.zeros((len(GLIDES), len(FINE_TEMPI)))
        self.peak = Peak(0, 120, 0)

    def push(self, signals: np.ndarray, bpm: tuple[float, float]) -> None:
        logits = [found for spectrum in self.spectra if (found := spectrum.push(signals)) is not None]
        if not logits:
            return
        drift = [LEADING.drift, 1 - 2 * LEADING.drift, LEADING.drift]
        moved = [
            np.convolve(np.roll(row, by), drift, "same") for row, by in zip(_TURNS @ self.chances, GLIDES)
        ]
        evidence = LEADING.weight * np.array(logits) - GLIDE_COST * np.abs(GLIDES)[:, None]
        allowed = (bpm[0] <= FINE_TEMPI) & (bpm[1] >= FINE_TEMPI)
        chances = (
            (np.array(moved) + LEADING.jump / self.chances.size) * allowed * np.exp(evidence.clip(-30, 30))
        )
        self.chances = chances / chances.sum()
        peak = find_peak(self.chances.sum(axis=0))
        near = self.chances[:, max(peak.place - 3, 0) : peak.place + 4].sum(axis=1)
        ahead = (FINE_TEMPI[1] / FINE_TEMPI[0]) ** (AHEAD * (GLIDES @ near) / near.sum())
        self.peak = peak._replace(bpm=float(peak.bpm * ahead))

    def suggest(self, bpm: float) -> None:
        odds = np.exp(-0.5 * (np.log(FINE_TEMPI / bpm) / 0.02) ** 2) + 1e-12
        self.chances = np.tile(odds / odds.sum() / len(GLIDES), (len(GLIDES), 1))
        self.peak = Peak(int(odds.argmax()), bpm, 1)
