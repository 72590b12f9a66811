"""The operator's word. The numbers are those of the behaviours in docs/running-a-show.md."""

import numpy as np
import pytest

from dancebeat import Options
from dancebeat.api import track_events
from dancebeat.core.actions import Action
from dancebeat.core.frames import Observation
from harness import beats_of, dancing, errors_of, nobody, tempo_of
from synthetic import simple_move


def taps(times):
    return [Action(time, "tap") for time in times]


def test_2_four_taps_move_an_off_beat_lock_for_good_while_it_follows_the_dancer():
    times = np.arange(0, 60, 1 / 30)
    position = np.cumsum(np.interp(times, [15, 60], [120, 126])) / 1800 - 120 / 1800
    dancer = list(map(Observation, times, simple_move(position)))
    beats = beats_of(dancer, taps([8.26, 8.74, 9.25, 9.76]))
    phases = np.interp(beats[beats > 10.1], times, position) % 1
    assert len(phases) > 95
    assert np.abs(phases - 0.5).max() < 0.12


@pytest.mark.parametrize(("bpm", "tapped"), [(150, 75), (84, 168), (120, 60)])
def test_2_four_taps_fix_the_octave_for_good(bpm, tapped):
    beats = beats_of(dancing(bpm, 0, 50), taps((round(8 * tapped / 60) + np.arange(4)) * 60 / tapped))
    assert np.abs(np.diff(beats[beats > 13]) * tapped / 60 - 1).max() < 0.08
    assert np.abs(errors_of(beats[beats > 13], tapped)).max() < 0.06


@pytest.mark.parametrize(
    ("bpm", "word", "wanted"),
    [
        (128, [Action(8, "bpm", (90,))], 90),
        (128, [Action(8, "bpm", (127,))], 127),
        (128, taps(8 + np.arange(4) * 60 / 90), 90),
        (100, taps(6 + np.arange(8) * 60 / 105), 105),
        (128, [Action(0.1, "bpm", (90,))], 90),
    ],
)
def test_1_another_tempo_is_manual_and_stays_until_reset(bpm, word, wanted):
    beats = beats_of(dancing(bpm, 0, 36), word, [Action(30, "reset")])
    assert np.diff(beats[(beats > 11) & (beats < 29.9)]) == pytest.approx(60 / wanted, abs=1e-6)
    assert tempo_of(beats[beats > 31]) == pytest.approx(bpm, rel=0.005)


@pytest.mark.parametrize(
    ("presses", "wanted"),
    [
        ("half half", 35),
        ("half half half", 35),
        ("double", 280),
        ("double double", 280),
        ("half double", 140),
    ],
)
def test_4_half_and_double_add_up_within_the_limits(presses, wanted):
    beats = beats_of(dancing(140, 0, 24), [Action(6 + n, name) for n, name in enumerate(presses.split())])
    assert tempo_of(beats[beats > 10]) == pytest.approx(wanted, rel=0.01)


@pytest.mark.parametrize(
    ("meanwhile", "then"),
    [
        ([*dancing(120, 10, 22), Action(10, "hold"), Action(21, "hold")], 120),
        (nobody(10, 22), 120),
        ([*dancing(120, 10, 22), Action(12, "range", (90, 150))], 120),
        (dancing(96, 10, 22), 96),
    ],
    ids=["hold", "pause", "range", "next song"],
)
def test_4_half_stays(meanwhile, then):
    beats = beats_of(dancing(120, 0, 10), [Action(7, "half")], meanwhile, dancing(then, 22, 34))
    assert tempo_of(beats[beats > 27]) == pytest.approx(then / 2, rel=0.01)


@pytest.mark.parametrize("moment", 8.1 + 0.37 * np.arange(6))
def test_4_half_keeps_the_one(moment):
    events = sorted([*dancing(120, 0, 22), Action(6, "one"), Action(moment, "half")], key=lambda e: e.time)
    tracked = track_events(events, Options(), causal=True)
    downbeat = tracked.timelines[-1].downbeat
    ones = [beat.time for beat in tracked.beats if beat.time > 7 and (beat.number - downbeat) % 4 == 0]
    assert len(ones) > 2 and np.abs(errors_of(ones, 30)).max() < 0.07


def test_5_hold_needs_a_tempo():
    assert not len(beats_of(nobody(0, 6), [Action(1, "hold"), Action(2, "double")]))


def test_3_a_dancer_who_joins_a_typed_tempo_sets_its_phase():
    beats = beats_of(nobody(0, 5), [Action(0.2, "bpm", (121,))], dancing(120, 5, 20))
    assert np.abs(errors_of(beats[beats > 12], 120)).max() < 0.05


def test_2_a_tapped_off_beat_does_not_outlast_a_long_pause():
    tapped = taps([6.25, 6.75, 7.25, 7.75])
    beats = beats_of(dancing(120, 0, 10), tapped, nobody(10, 25), dancing(120, 25, 35))
    assert np.abs(errors_of(beats[beats > 29], 120)).max() < 0.05


def test_1_taps_and_a_typed_tempo_need_no_dancer():
    beats = beats_of(
        nobody(0, 30), taps([1, 1.6, 2.2, 2.8]), [Action(10, "bpm", (140,)), Action(20, "reset")]
    )
    assert beats[(beats > 3) & (beats < 9.9)] == pytest.approx(np.arange(3.4, 9.9, 0.6), abs=1e-6)
    assert tempo_of(beats[beats > 11]) == pytest.approx(140)
    assert 19 < beats[-1] < 20.1


def test_5_6_hold_mute_nudge_and_range():
    held = beats_of(dancing(120, 0, 8), [Action(7, "hold")], dancing(90, 8, 20))
    assert tempo_of(held[held > 12]) == pytest.approx(120, rel=0.01)
    muted = beats_of(
        dancing(120, 0, 14), [Action(7.1, "mute"), Action(10.1, "mute", (0,)), Action(10.1, "nudge", (100,))]
    )
    assert not any((muted > 7.1) & (muted < 10.1))
    shift = np.median(errors_of(muted[muted > 10.5], 120)) - np.median(errors_of(muted[muted < 7], 120))
    assert shift == pytest.approx(0.1, abs=0.015)
    limited = beats_of(dancing(140, 0, 20), [Action(6, "range", (60, 90))], min_confidence=0)
    assert tempo_of(limited[limited > 10]) < 91
