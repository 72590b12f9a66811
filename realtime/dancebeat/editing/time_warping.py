"""The best path through two sequences that may only overlap, in time that grows with their length alone."""

import numpy as np

from dancebeat.editing.compiled import using_librosa

MAX_CELLS = 1500**2
SECTION, MARGIN = 450, 90  # steps that are refined at once, and those seen to each side
FORBIDDEN = 1e4
# Each step pays the cost of the cell that it reaches for all the ground that it covers, and a toll for
# leaving the diagonal. One that stands still in either sequence pays what leaving a step unmatched does.
_STEPS = np.array([(1, 1), (1, 2), (2, 1), (0, 1), (1, 0)])
UNMATCHED, TOLL = 0.9, 0.3


def best_path(first: np.ndarray, second: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """Pairs of indices, in order, through each of the (n, 2) anchors. Rows have a length of 1 or less."""
    if len(first) * len(second) <= MAX_CELLS:
        return _exact_path(first, second, anchors)
    guide, sections = 2 * best_path(_halved(first), _halved(second), anchors // 2), []
    for start in range(0, len(guide), SECTION // 2):
        part = guide[start : start + SECTION // 2 + 1]
        low, high = np.maximum(part[0] - MARGIN, 0), part[-1] + MARGIN
        near = anchors[((anchors >= low) & (anchors < high)).all(axis=1)]
        path = low + _exact_path(first[low[0] : high[0]], second[low[1] : high[1]], near - low)
        begun, ended = path.sum(axis=1) >= part[0].sum(), path.sum(axis=1) >= part[-1].sum()
        sections.append(path[(begun | (start == 0)) & (~ended | (len(part) <= SECTION // 2))])
    return np.maximum.accumulate(np.concatenate([guide[:0], *sections]))


def _halved(rows: np.ndarray) -> np.ndarray:
    sums = np.add.reduceat(rows, np.arange(0, len(rows), 2))
    return sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 0.1)


def _exact_path(first: np.ndarray, second: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    # Along a border that costs nothing, the path can enter and leave wherever that pays.
    cost = np.pad(1 - first @ second.T, 1)
    for row, column in np.minimum(anchors, [len(first) - 1, len(second) - 1]) + 1:
        cost[: row + 1, column + 1 :] = cost[row + 1 :, : column + 1] = FORBIDDEN
    with using_librosa():
        from librosa.sequence import dtw

        _, path = dtw(
            C=cost,
            step_sizes_sigma=_STEPS,
            weights_mul=np.array([2, 3, 3, 1, 1], float),
            weights_add=np.array([0, TOLL, TOLL, UNMATCHED, UNMATCHED]),
        )
    path = path[::-1] - 1
    return path[((path >= 0) & (path < [len(first), len(second)])).all(axis=1)]
