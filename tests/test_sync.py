"""The verdicts of check-sync, on phases whose truth is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dancebeat.core.timeline import wrap
from dancebeat.editing.phases import Phases, Repeat
from dancebeat.editing.sync import compare
from harness import peak_at

LEVELS = st.floats(0.01, 1)


@given(st.floats(60, 180), st.floats(-1, 1), LEVELS, LEVELS, st.sampled_from([1, 1.1]))
def test_less_certainty_only_ever_makes_a_verdict_unsure(bpm, late, certainty, share, tempo):
    beats = np.arange(24) * 60 / bpm
    times, phasors, _ = Phases.given(beats)
    sure, doubtful = (
        compare(Phases(times, level * phasors), beats * tempo + late)
        for level in (certainty, certainty * share)
    )
    assert doubtful.verdict in (sure.verdict, "unsure")
    assert doubtful.verdict == "unsure" or certainty * share >= 0.15
    assert doubtful.offset_ms == sure.offset_ms


@given(st.floats(90, 110), st.floats(-1, 1), st.sampled_from([0.5, 1, 2]), st.integers(10, 300))
def test_a_delay_is_found_whichever_octave_the_music_is_counted_in(bpm, late, octave, seconds):
    music = np.arange(0, seconds, 60 / bpm) + late
    report = compare(Phases.given(np.arange(0, seconds, 60 / bpm / octave)), music)
    assert report.ambiguity_ms == pytest.approx(60_000 / bpm / max(octave, 1), abs=1)
    assert wrap(report.offset_ms - 1000 * late, 60_000 / bpm / max(octave, 1)) == pytest.approx(0, abs=1)
    assert report.dance_bpm == pytest.approx(bpm * octave, abs=0.3)


@pytest.mark.parametrize("drift_ms_per_min", [-250, 120])
def test_a_slow_drift_is_found_in_a_long_video(drift_ms_per_min):
    beats = np.arange(600) / 2
    report = compare(Phases.given(beats), beats * (1 + drift_ms_per_min / 60_000))
    assert (report.verdict, report.reason) == ("out_of_sync", "the sound drifts against the picture")
    assert report.drift_ms_per_min == pytest.approx(drift_ms_per_min, abs=10)


def test_a_dancer_who_changes_to_the_off_beat_is_no_drift():
    music = np.arange(600) / 2
    assert compare(Phases.given(music + 0.25 * (music > 150)), music).verdict == "unsure"


def test_a_dancer_whose_own_tempo_wanders_keeps_another_than_the_music():
    beats = np.cumsum(0.6 + 0.02 * np.sin(np.arange(500) / 20))
    report = compare(Phases.given(beats), np.arange(600) / 2)
    assert (report.verdict, report.offset_ms) == ("out_of_sync", None)
    assert report.dance_bpm == pytest.approx(100, rel=0.04)


def test_a_pause_and_a_change_of_song_leave_a_video_in_sync():
    music = np.r_[np.arange(0, 60, 0.5), np.arange(60, 120, 0.43)]
    report = compare(Phases.given(music[(music < 20) | (music > 75)]), music)
    assert (report.verdict, report.offset_ms) == ("in_sync", 0)


def repeating(bpm, phases):
    return phases._replace(repeats=tuple(Repeat(time, peak_at(bpm(time))) for time in phases.times[::10]))


def test_moves_that_come_again_at_another_tempo_are_out_of_sync_however_faint_their_phase():
    times, phasors, _ = Phases.given(np.arange(40) * 0.6)
    faint, music = Phases(times, 0.05 * phasors), np.arange(48) / 2
    assert compare(faint, music).verdict == "unsure"
    report = compare(repeating(lambda _: 100, faint), music)
    assert (report.verdict, report.dance_bpm) == ("out_of_sync", pytest.approx(100, abs=1))


def test_a_phase_at_another_tempo_is_doubted_when_the_moves_come_again_with_each_song():
    music = np.r_[np.arange(0, 20, 0.5), np.arange(20, 40, 0.6)]
    times, phasors, _ = Phases.given(np.interp(np.arange(0, len(music), 4 / 3), np.arange(len(music)), music))
    misread = Phases(times, 0.5 * phasors)
    assert compare(misread, music).verdict == "out_of_sync"
    assert compare(repeating(lambda time: 120 if time < 20 else 100, misread), music).verdict == "unsure"


@pytest.mark.parametrize("seed", range(5))
def test_phases_that_keep_no_tempo_get_no_verdict(seed):
    phasors = 0.5 * np.exp(2j * np.pi * np.random.default_rng(seed).normal(0.05, 0.1, 900).cumsum())
    assert compare(Phases(np.arange(900) / 30, phasors), np.arange(60) / 2).verdict == "unsure"
