"""The grid, the spectrum, fusion and the HMM, each alone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dancebeat.core.grid import RATE, on_grid
from dancebeat.tracking import evidence
from dancebeat.tracking.evidence_stream import NOBODY, fuse
from dancebeat.tracking.hmm import Hmm, read_pulse
from dancebeat.tracking.spectrum import Spectrum
from dancebeat.tracking.tuning import HmmTuning, Tuning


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


@pytest.mark.parametrize("bpm", [66, 97, 128, 171])
def test_the_spectrum_finds_a_pulse_in_noise(bpm):
    rng, spectrum = np.random.default_rng(bpm), Spectrum(20, Tuning())
    shifts = rng.random(20)
    for step in range(12 * RATE):
        logits = spectrum.step(
            np.float32(np.cos(2 * np.pi * (step / RATE * bpm / 60 + shifts)) + rng.normal(0, 2, 20))
        )
    assert evidence.TEMPI[logits.argmax()] == pytest.approx(bpm, rel=0.02)


def test_every_stream_counts_in_fusion_unless_it_sees_nobody():
    opinions = list(np.random.default_rng(0).normal(size=(3, evidence.SIZE)))
    fused = fuse([*opinions, NOBODY], 0.5)
    assert fused[evidence.PHASE] == pytest.approx(0.5 * sum(opinions)[evidence.PHASE])
    assert fused[evidence.DANCING] == pytest.approx(sum(opinions)[evidence.DANCING] / 3)
    assert fuse([NOBODY, opinions[0]], 0.5) is opinions[0]


def phase_evidence(beats):
    logits = np.zeros(evidence.SIZE, np.float32)
    logits[evidence.PHASE] = 4 * np.cos(2 * np.pi * (beats - np.arange(evidence.PHASES) / evidence.PHASES))
    return logits


@pytest.mark.parametrize("bpm", [63, 112.5, 117, 176])
def test_the_hmm_finds_tempo_from_phase_alone_and_predicts_through_silence(bpm):
    hmm = Hmm(HmmTuning())
    belief = hmm.uniform()
    for step in range(11 * RATE + 1):
        logits = phase_evidence(step / RATE * bpm / 60) * (step < 10 * RATE)
        belief = hmm.observe(hmm.predict(belief), logits)
    assert belief.sum() == pytest.approx(1, abs=1e-4)
    assert read_pulse(belief).bpm == pytest.approx(bpm, rel=0.01)
    assert np.cos(2 * np.pi * (read_pulse(belief).phase - 11 * bpm / 60)) > 0.97


def test_the_hmm_runs_backward_as_the_transpose_of_forward():
    hmm, (first, second) = (
        Hmm(HmmTuning(drift=0, jump=0)),
        np.random.default_rng(0).random((2, *Hmm(HmmTuning()).uniform().shape)),
    )
    assert (hmm.predict(first) * second).sum() == pytest.approx(
        (first * hmm.predict(second, backward=True)).sum()
    )
