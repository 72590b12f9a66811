"""Energy, position, accents and joints."""

import cv2
import numpy as np
import pytest

from dancebeat import Options, Tracker
from dancebeat.api import track_events
from harness import OscListener, errors_of, live, run, until, write_keypoints
from synthetic import drawn, simple_move, watch

BEATS = np.arange(240) / 15


def movement_of(size=1.0, vigour=1.0, light=1.0, left=0):
    still = simple_move(0 * BEATS, jitter=0)
    keypoints = still + 2 * vigour * (simple_move(BEATS, jitter=0) - still)
    keypoints[..., :2] = (keypoints[..., :2] - [320, 240]) * size + [320 - left, 240]
    pictures = (
        cv2.convertScaleAbs(picture, alpha=light) for picture in drawn(keypoints, (640, 480), 220 * size)
    )
    return [movement for time, movement in track_events(watch(pictures), Options()).movement if time > 2]


def energy_of(**manner):
    return np.mean([movement.energy for movement in movement_of(**manner)])


def test_energy_is_the_dancers_not_the_cameras_or_the_lights():
    usual = energy_of()
    assert [energy_of(size=0.5), energy_of(light=0.35)] == pytest.approx([usual] * 2, abs=0.1)
    assert energy_of(vigour=0) < 0.02 and energy_of(vigour=0.4) < usual - 0.15


def test_position_is_where_the_dancer_is():
    last = movement_of(size=0.5, left=160)[-1]
    assert (last.x, last.y) == pytest.approx((0.25, 0.45), abs=0.06)  # a bounce leaves the feet out


def test_an_accent_comes_at_once_and_says_when_it_happened():
    tracker, accents = Tracker(Options(latency=100)), {}
    for time, keypoints in zip(BEATS / 2, simple_move(BEATS)):
        if accent := tracker.push_keypoints(keypoints, time + 0.1).movement.accent:
            accents.setdefault(accent.time, time)
    assert len(accents) == 15 and np.abs(errors_of(list(accents), 120)).max() < 0.02
    assert all(0 < seen - happened < 0.07 for happened, seen in accents.items())


def test_track_writes_movement():
    run("track", write_keypoints("take.npz", 100), "--format", "movement", "-o", ".")
    table = np.genfromtxt("take.movement.csv", delimiter=",", names=True)
    accents = table["accent_time"][table["accent"] > 0]
    assert len(table) == 360 and len(accents) == 19 and np.abs(errors_of(accents, 100)).max() < 1 / 30


def test_joints_and_accents_reach_osc():
    with (
        OscListener() as patch,
        live(
            "--replay", write_keypoints("take.npz", seconds=60), "--osc", f"poseosc@{patch.address}"
        ) as show,
    ):
        strength, age = until(lambda: show.osc.values("/dancebeat/accent"))[0]
        width, height, people, score, *joints = until(lambda: patch.values("/poses/arr"))[0]
    assert 0 < strength <= 1 and age > 0
    assert (width, height, people, score) == (640, 480, 1, pytest.approx(0.8))
    assert np.reshape(joints, (17, 3)) == pytest.approx(simple_move(np.zeros(1))[0], abs=20)
