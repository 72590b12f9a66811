"""Stay with one of several people."""

import numpy as np

from dancebeat.core.skeleton import JOINTS

PATIENCE = 20  # frames to wait for a lost dancer before taking somebody else


def _extent(person: np.ndarray) -> float:
    return float(np.ptp(person[person[:, 2] > 0, :2], axis=0).max())


class Chooser:
    """Starts with the largest, clearest person, then takes whoever is nearest to where they were."""

    def __init__(self) -> None:
        self.dancer = np.zeros((JOINTS, 3), np.float32)
        self.misses = PATIENCE
        self.wanted: np.ndarray | None = None

    def choose(self, x: float, y: float) -> None:
        self.wanted = np.array([x, y])

    def pick(self, people: list[np.ndarray]) -> np.ndarray:
        people = [person for person in people if np.count_nonzero(person[:, 2] > 0) >= 3]
        if people and (point := self.wanted) is not None:
            person = min(people, key=lambda p: np.linalg.norm(p[p[:, 2] > 0, :2].mean(axis=0) - point))
            self.wanted = None
        elif people and self.misses >= PATIENCE:
            person = max(people, key=lambda p: _extent(p) * p[:, 2].sum())
        elif people and self._distance(nearest := min(people, key=self._distance)) < 0.4 * _extent(
            self.dancer
        ):
            person = nearest
        else:
            self.misses += 1
            return np.zeros_like(self.dancer)
        self.dancer, self.misses = person, 0
        return person

    def _distance(self, person: np.ndarray) -> float:
        both = (person[:, 2] > 0) & (self.dancer[:, 2] > 0)
        return (
            float(np.linalg.norm((person - self.dancer)[both, :2], axis=1).mean()) if both.any() else np.inf
        )
