"""Holding the beat: the five states, coasting, what is no dancer, and slow pose. All on simulated time."""

import re
import threading
from functools import cache
from itertools import starmap

import cv2
import numpy as np
import pytest

from dancebeat import Options, Tracker
from dancebeat.api import track_events
from dancebeat.core.actions import Action
from dancebeat.core.frames import Observation
from dancebeat.core.grid import RATE
from dancebeat.tracking.decoder import Decoder
from dancebeat.tracking.evidence import FINE_TEMPI, UPDATE_STEPS, Evidence
from dancebeat.tracking.model import load_models
from dancebeat.tracking.offline import decode_both_ways
from dancebeat.vision import observer
from harness import dance_pictures, errors_of, ffmpeg, needs, peak_at, run, tempo_of
from synthetic import drawn, simple_move, watch


def decoded(scenes, **options):
    """Each scene is its seconds, the tempo that the evidence shows (or None), and the vote on dancing."""
    options = Options(**options)
    decoder, rows = Decoder(load_models(), options), []
    for seconds, bpm, dancing in scenes:
        for step in range(len(rows), len(rows) + seconds * RATE):
            tempo = 1.5 * peak_at(bpm) if bpm else 0 * FINE_TEMPI
            phasor = 0.7 * np.exp(2j * np.pi * step / RATE * bpm / 60) if bpm else 0
            due = (step + 1) % UPDATE_STEPS == 0
            decoder.step(
                [Evidence("motion", step, phasor, 0, dancing, tempo - 0.2 if due else None)], options
            )
            rows.append((decoder.state, decoder.wheel.beat, decoder.wheel.bpm))
    return [np.array(column) for column in zip(*rows)]


@pytest.mark.parametrize(("coast", "beats_per_bar"), [(2, 4), (4, 3)])
def test_it_coasts_for_the_given_bars_while_somebody_dances(coast, beats_per_bar):
    scenes = [(2, None, -5), (4, None, 3), (10, 120, 3), (40, None, 3)]
    states, beat, _ = decoded(scenes, coast=coast, beats_per_bar=beats_per_bar)
    assert states[np.r_[True, states[1:] != states[:-1]]].tolist() == [
        "idle",
        "searching",
        "locked",
        "coasting",
        "searching",
    ]
    assert np.ptp(beat[states == "coasting"]) == pytest.approx(coast * beats_per_bar, abs=0.2)


def test_the_count_runs_on_unbroken_through_a_coast():
    states, beat, _ = decoded([(10, 120, 3), (14, None, 3), (10, 120, 3)], coast=8)
    playing = beat[np.argmax(states == "locked") :]
    assert "coasting" in states and states[-1] == "locked"
    assert np.diff(playing) == pytest.approx(2 / RATE, rel=0.08)


def test_a_clear_tempo_is_not_followed_where_nobody_dances():
    assert set(decoded([(20, 120, -3)])[0]) == {"idle"}


def test_a_new_song_is_followed_within_six_seconds():
    _, _, bpm = decoded([(60, 100, 3), (6, 128, 3)])
    assert bpm[-1] == pytest.approx(128, rel=0.02)


def updates(tempo_logits, first_step=0):
    """Somebody dances throughout, and each update has these logits."""
    due = {first_step + UPDATE_STEPS * update: logits for update, logits in enumerate(tempo_logits)}
    return [[Evidence("motion", step, dancing=3, tempo=due.get(step))] for step in range(max(due) + 1)]


def tempi_sent(steps):
    decoder, sent = Decoder(load_models(), Options()), set()
    for evidence in steps:
        decoder.step(evidence, Options())
        sent |= {round(decoder.wheel.bpm, -1)} if decoder.playing else set()
    return sent


def test_one_striking_repeat_does_not_overturn_a_song():
    assert tempi_sent(updates([peak_at(100)] * 30 + [20 * peak_at(130)] + [peak_at(100)] * 9)) == {100}


def test_a_song_is_not_doubled_because_its_double_fits_a_little_better():
    assert tempi_sent(updates([peak_at(80)] * 30 + [0.8 * peak_at(80) + peak_at(160)] * 90)) == {80}


@pytest.mark.parametrize("first_step", range(UPDATE_STEPS))
def test_offline_keeps_one_tempo_where_two_fit_nearly_alike(first_step):
    steps = updates([peak_at(100), peak_at(134)] * 12 + [0.2 * peak_at(100)], first_step)
    decoded = decode_both_ways(steps, load_models(offline=True), Options())
    assert {round(decoder.wheel.bpm, -1) for decoder in decoded if decoder.playing} == {100}


@cache
def filmed(bpm, seconds):
    return watch(dance_pictures(bpm, seconds))


def keypoints_of(beats):
    return list(map(Observation, np.arange(len(beats)) / 30, simple_move(beats)))


@pytest.mark.parametrize("bpm", [90, 124, 160])
@pytest.mark.parametrize("kind", ["pose", "motion"])
def test_beats_are_steady_and_stop_within_a_bar_of_the_dancing(kind, bpm):
    beats = np.minimum(np.arange(30 * 26) / 30, 20) * bpm / 60
    seen = keypoints_of(beats) if kind == "pose" else watch(drawn(simple_move(beats, jitter=0)))
    tracked = track_events(seen, Options(), causal=True)
    assert np.abs([beat.bpm / bpm - 1 for beat in tracked.beats if 8 < beat.time < 20]).max() < 0.01
    assert 19 < tracked.times[-1] < 20 + 4 * 60 / bpm
    assert tracked.timelines[-1].state == "idle"


def test_the_threshold_can_change_in_a_show():
    events = sorted(
        [*filmed(120, 24), Action(0.0, "threshold", (1.0,)), Action(15.0, "threshold", (0.5,))],
        key=lambda e: e.time,
    )
    assert track_events(events, Options(), causal=True).times[0] == pytest.approx(15.25, abs=0.3)


def stage_light(picture, beats):
    glow = np.zeros_like(picture)
    for top, side in ((60, 1), (160, -1), (260, 1)):
        foot = round(top + side * 130 * np.sin(np.pi * beats / 2))
        cv2.fillConvexPoly(glow, np.array([(top, 0), (foot - 14, 240), (foot + 14, 240)]), (120, 90, 60))
    return cv2.add(picture, glow)


def pendulum(picture, beats):
    angle = 0.35 * np.sin(np.pi * beats)
    bob = round(160 + 170 * np.sin(angle)), round(170 * np.cos(angle))
    return cv2.circle(cv2.line(picture.copy(), (160, 0), bob, (0, 0, 0), 2), bob, 18, (20, 30, 240), -1)


def near_a_bobbing_camera(picture, beats):
    bob = np.sin(2 * np.pi * beats)
    moved = cv2.warpAffine(
        picture, np.float32([[1, 0, 0], [0, 1, bob]]), (320, 240), borderMode=cv2.BORDER_REFLECT
    )
    return cv2.circle(
        moved, (110 * 16, round((235 + 7 * bob) * 16)), 70 * 16, (25, 25, 25), -1, cv2.LINE_AA, 4
    )


EMPTY = next(drawn(np.zeros((1, 17, 3)) - 999))


@pytest.mark.parametrize(
    ("thing", "bpm"),
    [(thing, bpm) for thing in (stage_light, pendulum, near_a_bobbing_camera) for bpm in (96, 128)],
)
def test_things_that_keep_time_are_no_dancers(thing, bpm):
    seen = watch(thing(EMPTY, step / 30 * bpm / 60) for step in range(600))
    assert [len(track_events(seen, Options(), causal).beats) <= 4 for causal in (True, False)] == [True, True]


@pytest.mark.parametrize("camera_bpm", [93, 120])
def test_a_dancer_is_followed_from_a_camera_that_bobs(camera_bpm):
    def bobbed(step, picture):
        down = 2 * np.sin(2 * np.pi * step / 30 * camera_bpm / 60)
        return cv2.warpAffine(
            picture, np.float32([[1, 0, 0], [0, 1, down]]), None, borderMode=cv2.BORDER_REFLECT
        )

    seen = watch(starmap(bobbed, enumerate(dance_pictures(120, 10))))
    times = track_events(seen, Options(), causal=True).times
    assert len(times) > 12 and tempo_of(times) == pytest.approx(120, rel=0.01)


def test_our_own_lights_do_not_hold_the_lock():
    pictures = [*dance_pictures(120, 10), *(stage_light(EMPTY, step / 15) for step in range(300, 750))]
    assert 9 < track_events(watch(pictures), Options(), causal=True).times[-1] < 13


@pytest.mark.parametrize("kind", ["pose", "motion"])
def test_offline_beats_begin_and_end_with_the_dancing(kind):
    beats = np.clip(np.arange(30 * 24) / 30 - 6, 0, 12) * 2
    seen = keypoints_of(beats) if kind == "pose" else watch(drawn(simple_move(beats, jitter=0)))
    tracked = track_events(seen, Options())
    assert 5.8 < tracked.times[0] < 6.7 and 17.3 < tracked.times[-1] < 18.3
    if kind == "motion":  # wherever the next beat would have fallen
        assert max(line.time for line in tracked.timelines if line.locked) < 18.3


def test_offline_starts_afresh_after_a_jump_in_time():
    later = [seen._replace(time=seen.time + 600) for seen in keypoints_of(np.arange(240) / 30 * 97 / 60)]
    times = track_events(keypoints_of(np.arange(900) / 15) + later, Options()).times
    assert not any((times > 30.1) & (times < 599.9))
    assert len(times[times > 599]) > 11 and np.abs(errors_of(times[times > 599] - 600, 97)).max() < 0.07


@needs("ffmpeg")
def test_offline_marks_the_weak_stretches_of_a_real_dance(shared):
    silent = ffmpeg("-i", shared / "data/videos/couple107.mp4", "-an", "-c", "copy", "couple107.mp4")
    summary = run("track", silent, "--format", "csv", "--plot", "-o", ".").stdout
    start, end = map(int, re.search(r"weak at (\d+)-(\d+)", summary).groups())
    time, _, confidence = np.loadtxt("couple107.csv", delimiter=",", skiprows=1).T
    assert confidence[(time > start + 0.5) & (time < end - 0.5)].max() < Options.min_confidence


def test_offline_marks_uneven_bouncing_as_weak():
    gaps = np.r_[[0.5] * 30, np.random.default_rng(1).uniform(0.33, 0.8, 36), [0.5] * 30]
    beats = np.interp(np.arange(0, gaps.sum(), 1 / 30), gaps.cumsum(), range(len(gaps)))
    assert track_events(keypoints_of(beats), Options()).weak_stretches(Options.min_confidence)


@pytest.mark.parametrize("pose_fps", [0.15, 0.5, 2, 5, 10])
def test_pose_may_be_slow_and_late(pose_fps):
    events, every = [], round(30 / pose_fps)
    poses = keypoints_of(np.arange(720) / 15)
    for index, seen in enumerate(filmed(120, 24)):
        events += [seen, poses[index - every]] if index and index % every == 0 else [seen]
    times = track_events(events, Options(), causal=True).times
    assert len(times) > 38 and tempo_of(times) == pytest.approx(120, rel=0.01)


def test_pose_on_somebody_else_does_not_take_the_tempo():
    stranger = keypoints_of(np.arange(720) / 30 * 97 / 60)
    events = [seen._replace(keypoints=pose.keypoints) for seen, pose in zip(filmed(120, 24), stranger)]
    beats = track_events(events, Options(), causal=True).beats
    assert len(beats) > 38 and [beat.bpm for beat in beats] == pytest.approx([120] * len(beats), rel=0.03)


def beside_motion(steps, bpm, late_beats=0.0):
    """Adds pose that is sure of this tempo."""
    phasors = 0.6 * np.exp(2j * np.pi * (np.arange(len(steps)) / RATE * bpm / 60 - late_beats))
    return [
        [*steps[step], Evidence("pose", step, phasor, leads=False)] for step, phasor in enumerate(phasors)
    ]


@pytest.mark.parametrize(("motion_bpm", "pose_bpm", "sent"), [(70, 140, 140), (140, 70, 70), (70, 100, 70)])
def test_offline_pose_chooses_between_a_tempo_and_its_double_and_nothing_else(motion_bpm, pose_bpm, sent):
    steps = updates([0.5 * (peak_at(70) + peak_at(140)) + 0.1 * peak_at(motion_bpm)] * 40)
    decoded = decode_both_ways(beside_motion(steps, pose_bpm), load_models(offline=True), Options())
    assert {round(decoder.wheel.bpm, -1) for decoder in decoded if decoder.playing} == {sent}


def test_pose_at_the_same_tempo_adds_confidence_wherever_it_puts_the_beat():
    def confidence(pose_bpm, late_beats):
        decoder = Decoder(load_models(), Options())
        for motion, pose in beside_motion(updates([0.1 * peak_at(120)] * 20), pose_bpm, late_beats):
            phasor = 0.3 * np.exp(2j * np.pi * motion.step / RATE * 2)
            decoder.step([motion._replace(phasor=phasor), pose], Options())
        return decoder.confidence

    assert confidence(120, 0.5) == pytest.approx(confidence(120, 0))
    assert confidence(120, 0.5) > confidence(97, 0) + 0.1


def test_motion_never_waits_for_pose(monkeypatch):
    class Stuck:
        name, released = "stuck", threading.Event()

        def see(self, image):
            assert self.released.wait(120)
            return np.zeros((17, 3))

    monkeypatch.setattr(observer, "_open_pose", lambda *_: Stuck())
    tracker = Tracker()
    timelines = [
        tracker.push_frame(picture, step / 30) for step, picture in enumerate(dance_pictures(120, 8))
    ]
    Stuck.released.set()
    assert timelines[-1].state == "locked"
