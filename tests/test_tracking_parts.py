"""The grid, recurrence, fusion and the HMMs, each alone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dancebeat.core.grid import RATE, on_grid
from dancebeat.core.skeleton import MIRRORED
from dancebeat.tracking.belief import Belief, find_peak
from dancebeat.tracking.evidence import FINE_TEMPI, UPDATE_STEPS, Evidence
from dancebeat.tracking.features import PoseFeatures, features_of
from dancebeat.tracking.gliding import GlidingTempo
from dancebeat.tracking.recurrence import Recurrence, comb
from dancebeat.tracking.tuning import Tuning
from harness import peak_at
from synthetic import choreography


@given(st.lists(st.floats(0.004, 0.3), min_size=1, max_size=40))
def test_the_grid_rebuilds_a_straight_line_from_any_frame_times(gaps):
    times = np.cumsum([0, *gaps])
    steps = on_grid(times, 1 + times[:, None], RATE, keypoints=False).ravel()
    assert len(steps) == pytest.approx(times[-1] * RATE + 0.5, abs=0.56)
    assert steps == pytest.approx(1 + np.arange(len(steps)) / RATE, abs=0.002)


def test_the_grid_joins_neither_a_long_gap_nor_an_unseen_joint():
    seen, unseen = np.ones((17, 3)), np.zeros((17, 3))
    steps = on_grid(np.array([0, 0.1, 0.2, 1.2]), [seen, unseen, seen, seen], RATE, keypoints=True)
    assert np.flatnonzero(steps[:, 0, 2]).tolist() == [0, 6, 36]


def repeats_in(signals):
    recurrence = Recurrence(mirror=np.negative)
    return [found for step in signals if (found := recurrence.push(step)) is not None]


def recurring_tempo(signals):
    return FINE_TEMPI[(comb(Tuning().repeat_weights) @ sum(repeats_in(signals))).argmax()]


def repeated_move(rng, beats):
    parts = rng.normal(size=(40, 5))
    return np.transpose([np.interp(beats, np.arange(5) / 5, part, period=1) for part in parts])


@pytest.mark.parametrize(("first", "last"), [(47, 47), (205, 205), (90, 140), (170, 100)])
def test_a_gliding_tempo_keeps_up_with_a_ramp(first, last):
    rng, gliding = np.random.default_rng(first), GlidingTempo()
    bpm = np.r_[np.full(8 * RATE, first), np.geomspace(first, last, 12 * RATE)]
    move = repeated_move(rng, np.cumsum(bpm) / RATE / 60)
    for repeats in repeats_in(move + rng.normal(0, 0.7, move.shape)):
        gliding.push(repeats, (40, 220))
    assert gliding.peak.bpm == pytest.approx(last, rel=0.02)


@pytest.mark.parametrize("bpm", [47, 97, 128, 205])
@pytest.mark.parametrize("mirrored", [False, True])
def test_recurrence_finds_a_move_that_comes_again_or_changes_sides(bpm, mirrored):
    rng, beats = np.random.default_rng(bpm), np.arange(30 * RATE) / RATE * bpm / 60
    move = repeated_move(rng, beats)
    side = (-1) ** (beats.astype(int) * mirrored)
    assert recurring_tempo(move * side[:, None] + rng.normal(0, 0.7, move.shape)) == pytest.approx(
        bpm, rel=0.02
    )


def test_mirrored_pose_features_are_those_of_the_mirrored_dancer():
    keypoints = choreography(np.arange(60) / 15, 0)
    plain, mirrored = (
        features_of("pose", each)[:, PoseFeatures.MOVEMENT]
        for each in (keypoints, keypoints[:, MIRRORED] * [-1, 1, 1])
    )
    assert PoseFeatures.mirror_movement(plain) == pytest.approx(mirrored, abs=1e-3)


def believing(evidence_at, seconds, direction=1, late_steps=0):
    belief = Belief(Tuning(), (60, 180), direction)
    for step in range(seconds * RATE + 1)[::direction]:
        belief.advance()
        for evidence in evidence_at(step - late_steps):
            belief.absorb(evidence._replace(tempo=None) if step % UPDATE_STEPS else evidence, late_steps)
        belief.weigh_tempo()
    return belief


@pytest.mark.parametrize(("direction", "late_steps"), [(1, 0), (1, 7), (-1, 0)])
@pytest.mark.parametrize("bpm", [63, 112.5, 117, 176])
def test_the_hmm_finds_tempo_and_phase_either_way_and_from_late_evidence(bpm, direction, late_steps):
    def evidence_at(step):
        return [Evidence("pose", step, np.exp(2j * np.pi * step / RATE * bpm / 60), tempo=peak_at(bpm))]

    belief = believing(evidence_at, 10, direction, late_steps)
    peak = find_peak(belief.tempi)
    assert peak.bpm == pytest.approx(bpm, rel=0.01) and 0.8 < peak.mass <= 1
    assert (
        np.cos(
            np.angle(belief.outlook().phasors[0, peak.place]) - 2 * np.pi * (direction > 0) * 10 * bpm / 60
        )
        > 0.97
    )


def test_the_hmm_keeps_to_its_range_and_gives_up_without_evidence():
    outside = believing(lambda step: [Evidence("pose", step, tempo=peak_at(45) - 0.3)], 20)
    assert not outside.tempi[FINE_TEMPI < 59].any() and find_peak(outside.tempi).mass < 0.2


def test_any_number_of_streams_count():
    def three_against_one(step):
        return [Evidence(name, step, tempo=peak_at(bpm) * say) for name, bpm, say in opinions]

    opinions = [("a", 90, 2.5), ("b", 140, 1), ("c", 140, 1), ("d", 140, 1)]
    assert find_peak(believing(three_against_one, 6).tempi).bpm == pytest.approx(140, rel=0.01)
