"""Put samples taken at any rate onto evenly spaced steps."""

import math

import numpy as np

from dancebeat.errors import DancebeatError

RATE = 30  # steps a second
RESTART_S = 5.0  # time that jumps further than this starts afresh
MAX_SEQUENCE_S = 4 * 3600
MAX_GAP_S = 0.35  # samples further apart are not joined
FRAME_GAP_S = 1 / 42  # closer frames add nothing to the grid
SLACK = 0.05  # of a step: rounded timestamps still count as on the grid


class Grid:
    """Step k lies at k / rate seconds. Steps inside a gap are all zeros: unseen, or still."""

    def __init__(self, rate: float, keypoints: bool) -> None:
        self.rate, self.keypoints = rate, keypoints
        self.steps = 0
        self.time, self.sample = -math.inf, np.zeros(0)

    def steps_by(self, time: float) -> int:
        return math.floor(time * self.rate + SLACK) + 1

    def push(self, time: float, sample: np.ndarray) -> list[np.ndarray]:
        """The steps that this sample completes."""
        before, gap = self.sample, time - self.time
        steps = []
        for step in range(self.steps, self.steps_by(time)):
            early = time - step / self.rate
            if early * self.rate < SLACK:
                steps.append(sample)
            elif gap > MAX_GAP_S:
                steps.append(np.zeros_like(sample))
            else:
                between = sample + np.float32(early / gap) * (before - sample)
                if self.keypoints:
                    between[:, 2] = np.minimum(before[:, 2], sample[:, 2])
                steps.append(between)
        self.steps += len(steps)
        self.time, self.sample = time, sample
        return steps


def on_grid(
    times: np.ndarray, samples: list[np.ndarray] | np.ndarray, rate: float, keypoints: bool
) -> np.ndarray:
    """A whole sequence; step 0 lies at time 0."""
    if times[-1] > MAX_SEQUENCE_S:
        raise DancebeatError(f"The frames span more than {MAX_SEQUENCE_S // 3600} hours. Split the input.")
    grid = Grid(rate, keypoints)
    return np.array([step for time, sample in zip(times, samples) for step in grid.push(time, sample)])
