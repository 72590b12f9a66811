"""Run a model over a stream of features. Each `push` returns the outputs that are complete, in order."""

import numpy as np

from dancebeat.errors import reading
from dancebeat.tracking.model import Model

MAX_REACH_STEPS = 1024
BLOCK_S, CONTEXT_S = 16, 8


class StreamingNetwork:
    """Features in, evidence out. Each step reads a few old rows of the ring and writes one new slice."""

    def __init__(self, model: Model) -> None:
        self.session = model.session
        with reading(model.path, "a dancebeat model"):
            rows, ago = np.array(model.description["taps"]).T
            length, units = ago.max(), self.session.get_inputs()[1].shape[1]
            if max(length, rows.max()) > MAX_REACH_STEPS:
                raise ValueError(f"it looks back more than {MAX_REACH_STEPS} steps")
        self.ring = np.zeros((length, rows.max() + 1, units), np.float32)
        self.rows = self.ring.reshape(-1, units)
        self.taps = (np.arange(length)[:, None] - ago) % length * self.ring.shape[1] + rows
        self.head = 0

    def push(self, features: np.ndarray) -> list[np.ndarray]:
        inputs = {
            "features": features[None],
            "past": self.rows.take(self.taps[self.head], 0),
        }
        logits, self.ring[self.head] = self.session.run(["evidence", "present"], inputs)
        self.head = (self.head + 1) % len(self.ring)
        return [logits[0]]

    def finish(self) -> list[np.ndarray]:
        return []


class BlockNetwork:
    """For a model that reads whole clips: block by block, with context on both sides."""

    def __init__(self, model: Model) -> None:
        self.session, rate = model.session, model.description["rate"]
        self.block, self.context = BLOCK_S * rate, CONTEXT_S * rate
        self.held: list[np.ndarray] = []
        self.answered = 0  # how many of those are only context

    def push(self, features: np.ndarray) -> list[np.ndarray]:
        self.held.append(features)
        if len(self.held) < self.answered + self.block + self.context:
            return []
        outputs = self.finish()[: self.block]
        self.held, self.answered = self.held[-2 * self.context :], self.context
        return outputs

    def finish(self) -> list[np.ndarray]:
        if not self.held:
            return []
        return list(self.session.run(None, {"features": np.array(self.held)[None]})[0][0, self.answered :])


def open_network(model: Model) -> StreamingNetwork | BlockNetwork:
    return StreamingNetwork(model) if model.streams else BlockNetwork(model)
