"""Lead mode, with 100 ms of latency."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from dancebeat import Options, Tracker
from dancebeat.api import track_events
from dancebeat.core.actions import Action
from dancebeat.core.frames import Observation
from dancebeat.sources.demo import demo_frames
from dancebeat.tracking.scoring import score
from dancebeat_models.data.clips import frontal_keypoints
from dancebeat_models.data.cmu import read_cmu
from harness import live, refusal, run, write_keypoints
from stage import on_stage
from synthetic import RAMPS, SUDDEN_STEP, drawn, led_moves, simple_move, watch

LEAD = Options(lead=True, latency=100)
STEADY = [(0, 110), (14, 110)]


def led(seen, **options):
    return track_events(sorted(seen, key=lambda event: event.time), replace(LEAD, **options), causal=True)


def bar_counts(tracked):
    downbeats = [next(t for t in tracked.timelines if t.time > beat.time).downbeat for beat in tracked.beats]
    return [beat.number - downbeat for beat, downbeat in zip(tracked.beats, downbeats)]


@pytest.mark.parametrize("plan", [RAMPS, SUDDEN_STEP], ids=["ramps", "sudden step"])
@pytest.mark.parametrize("kind", ["keypoints", "video"])
@pytest.mark.parametrize("move", ["bounce", "step", "clap"])
def test_the_beat_is_where_the_dancer_puts_it(move, kind, plan):
    seen, moves = led_moves(plan, move, kind, seed=3)
    tracked = led(seen)
    assert score(moves[4:], tracked.times)["F"] >= 0.9
    assert tracked.times[0] == pytest.approx(moves[4], abs=0.07)
    assert np.count_nonzero(tracked.times > moves[-1] + 0.07) <= 2
    assert bar_counts(tracked) == list(range(len(tracked.beats)))
    assert tracked.times[len(moves) - 5] == pytest.approx(moves[-1], abs=0.07)  # no count was gained or lost


@pytest.mark.parametrize("kind", ["keypoints", "video"])
@pytest.mark.parametrize("held", [0.3, 0.5])
def test_a_hold_after_each_move_does_not_delay_the_beat(held, kind):
    seen, moves = led_moves(STEADY, kind=kind, held=held)
    assert led(seen).times[: len(moves) - 4] == pytest.approx(moves[4:], abs=0.07)


@pytest.mark.parametrize(("move", "jitter"), [("bounce", 2), ("step", 1.3), ("clap", 2)])
def test_jittery_joints_do_not_hide_a_freeze(move, jitter):
    for seed in range(4):
        seen, moves = led_moves(STEADY, move, seed=seed, jitter=jitter)
        times = led(seen).times
        assert len(times) > 5 and np.count_nonzero(times > moves[-1] + 0.07) <= 2


def test_the_first_move_counts_on_a_dark_stage():
    seen, moves = led_moves(STEADY, jitter=0)
    pictures = on_stage(drawn(np.array([each.keypoints for each in seen])), 1.5, spotlit=True)
    assert led(watch(pictures)).times[0] == pytest.approx(moves[4], abs=0.07)


@pytest.mark.parametrize("count_in", [2, 3, 8])
def test_the_count_in_is_shown_and_may_be_any_length(count_in):
    seen, moves = led_moves(STEADY)
    tracked = led(seen, count_in=count_in)
    assert tracked.times[0] == pytest.approx(moves[count_in], abs=0.07)
    assert {timeline.counted for timeline in tracked.timelines} == set(range(count_in))


@pytest.mark.parametrize("seed", range(4))
def test_a_slightly_sloppy_dancer_gives_a_steady_tempo(seed):
    beats = led(led_moves([(0, 120), (64, 120)], sloppy_s=0.015, seed=seed)[0]).beats
    assert [beat.bpm for beat in beats[4:58]] == pytest.approx([120] * 54, rel=0.015)


@pytest.mark.parametrize(("hold_s", "resumes"), [(0, True), (7, False)])
def test_a_short_hold_resumes_in_place_and_a_long_one_needs_a_count_in(hold_s, resumes):
    seen, moves = led_moves(STEADY)
    later = moves[-1] + hold_s
    again = [each._replace(time=each.time + later) for each in seen]
    still = [Observation(time, seen[-1].keypoints) for time in np.arange(moves[-1] + 0.02, later, 1 / 30)]
    rising = [
        each._replace(keypoints=seen[-1].keypoints) if each.time < later + moves[0] - 0.3 else each
        for each in again
    ]
    tracked = led([each for each in seen if each.time < moves[-1]] + still + rising)
    after = np.flatnonzero(tracked.times > later + 1.5)[0]
    assert tracked.times[after] == pytest.approx(later + moves[1 if resumes else 4], abs=0.07)
    assert bar_counts(tracked)[after] == (after if resumes else 0)


@pytest.mark.parametrize("move", ["bounce", "step", "clap"])
def test_jitter_in_a_hold_does_not_change_the_tempo_that_resumes(move):
    for seed in range(5):
        keypoints = [each.keypoints for each in led_moves([(0, 110), (11, 110)], move, seed=seed)[0]]
        held = keypoints[:-45] + keypoints[60:]
        beats = led(map(Observation, np.arange(len(held)) / 30, held)).beats
        resumed = beats[np.diff([beat.time for beat in beats]).argmax() + 1]
        assert resumed.bpm == pytest.approx(110, rel=0.02)


@pytest.mark.parametrize("kind", ["keypoints", "video"])
@pytest.mark.parametrize("way", ["across", "away"])
def test_walking_off_is_no_count_in(kind, way):
    times = np.arange(0, 5, 1 / 30)
    keypoints = (simple_move(times * 1.8, "step") + simple_move(times * 1.8, jitter=0)) / 2
    if way == "across":
        keypoints[..., 0] += (130 * times - 280)[:, None]
    else:
        keypoints[..., :2] = (keypoints[..., :2] - [320, 200]) / (1 + 0.25 * times[:, None, None]) + [
            320,
            200,
        ]
    assert not led(watch(drawn(keypoints)) if kind == "video" else map(Observation, times, keypoints)).beats


def test_real_people_who_walk_do_not_count_in(shared):
    walks = [s.joints[::2] for s in read_cmu(shared / "data/cmu") if s.name.startswith("idle_03")]
    filmed = [frontal_keypoints(np.random.default_rng(0), joints, 30) for joints in walks]
    assert [len(led(map(Observation, np.arange(len(k)) / 30, k)).beats) for k in filmed] == [0] * 4


def test_lead_can_be_switched_in_a_show_and_the_operator_is_still_above_it():
    seen, moves = led_moves([(0, 100), (40, 100)])
    actions = [Action(0.5, "lead"), Action(moves[12] + 0.1, "half"), Action(moves[30], "bpm", (77,))]
    times = led([*seen, *actions], lead=False).times
    assert times[0] == pytest.approx(moves[4], abs=0.07)
    assert np.diff(times[(times > moves[14]) & (times < moves[30])]) == pytest.approx(1.2, abs=0.03)
    assert np.diff(times[times > moves[-1]]) == pytest.approx(60 / 77)


def test_the_demo_counts_in_changes_speed_and_freezes():
    tracker = Tracker(Options(vision="motion", lead=True))
    timelines = [
        tracker.push_frame(frame.image, frame.time) for frame in islice(demo_frames(lead=True), 33 * 30)
    ]
    locks = np.diff([int(timeline.locked) for timeline in timelines])
    assert locks[locks != 0].tolist() == [1, -1, 1, -1]
    assert {110, 140} <= {round(timeline.bpm) for timeline in timelines if timeline.locked}


def test_the_commands_lead():
    take = write_keypoints("take.npz", 100, seconds=60)
    assert "--causal" in refusal("track", take, "--lead", "-o", ".")
    run("track", take, "--lead", "--count-in", 6, "--causal", "-o", ".")
    assert np.loadtxt("take.beats")[0] == pytest.approx(4.2, abs=0.05)
    with live("--replay", take, "--lead", "--record", "show.rec") as show:
        assert [beat["bar"] for beat in show.more_beats(5)] == [1, 2, 3, 4, 1]
    run("track", "show.rec", "--causal", "-o", ".")
    assert np.loadtxt("show.beats")[0] == pytest.approx(3, abs=0.05)
