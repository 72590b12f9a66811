"""Smooth maps of time that lay one list of beats on another."""

from collections.abc import Callable

import numpy as np

Warp = Callable[[np.ndarray], np.ndarray]
NO_ANCHORS = np.zeros((0, 2))
ANCHOR_ROOM_S = 0.4


def period(beats: np.ndarray) -> float:
    return float(np.median(np.diff(beats)))


def fill_gaps(beats: np.ndarray) -> np.ndarray:
    """Evenly spaced beats through every pause, so that a pause is not squeezed into one beat."""
    gaps = np.diff(beats)
    # Against the shorter gap beside it, so that a slower section is not taken for a row of pauses.
    beside = np.maximum(np.r_[gaps[1:], 0], np.r_[0, gaps[:-1]])
    usual = np.where(beside < 1.6 * period(beats), np.maximum(beside, 0.7 * period(beats)), beside)
    counts = np.r_[0, np.maximum(np.floor(gaps / usual + 0.3), 1).cumsum()]
    return np.interp(np.arange(counts[-1] + 1), counts, beats)


def carried_back(beats: np.ndarray, start: float = 0) -> np.ndarray:
    """With more beats before the first, at the tempo there, as far back as `start`."""
    gap = period(beats[:9])
    return np.r_[beats[0] - gap * np.arange((beats[0] - start) // gap, 0, -1), beats]


def pair_up(first: np.ndarray, second: np.ndarray, anchors: np.ndarray = NO_ANCHORS) -> np.ndarray:
    """(n, 2): beat for beat, at the octave that stretches least, from the start or from each anchor."""
    first, second = fill_gaps(first), fill_gaps(second)
    octaves = round(np.log2(period(first) / period(second)))
    first, second = _subdivide(first, 2 ** max(octaves, 0)), _subdivide(second, 2 ** max(-octaves, 0))
    own, other = np.arange(len(first)), np.arange(len(second))
    shifts = np.rint(warp(second, other)(anchors[:, 1]) - warp(first, own)(anchors[:, 0])).astype(int)
    shifts, section = (
        np.pad(shifts, 1, "edge") if len(shifts) else np.zeros(2, int),
        anchors[:, 0].searchsorted(first),
    )
    # Between anchors that disagree about the count, no beat can be paired.
    partners = own + shifts[section]
    paired = (shifts[section] == shifts[section + 1]) & (partners >= 0) & (partners < len(second))
    return pinned(np.column_stack([first[paired], second[partners[paired]]]), anchors)


def pinned(pairs: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """With the anchors, and without the pairs that crowd or contradict them."""
    for anchor in anchors:
        pairs = pairs[
            (pairs < anchor - ANCHOR_ROOM_S).all(axis=1) | (pairs > anchor + ANCHOR_ROOM_S).all(axis=1)
        ]
    pairs = np.concatenate([pairs, anchors])
    # A lone anchor says nothing of the speed.
    return pairs[pairs[:, 0].argsort()] if len(pairs) > 1 else np.concatenate([pairs, pairs + 1])


def _subdivide(beats: np.ndarray, parts: int) -> np.ndarray:
    return np.interp(np.arange((len(beats) - 1) * parts + 1) / parts, np.arange(len(beats)), beats)


def warp(source: np.ndarray, target: np.ndarray) -> Warp:
    """Takes each source time to its target, never backwards, at its mean speed beyond the ends."""
    from scipy.interpolate import PchipInterpolator  # slow to load, and most commands warp nothing

    curve, slope = PchipInterpolator(source, target), np.ptp(target) / np.ptp(source)

    def apply(times: np.ndarray) -> np.ndarray:
        inside = np.clip(times, source[0], source[-1])
        return curve(inside) + slope * (times - inside)

    return apply
