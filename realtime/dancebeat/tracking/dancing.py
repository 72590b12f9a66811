"""Is anybody dancing? Being unsure of the tempo is no answer to that."""

from itertools import groupby

import numpy as np

from dancebeat.core.grid import RATE
from dancebeat.tracking.evidence import NOBODY
from dancebeat.tracking.tuning import Tuning

SHORTEST_DANCE_S = 2.0


class DancingGate:
    """Votes fill and drain a store, so a doubtful moment is bridged and a clear stop is quick."""

    def __init__(self) -> None:
        self.close()

    def close(self) -> None:
        self.store, self.open = 0.0, False

    def step(self, vote: float, tuning: Tuning, coherence: float = 0) -> bool:
        (lowest, highest), (unsteady, steady) = tuning.dancing_rates, tuning.steady_coherence
        if vote > NOBODY:  # the phase rings on after a clear stop
            vote += tuning.steady_vote * min(max((coherence - unsteady) / (steady - unsteady), 0), 1)
        vote += tuning.benefit_of_doubt * self.open
        self.store = min(max(self.store + min(max(vote, lowest), highest) / RATE, 0), tuning.dancing_full)
        self.open = self.store >= tuning.dancing_start or (self.open and self.store > 0)
        return self.open


def dancing_steps(votes: list[float], still: list[bool], tuning: Tuning) -> np.ndarray:
    """With the whole recording in hand: the gate from both ends, so that neither edge lags."""
    passes = []
    for direction in (1, -1):
        gate = DancingGate()
        passes.append(np.array([gate.step(vote, tuning) for vote in votes[::direction]])[::direction])
    # Each pass opens late and closes late. Where only one is open, the vote itself decides.
    in_favour = (np.array(votes) > -tuning.benefit_of_doubt - 0.5) & ~np.array(still)
    dancing, start = np.zeros(len(votes), bool), 0
    for either, run in groupby(passes[0] | passes[1]):
        end = start + len(list(run))
        inside = start + np.flatnonzero(in_favour[start:end])
        if either and len(inside) > SHORTEST_DANCE_S * RATE:
            dancing[inside[0] : inside[-1] + 1] = True
        start = end
    return dancing
