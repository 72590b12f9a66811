"""Smooth maps of time that lay one list of beats on another."""

from collections.abc import Callable

import numpy as np

Warp = Callable[[np.ndarray], np.ndarray]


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


def pair_up(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Beat for beat from the start, at the octave that stretches least."""
    first, second = fill_gaps(first), fill_gaps(second)
    octaves = round(np.log2(period(first) / period(second)))
    first, second = _subdivide(first, 2 ** max(octaves, 0)), _subdivide(second, 2 ** max(-octaves, 0))
    count = min(len(first), len(second))
    return first[:count], second[:count]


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
