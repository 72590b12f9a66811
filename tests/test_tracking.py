import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dancebeat import DancebeatError, Options, Timeline, Tracker, track
from dancebeat.api import track_events
from dancebeat.core.timeline import BeatCollector
from harness import beats_of, dancing, errors_of, nobody, tempo_of, write_keypoints
from synthetic import MOVES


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


@pytest.mark.parametrize("bpm", [83, 108.5, 124, 147])
def test_a_steady_dancer_gets_their_own_tempo_with_no_overshoot(bpm):
    beats = track_events(dancing(bpm, 0, 25), Options(), causal=True).beats
    assert [beat.bpm for beat in beats[-10:]] == pytest.approx([bpm] * 10, rel=0.001)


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
