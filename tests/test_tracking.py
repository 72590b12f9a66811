import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dancebeat import DancebeatError, Options, Timeline, Tracker, track
from dancebeat.api import track_events
from dancebeat.core.actions import Action
from dancebeat.core.frames import Observation
from dancebeat.core.timeline import BeatCollector
from harness import errors_of, tempo_of, write_keypoints
from synthetic import MOVES, simple_move


def dancing(bpm, start, end, fps=30, **manner):
    times = np.arange(start, end, 1 / fps)
    return list(map(Observation, times, simple_move(times * bpm / 60, **manner)))


def nobody(start, end):
    return [Observation(time, np.zeros((17, 3))) for time in np.arange(start, end, 1 / 30)]


def beats_of(*events, **options):
    ordered = sorted((event for part in events for event in part), key=lambda event: event.time)
    return track_events(ordered, Options(**options), causal=True).times


@pytest.mark.parametrize("fps", [12, 24, 30, 60, 120])
def test_any_frame_rate_gives_the_beat(fps):
    beats = beats_of(dancing(112, 0, 12, fps))
    assert len(beats) > 12
    assert np.abs(errors_of(beats, 112)).max() < 0.07


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("seated", [False, True])
def test_plain_moves_are_tracked(move, seated):
    assert tempo_of(beats_of(dancing(104, 0, 14, move=move, seated=seated))[-10:]) == pytest.approx(
        104, rel=0.01
    )


@pytest.mark.parametrize("fault", [0, np.nan, np.inf])
def test_missing_joints_do_no_harm(fault):
    events, rng = dancing(120, 0, 12), np.random.default_rng(0)
    for event in events:
        event.keypoints[rng.random(17) < 0.15] = fault
    assert tempo_of(beats_of(events)) == pytest.approx(120, rel=0.01)


@pytest.mark.parametrize("seconds", [4.3, 5.05, 8.71])
def test_cutting_an_input_short_changes_no_earlier_causal_beat(seconds):
    options = Options(latency=100, min_confidence=0)
    whole = track(write_keypoints("whole.npz", 97), options, causal=True).times
    with np.load("whole.npz") as arrays:
        kept = arrays["times"] < seconds
        np.savez("cut.npz", times=arrays["times"][kept], keypoints=arrays["keypoints"][kept])
    cut = track("cut.npz", options, causal=True).times
    assert len(cut) >= np.count_nonzero(whole < seconds) > 3
    assert cut.tolist() == whole[: len(cut)].tolist()


def test_latency_is_cancelled_and_offset_is_later():
    plain, late, moved = (
        beats_of(dancing(120, 0, 12), **o)[-8:] for o in ({}, {"latency": 200}, {"offset": 60})
    )
    assert np.median(errors_of(late, 120)) == pytest.approx(np.median(errors_of(plain, 120)), abs=0.01)
    assert np.median(errors_of(moved, 120)) == pytest.approx(
        np.median(errors_of(plain, 120)) + 0.06, abs=0.01
    )


def test_silent_until_locked_then_coasts_then_unlocks():
    still = [event._replace(time=event.time - 8) for event in dancing(0, 0, 8)]
    beats = beats_of(still, dancing(120, 0, 10), nobody(10, 20))
    assert 0.5 < beats[0] < 4
    assert 10 <= beats[-1] < 13


def test_a_short_dropout_loses_no_beat():
    beats = beats_of(dancing(120, 0, 8), nobody(8, 8.4), dancing(120, 8.4, 14))
    assert np.diff(beats).max() < 0.6


def test_it_follows_a_change_of_tempo():
    beats = beats_of(dancing(96, 0, 10), dancing(132, 10, 20))
    assert tempo_of(beats[beats > 15]) == pytest.approx(132, rel=0.01)


def test_offline_has_the_beats_from_the_start():
    beats = track(write_keypoints("take.npz", 90, seconds=110)).times  # longer than one smoothing block
    assert beats[0] < 1.4
    assert np.abs(np.diff(beats) - 60 / 90).max() < 0.05


@pytest.mark.parametrize("jump", [-3600, -2, 0, 3600, 1e9])
def test_timestamps_may_jump_or_repeat(jump):
    tracker = Tracker()
    for event in dancing(120, 0, 5) + dancing(120, 4.9, 5) + dancing(100, 5 + jump, 17 + jump):
        timeline = tracker.push_keypoints(event.keypoints, event.time)
    assert timeline.locked
    assert timeline.bpm == pytest.approx(100, rel=0.02)
    assert tracker.push_keypoints(event.keypoints, np.nan).time == timeline.time


def test_the_api_names_a_wrong_shape():
    with pytest.raises(DancebeatError, match=r"\(17, 3\)"):
        Tracker().push_keypoints(np.zeros((25, 3)), 0)
    with pytest.raises(DancebeatError, match="uint8"):
        Tracker().push_frame(np.zeros((10, 10, 3)), 0)


@given(
    st.lists(
        st.tuples(st.floats(0.001, 1), st.floats(-50, 50), st.floats(60, 180), st.booleans()), max_size=60
    )
)
def test_beats_never_double_or_burst_or_lie_in_the_past(updates):
    collector, now, last = BeatCollector(), 0, -np.inf
    for gap, position, bpm, locked in updates:
        for beat in collector.advance(Timeline(now + gap, position, bpm, 1, locked)):
            assert now <= beat.time < now + gap
            assert beat.time - last >= 0.6 * 60 / beat.bpm - 1e-9
            last = beat.time
        now += gap


def taps(times):
    return [Action(time, "tap") for time in times]


def test_four_taps_move_an_off_beat_lock_for_good_while_it_follows_the_dancer():
    times = np.arange(0, 60, 1 / 30)
    position = np.cumsum(np.interp(times, [15, 60], [120, 126])) / 1800 - 120 / 1800
    dancer = list(map(Observation, times, simple_move(position)))
    beats = beats_of(dancer, taps([8.26, 8.74, 9.25, 9.76]))
    phases = np.interp(beats[beats > 10.1], times, position) % 1
    assert len(phases) > 95
    assert np.abs(phases - 0.5).max() < 0.12


@pytest.mark.parametrize(("bpm", "tapped"), [(150, 75), (84, 168), (120, 60)])
def test_four_taps_fix_the_octave_for_good(bpm, tapped):
    beats = beats_of(dancing(bpm, 0, 50), taps((round(8 * tapped / 60) + np.arange(4)) * 60 / tapped))
    assert np.abs(np.diff(beats[beats > 13]) * tapped / 60 - 1).max() < 0.08
    assert np.abs(errors_of(beats[beats > 13], tapped)).max() < 0.06


def test_a_correction_ends_with_the_next_song():
    beats = beats_of(dancing(120, 0, 15), [Action(8, "half")], dancing(95, 15, 35))
    assert tempo_of(beats[(beats > 9) & (beats < 15)]) == pytest.approx(60, rel=0.02)
    assert tempo_of(beats[beats > 27]) == pytest.approx(95, rel=0.02)


def test_a_dancer_who_joins_a_typed_tempo_sets_its_phase():
    beats = beats_of(nobody(0, 5), [Action(0.2, "bpm", (121,))], dancing(120, 5, 20))
    assert np.abs(errors_of(beats[beats > 12], 120)).max() < 0.05


def test_a_tapped_off_beat_does_not_outlast_a_long_pause():
    tapped = taps([6.25, 6.75, 7.25, 7.75])
    beats = beats_of(dancing(120, 0, 10), tapped, nobody(10, 25), dancing(120, 25, 35))
    assert np.abs(errors_of(beats[beats > 29], 120)).max() < 0.05


def test_taps_and_a_typed_tempo_need_no_dancer():
    beats = beats_of(
        nobody(0, 30), taps([1, 1.6, 2.2, 2.8]), [Action(10, "bpm", (140,)), Action(20, "reset")]
    )
    assert beats[(beats > 3) & (beats < 9.9)] == pytest.approx(np.arange(3.4, 9.9, 0.6), abs=1e-6)
    assert tempo_of(beats[beats > 11]) == pytest.approx(140)
    assert 19 < beats[-1] < 20.1


def test_hold_mute_nudge_and_range():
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
