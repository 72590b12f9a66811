import os
import shutil
import sys
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from dancebeat import Options, Tracker, track
from dancebeat.core.actions import Action
from dancebeat.core.frames import Frame
from dancebeat.sources.video import video_frames
from dancebeat.tracking.model import WEIGHTS
from dancebeat.vision.choosing import Chooser
from dancebeat.vision.movenet import MoveNet
from dancebeat.vision.observer import Observer
from dancebeat.vision.openpose import import_openpose
from harness import dance_pictures, errors_of, live, refusal, run, shortfall, tempo_of
from stage import afar, beams, flicker, gobos, haze, on_stage, roaming_spots
from synthetic import MOVES, drawn, simple_move, write_media

TESTS = Path(__file__).parent
TOOLS = {"PYTHONPATH": str(TESTS.parent / "tools")}  # for the stand-in's dancer


@pytest.fixture(scope="module")
def studio(shared):
    frames = list(video_frames(shared / "data/videos/studio01.mp4"))[::2]
    return [cv2.resize(frame.image, (640, 360), interpolation=cv2.INTER_AREA) for frame in frames]


def timelines_of(pictures, **options):
    tracker = Tracker(Options(vision="motion", **options))
    return [tracker.push_frame(picture, index / 30) for index, picture in enumerate(pictures)]


def strobe(picture, index, duty=0.2, dark=0.35):
    return cv2.convertScaleAbs(picture, alpha=1.3 if index / 15 % 1 < duty else dark)


def pulse(picture, index):
    return cv2.convertScaleAbs(picture, alpha=0.7 + 0.4 * np.sin(2 * np.pi * index / 15))


def sweep(picture, index):
    across = np.linspace(-1, 1, picture.shape[1])[:, None] - 0.7 * np.sin(np.pi * index / 15)
    return np.uint8(picture * (0.4 + 0.6 * np.exp(-((across / 0.25) ** 2))))


def shake(picture, index):
    shift = np.float32([[1, 0, 3 * np.sin(np.pi * index / 15)], [0, 1, 5 * np.cos(2 * np.pi * index / 15)]])
    return cv2.warpAffine(picture, shift, picture.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


LIGHTS = [strobe, lambda picture, index: strobe(picture, index, 0.5, 0.1), pulse, sweep]


@pytest.mark.parametrize("trouble", [*LIGHTS, shake])
def test_light_and_camera_at_120_bpm_do_not_pass_for_dancing(studio, trouble):
    grain = np.random.default_rng(0).integers(0, 5, (7, *studio[0].shape), np.uint8)
    still = timelines_of(
        cv2.add(trouble(studio[100], index), grain[index * index % 7]) for index in range(400)
    )
    assert not any(timeline.locked for timeline in still)


@pytest.mark.parametrize("trouble", [*LIGHTS, shake])
def test_a_dancer_is_followed_through_light_and_shake(studio, trouble):
    pictures = (trouble(picture, index) for index, picture in enumerate(studio))
    dancing = timelines_of(pictures)[-1]
    assert dancing.locked
    assert dancing.bpm == pytest.approx(80, abs=2)


@pytest.mark.parametrize(
    "stage",
    [
        {"noise": 5},
        {"noise": 2, "light": 0.35},
        {"noise": 2, "spotlit": True},
        {"noise": 5, "spotlit": True},
        {"trouble": flicker},
    ],
    ids=["bright", "dim", "spotlit", "spotlit and noisy", "flicker"],
)
def test_a_stage_neither_hides_a_dancer_nor_keeps_the_beat_going(stage):
    beats = (np.arange(450) / 15 - 3.5).clip(0.5, 20)  # stands for 2 s, dances, and stands again
    timelines = timelines_of(on_stage(drawn(simple_move(beats, jitter=0), (640, 480)), **stage))
    assert not any(timeline.locked for timeline in timelines[:60] + timelines[-30:])
    assert all(t.locked and t.bpm == pytest.approx(120, rel=0.02) for t in timelines[240:350])
    assert timelines[-1].movement.energy < 0.02


def test_a_distant_dancer_is_found_in_haze():
    pictures = drawn(simple_move(np.arange(300) / 15, jitter=0), (640, 480))
    timeline = timelines_of(on_stage(pictures, trouble=lambda grey, time: haze(afar(grey, time), time)))[-1]
    assert timeline.locked
    assert timeline.bpm == pytest.approx(120, rel=0.02)


def cut_out(beats):
    """Pictures of a bounce, each with the mask of its dancer."""
    keypoints = simple_move(beats, jitter=0)
    (room,) = drawn(0 * keypoints[:1] - 1000)
    return ((picture, picture != room) for picture in drawn(keypoints))


def before_a_textured_set(beats, lights):
    boards = np.random.default_rng(0).integers(110, 170, (120, 160, 1), np.uint8).repeat(2, 0).repeat(2, 1)
    pictures = (np.where(dancer, picture, boards) for picture, dancer in cut_out(beats))
    return timelines_of(on_stage(pictures, trouble=lights))


@pytest.mark.parametrize("lights", [roaming_spots, gobos, beams])
def test_moving_heads_are_no_dancer(lights):
    assert not any(timeline.locked for timeline in before_a_textured_set(np.zeros(300), lights))


def test_beams_and_a_pendulum_are_no_dancers(shared):
    for name in ("beams", "pendulum"):
        assert not track(shared / f"cases/{name}.mp4", causal=True).beats


def test_a_dancer_is_followed_among_roaming_spots():
    timeline = before_a_textured_set(np.arange(360) / 15, roaming_spots)[-1]
    assert timeline.locked
    assert timeline.bpm == pytest.approx(120, rel=0.02)


def test_a_near_silhouette_is_no_spot():
    shadows = (np.uint8(np.where(dancer, 10, 200)) for _, dancer in cut_out(np.arange(270) / 15))
    timeline = timelines_of(shadow[20:170, 60:260] for shadow in shadows)[-1]
    assert timeline.locked
    assert timeline.bpm == pytest.approx(120, rel=0.02)


@pytest.mark.parametrize("lead", [False, True])
def test_a_row_in_unison_is_no_moving_camera(lead):
    rng, beats = np.random.default_rng(0), np.arange(300) / 15
    first, *others = (
        simple_move(beats + rng.normal(0, 0.04), seed=x) + np.float32([x - 200, 0, 0]) for x in (0, 200, 400)
    )
    timeline = timelines_of(drawn(first, (320, 240), 220, *others), lead=lead)[-1]
    assert timeline.locked
    assert timeline.bpm == pytest.approx(120, rel=0.02)


SMALL = "the free weights take so small a move for fidgeting"


@pytest.mark.parametrize(
    ("move", "model"),
    [(move, "research") for move in MOVES]
    + [("bounce", "free"), ("sway", "free"), ("nod", "free"), shortfall("clap", "free", reason=SMALL)],
)
def test_motion_sees_plain_moves(move, model):
    timeline = timelines_of(drawn(simple_move(np.arange(360) / 30 * 104 / 60, move)), model=(model,))[-1]
    assert timeline.locked
    assert timeline.bpm == pytest.approx(104, rel=0.01)


def test_black_frozen_and_resized_frames():
    pictures = list(dance_pictures(120, 8))
    larger = [cv2.resize(picture, (500, 281)) for picture in pictures]
    timelines = timelines_of(
        [*pictures, *[0 * pictures[0]] * 120, *larger, *[larger[-1]] * 120, pictures[0][:1, :1]]
    )
    assert [timelines[index].locked for index in (239, 359, 599, 719)] == [True, False, True, False]


@pytest.mark.parametrize(("region", "bpm"), [("0,0,0.5,1", 90), ("0.5,0,0.5,1", 132)])
def test_a_region_picks_its_dancer(region, bpm):
    write_media(Path("two.mp4"), map(np.hstack, zip(dance_pictures(90, 9), dance_pictures(132, 9))), None)
    assert "--get-pose" in run("track", "two.mp4", "--region", region, "-o", "out").stderr
    assert tempo_of(np.loadtxt("out/two.beats")) == pytest.approx(bpm, rel=0.02)


@pytest.mark.parametrize(
    ("vision", "model"),
    [(vision, "research") for vision in ("auto", "movenet", "motion")]
    + [shortfall("motion", "free", reason="the free weights are 130 ms early on this dancer")],
)
def test_real_video_gives_its_beats(shared, movenet, vision, model):
    beats = track(
        shared / "data/videos/studio01.mp4",
        Options(vision=vision, pose_model=movenet, model=(model,)),
        causal=True,
    ).times
    reference = np.loadtxt(shared / "data/videos/studio01.beats", ndmin=2)[:, 0]
    assert len(beats) > 10
    assert np.median(np.abs(errors_of(beats - reference[0], 80))) < 0.07


def test_movenet_finds_a_distant_dancer(studio, movenet):
    wide, pose = np.full((1080, 1920, 3), 235, np.uint8), MoveNet(movenet, "cpu")
    for picture in studio[:40]:
        wide[500:860, 1200:1840] = picture
        keypoints = pose.see(wide)
    assert (keypoints[:, 2] > 0).sum() > 14
    assert np.median(keypoints[:, :2], axis=0) == pytest.approx([1520, 690], abs=50)


def test_wrong_models_and_devices_are_named(dance_video, movenet):
    common = ("track", dance_video, "-o", "out")
    assert "not a MoveNet" in refusal(*common, "--pose-model", WEIGHTS / "free/pose.onnx")
    assert "--pose-model" in refusal(*common, "--model", movenet)
    assert "onnxruntime-gpu" in refusal(*common, "--pose-model", movenet, "--device", "cuda")


def test_the_chooser_stays_with_one_dancer_until_told():
    (person,), chooser = simple_move(np.zeros(1)), Chooser()
    small, large = person * [0.7, 0.7, 1], person + np.float32([300, 0, 0])
    assert chooser.pick([small]) is small
    assert chooser.pick([large, small]) is small
    assert not chooser.pick([large]).any()
    assert chooser.pick([small, large]) is small
    chooser.choose(620, 240)
    assert chooser.pick([small, large]) is large


def test_a_click_follows_one_of_two_dancers_as_they_move():
    times = np.arange(0, 24, 1 / 30)
    drift = np.interp(times, [12, 20], [0, 70])[:, None, None] * [1, 0, 0]
    left, right = (simple_move(times * bpm / 60, jitter=0) * [0.7, 0.7, 1] for bpm in (96, 134))
    pictures = drawn(
        left + drift + np.array([-90, 90, 0]), (480, 270), 155, right + drift + np.array([230, 90, 0])
    )
    tracker, timelines = Tracker(Options(vision="motion")), []
    for time, picture in zip(times, pictures):
        timelines.append(tracker.push_frame(picture, time))
        if len(timelines) in (150, 330):
            tracker.act("dancer", 0.66 if time < 8 else 0.28, 0.5, time=time)
    assert [line.bpm for line in timelines[270:330]] == pytest.approx([134] * 60, rel=0.03)
    assert [line.bpm for line in timelines[450:]] == pytest.approx([96] * 270, rel=0.03)
    assert all(line.locked for line in timelines[270:])
    assert timelines[-1].movement.x == pytest.approx(0.36, abs=0.04)


def test_a_click_takes_pose_to_that_person_too(studio, movenet):
    twins = [
        np.hstack([picture[:, 220:420], earlier[:, 220:420]]) for picture, earlier in zip(studio[9:], studio)
    ]
    for x in (0.25, 0.75):
        with closing(Observer(Options(pose_model=movenet))) as observer:
            frames = [Frame(index / 30, picture) for index, picture in enumerate(twins[:150])]
            list(observer.watch(frames[:30]))
            observer.act(Action(1, "dancer", (x, 0.5)))
            hips = [seen.keypoints[11] for seen in observer.watch(frames[30:]) if seen.keypoints is not None]
        assert [hip[0] / 400 for hip in hips[-10:]] == pytest.approx([x] * 10, abs=0.15)


@pytest.fixture
def openpose():
    """The models folder of a build."""
    Path("openpose/models/pose/body_25").mkdir(parents=True)
    Path("openpose/models/pose/body_25/pose_iter_584000.caffemodel").touch()
    module = Path("openpose/build/python/openpose")
    shutil.copytree(TESTS / "standins/openpose", module / "Release" if sys.platform == "win32" else module)
    return "--vision", "openpose", "--openpose-models", "openpose/models"


@pytest.mark.parametrize("pose", ["BODY_25", "COCO"])
def test_openpose_gives_coco_keypoints(dance_video, openpose, pose):
    run(
        "keypoints",
        dance_video,
        *openpose,
        "--openpose-pose",
        pose,
        "-o",
        "dance.npz",
        env=os.environ | TOOLS,
    )
    assert np.load("dance.npz")["keypoints"] == pytest.approx(simple_move(np.arange(2, 302) / 15), abs=6)


def test_openpose_that_cannot_start_is_explained(dance_video, openpose):
    assert "--openpose-models" in refusal("track", dance_video, "-o", "out", "--vision", "openpose")
    shutil.rmtree("openpose/models/pose")
    assert "could not load its model" in refusal(
        "track", dance_video, "-o", "out", *openpose, env=os.environ | TOOLS
    )


def test_openpose_is_found_with_its_dlls_on_windows(monkeypatch):
    build, added = Path("openpose/build").resolve(), []
    for folder in ("python/openpose/Release", "x64/Release", "bin"):
        (build / folder).mkdir(parents=True)
    (build / "python/openpose/Release/pyopenpose.py").write_text("found = True")
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(os, "add_dll_directory", added.append, raising=False)
    assert import_openpose(Path("openpose/models")).found
    assert {str(build / "x64/Release"), str(build / "bin")} <= set(added)


def test_the_show_outlives_openpose_and_its_banner_stays_out_of_the_beats(openpose):
    with live("--demo", *openpose, env=os.environ | TOOLS) as show:
        show.more_beats(2)
        Path("crash").touch()
        show.says("starting it again")
        show.more_beats(8)
        assert show.reaches(120)
