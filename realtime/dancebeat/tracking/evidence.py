"""What is known of one grid step: the layout of the logits of a phase network, and what is read from them."""

from typing import NamedTuple

import numpy as np

PHASES = 24  # bin k is k / 24 of a beat after the beat
HINDSIGHT_STEPS = 15
TEMPO_STEP = 3 ** (1 / 39)  # tempo bin k is 60 BPM times this to the power k
TEMPO_BINS, VERSION_1_BINS = (-15, 48), (0, 40)  # the first, and one past the last


def tempi_of(bins: tuple[int, int]) -> np.ndarray:
    return 60 * TEMPO_STEP ** np.arange(*bins)


def cubic_weights(places: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """Catmull-Rom weights, (places, bins). Linear ones would pull every peak onto a bin."""
    d = np.abs(places[:, None] - bins)
    weights, near = np.zeros_like(d), d < 2
    d = d[near]
    weights[near] = np.where(d < 1, 1.5 * d**3 - 2.5 * d**2 + 1, -0.5 * d**3 + 2.5 * d**2 - 4 * d + 2)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


PHASE = slice(0, PHASES)
EARLIER_PHASE = slice(PHASES, 2 * PHASES)  # the phase HINDSIGHT_STEPS ago, now that its sequel is known
TEMPO = slice(2 * PHASES, -1)
DANCING = -1  # log-odds that somebody keeps a beat

FINE_BINS = np.arange(TEMPO_BINS[0], TEMPO_BINS[1] - 0.9, 0.5)  # the decoder's tempi lie twice as close
FINE_TEMPI = 60 * TEMPO_STEP**FINE_BINS
NOBODY = -4.0
UPDATE_STEPS = 10  # tempo is weighed once in this many steps


class Evidence(NamedTuple):
    """What one stream says of one step, weighted by how far it is trusted.

    A phasor's angle is the phase, and its length, from 0 to 1, how sure the network is.
    """

    stream: str
    step: int
    phasor: complex = 0
    earlier_phasor: complex = 0
    dancing: float = NOBODY  # a vote; above 0 speaks for dancing
    tempo: np.ndarray | None = None  # logits over FINE_TEMPI, once an update
    repeats: np.ndarray | None = None  # by lag, once an update; a leading dancer needs other combs
    leads: bool = True  # or this is pose beside motion
    still: bool = False  # nothing moves, although the vote may not know that yet
