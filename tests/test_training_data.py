"""Recorded dances keep their beat and their bar, however they are looped and blended."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dancebeat_models.data.dances import Dances
from dancebeat_models.data.sequence import Sequence

BEATS = np.arange(0, 120, 0.05)


def take(height, beats=16, move=""):
    """At 120 BPM, with every joint at this height for each position in beats."""
    joints = np.zeros((30 * beats + 1, 17, 3), np.float32)
    joints[..., 1] = height(np.arange(len(joints)) / 30)[:, None]
    return Sequence("take", joints, 60, np.arange(beats + 1) / 2, move=move)


def heights(takes, seed, blended=0):
    return Dances(takes, blended).play(np.random.default_rng(seed), 0, BEATS)[..., 1]


@given(st.integers(10, 64), st.integers(0, 999))
def test_a_dance_of_any_length_keeps_its_place_in_the_bar(beats, seed):
    def once_a_bar(position):
        return np.cos(np.pi / 2 * position)

    assert heights([take(once_a_bar, beats)], seed)[:, 0] == pytest.approx(once_a_bar(BEATS), abs=0.01)


def test_seams_give_no_beat_away():
    rising = [take(lambda position: position)]
    seams = np.array([BEATS[np.diff(heights(rising, seed)[:, 0]).argmin()] for seed in range(200)])
    assert abs(np.exp(2j * np.pi * seams).mean()) < 0.25


@pytest.mark.parametrize(("move", "other", "blends"), [("a", "a", True), ("a", "b", False), ("", "", False)])
def test_only_takes_of_one_move_are_blended(move, other, blends):
    takes = [take(np.zeros_like, move=move), take(np.ones_like, move=other)]
    assert heights(takes, seed=0, blended=1).any() == blends
