import json
import os
import re
import signal
import socket
import subprocess
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pythonosc.osc_message_builder import build_msg

from dancebeat import DancebeatError, Options, Tracker
from dancebeat.core.actions import ACTIONS
from dancebeat.live.controls import osc_actions
from dancebeat.sources.camera import Camera
from dancebeat.sources.capture import CameraSettings
from dancebeat.sources.demo import demo_frames
from dancebeat.sources.video import video_frames
from harness import (
    BIN,
    collect,
    dance_pictures,
    errors_of,
    linux_only,
    live,
    needs,
    refusal,
    run,
    until,
    write_keypoints,
    write_nobody,
)
from synthetic import MjpegCamera, free_port, jpeg


@pytest.fixture
def oscdump():
    port = free_port(socket.SOCK_DGRAM)
    with subprocess.Popen(["oscdump", "-L", str(port)], stdout=subprocess.PIPE, text=True) as process:
        lines = collect(process.stdout)
        yield f"127.0.0.1:{port}", lambda: [line.split()[2:] for line in lines if " /dancebeat/beat " in line]
        process.kill()


@needs("oscdump")
@pytest.mark.parametrize("source", ["replay", "replay without pose", "camera"])
def test_the_studio_dancer_reaches_oscdump_at_80_bpm(shared, movenet, oscdump, source):
    video, (address, beats) = shared / "data/videos/studio01.mp4", oscdump
    words = ["--replay", video] + ["--pose-model", movenet] * (source == "replay")
    with closing(
        MjpegCamera([jpeg(f.image) for f in list(video_frames(video))[::2]] if source == "camera" else [])
    ) as camera:
        if source == "camera":
            words = ["--camera", camera.url, "--pose-model", movenet]
        with live(*words, "--osc", address):
            until(lambda: sum(abs(float(beat[2]) - 80) < 1.5 for beat in beats()) >= 4)
    assert [beat[:2] for beat in beats()[:4]] == [["iff", str(count)] for count in range(1, 5)]


def test_the_demo_changes_tempo():
    tracker = Tracker(Options(vision="motion"))
    timelines = [tracker.push_frame(frame.image, frame.time) for frame in islice(demo_frames(), 22 * 30)]
    assert all(timeline.locked for timeline in timelines[5 * 30 :: 16 * 30])
    assert [timelines[14 * 30].bpm, timelines[-1].bpm] == pytest.approx([100, 128], rel=0.01)


def test_the_demo_sends_every_default_message_and_unlocks_at_the_end(listener):
    with live("--demo", "--osc", listener.address) as show:
        show.more_beats(2)
    until(lambda: listener.values("/dancebeat/locked")[-2:] == [[1], [0]])
    assert all(
        listener.values(f"/dancebeat/{name}")
        for name in ("bpm", "phase", "confidence", "bar", "energy", "position", "accent")
    )
    until(lambda: listener.values("/dancebeat/state")[-1] == ["idle"])
    assert ["locked"] in listener.values("/dancebeat/state") and show.beats[0]["state"] == "locked"


@pytest.mark.parametrize("fault", ["unplugged", "stalled"])
def test_a_lost_camera_is_reopened_even_at_a_new_size_and_rate(camera, fault):
    with live("--camera", camera.url) as show:
        show.more_beats(2)
        camera.state = fault
        show.says("camera stopped")
        until(lambda: show.osc.values("/dancebeat/locked")[-1] == [0])
        camera.pictures, camera.fps = [jpeg(p) for p in dance_pictures(120, 2, (480, 270))][::2], 15
        camera.state = "on"
        show.says("camera is back")
        assert show.reaches(120)


def test_a_slow_reader_gets_the_newest_frame():
    old, new = (jpeg(np.full((120, 160, 3), level, np.uint8)) for level in (60, 200))
    with closing(MjpegCamera([old])) as camera, closing(Camera(CameraSettings(camera.url))) as capture:
        until(lambda: camera.sent > 60)
        camera.pictures = [new]
        # Through a queue, wherever it is, the new picture would take sixty reads to arrive.
        assert any(time.sleep(0.5) or capture.next_frame(5).image.mean() > 150 for _ in range(20))


def test_a_dark_slow_camera_is_warned_of_and_doctor_measures_it():
    with closing(MjpegCamera([jpeg(np.full((120, 160, 3), 8, np.uint8))], fps=8)) as camera:
        with live("--camera", camera.url) as show:
            assert show.says("slow") and show.says("dark")
        report = run("doctor", "--camera", camera.url).stdout
    assert 0 < int(re.search(r"160x120 at (\d+) fps", report)[1]) < 14
    assert "CPUExecutionProvider" in report


def test_a_recording_survives_a_kill_and_replays_the_same_beats(listener):
    take = write_keypoints("take.npz", 110, seconds=90)
    with (
        pytest.raises(InterruptedError),
        live("--replay", take, "--record", "show.log", "--latency", 80, "--osc", listener.address) as show,
    ):
        show.more_beats(3)
        show.act("double")
        show.more_beats(8)
        raise InterruptedError  # leaves by SIGKILL
    until(lambda: listener.values("/dancebeat/locked")[-2:] == [[1], [0]])
    lines = [json.loads(line) for line in Path("show.log").read_text().split("\n")[:-1]]
    recorded = [line["time"] for line in lines if "beat" in line]
    with Path("show.log").open("a") as file:
        file.write('{"time": 9.1, "mot')
    run("track", "show.log", "--causal", "-o", "out")
    assert np.loadtxt("out/show.beats") == pytest.approx(
        recorded[: len(np.loadtxt("out/show.beats"))], abs=1e-4
    )
    assert len(np.loadtxt("out/show.beats")) >= len(recorded) - 1 >= 9
    replayed = run("--replay", "show.log", "--osc", listener.address, program="dancebeat-live").stdout
    assert json.loads(replayed.splitlines()[-1])["bpm"] == pytest.approx(220, rel=0.03)


def test_a_full_disk_stops_only_the_recording():
    resource = pytest.importorskip("resource")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    with live(
        "--replay", write_keypoints("take.npz", seconds=60), "--record", "show.log", preexec_fn=small_disk
    ) as show:
        show.says("Recording stopped")
        show.more_beats(3)
    run("keypoints", "show.log", "-o", "kept.npz")
    assert len(np.load("kept.npz")["times"]) > 50


@linux_only
def test_a_closed_pipe_a_killed_clock_and_ctrl_c(listener):
    command = [
        BIN / "dancebeat-live",
        "--replay",
        write_keypoints("take.npz", seconds=90),
        "--osc",
        listener.address,
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True
    ) as process:
        process.stdout.close()
        process.stderr.close()
        until(lambda: len(listener.times()) > 2)
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        os.kill(int(children[-1]), signal.SIGKILL)
        until(lambda: len(listener.times()) > 6)
        os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 0
    until(lambda: listener.values("/dancebeat/locked")[-1] == [0])


def test_setting_the_system_clock_moves_no_beat():
    Path("sitecustomize.py").write_text("import random, time\ntime.time = lambda: random.uniform(1e9, 2e9)\n")
    take = write_keypoints("take.npz", seconds=60)
    with live("--replay", take, env=os.environ | {"PYTHONPATH": str(Path.cwd())}) as show:
        beats = show.more_beats(8)
    assert np.median(np.abs(errors_of([beat["time"] for beat in beats], 120))) < 0.07
    assert 0 < beats[0]["time"] < beats[-1]["time"] < 60


def test_the_terminal_shows_the_state_and_takes_keys(listener):
    ours, theirs = pytest.importorskip("pty").openpty()
    command = [BIN / "dancebeat-live", "--replay", write_nobody(), "--osc", listener.address]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        screen = bytearray()
        for wanted, keys in [
            (b"idle", b":bpm 90\r"),
            (b" 90.0 BPM", b"*"),
            (b"180.0 BPM", b"m"),
            (b"muted", b"q"),
        ]:
            until(lambda wanted=wanted: screen.extend(os.read(ours, 4096)) or wanted in screen)
            os.write(ours, keys)
    assert process.returncode == 0
    assert b"confidence" in screen and b"fps" in screen


def test_a_config_file_sets_options_and_names_a_mistyped_key(listener):
    Path("shows").mkdir()
    write_keypoints("shows/take.npz", seconds=60)
    Path("shows/show.toml").write_text(
        'Replay = "take.npz"\nbpm = [100, 140]\nbeats-per-bar = 3\nmjpg = false\n'
    )
    with live("--config", "shows/show.toml") as show:
        assert {beat["bar"] for beat in show.more_beats(5)} == {1, 2, 3}
    Path("bad.toml").write_text("demo = true\nlatncy = 80\n")
    assert "'latncy' in bad.toml. Did you mean 'latency'?" in refusal(
        "--config", "bad.toml", program="dancebeat-live"
    )


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("--camera 97", "doctor"),
        ("--camera no-such-webcam", "doctor"),
        ("--replay gone.mp4", "does not exist"),
        ("--demo --osc 127.0.0.1:99999", "HOST:PORT"),
        ("--demo --osc nope@127.0.0.1:9", "qlcplus"),
        ("--demo --osc 127.0.0.1:9,dealy=3", "delay"),
        ("--demo --ui 0.0.0.0:1", "--ui-token"),
        ("", "--camera"),
    ],
)
def test_mistakes_get_one_line(words, advice, listener):
    assert advice in refusal(*words.split(), "--osc", listener.address, program="dancebeat-live")


values = st.lists(
    st.floats(width=32) | st.floats(0, 1, width=32) | st.integers(-9, 400) | st.text("ab", max_size=2),
    max_size=4,
)
messages = st.builds(
    lambda name, args: build_msg(f"/dancebeat/{name}", args).dgram, st.sampled_from(list(ACTIONS)), values
)


@given(st.lists(messages | st.binary(max_size=40), max_size=12))
def test_no_control_datagram_can_break_the_timeline(datagrams):
    tracker = Tracker()
    for index, datagram in enumerate(datagrams):
        try:
            actions = osc_actions(datagram)
        except DancebeatError:
            continue
        for name, numbers in actions:
            timeline = tracker.act(name, *numbers, time=index / 3)
            assert 30 <= timeline.bpm <= 360
            assert np.isfinite(timeline.beat)


@linux_only
def test_closing_the_terminal_unlocks_the_outputs(listener):
    ours, theirs = pytest.importorskip("pty").openpty()
    take = write_keypoints("take.npz", seconds=90)
    command = [
        "setsid",
        "--ctty",
        "--wait",
        BIN / "dancebeat-live",
        "--replay",
        take,
        "--osc",
        listener.address,
    ]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        until(lambda: os.read(ours, 4096) and len(listener.times()) > 1)
        os.killpg(process.pid, signal.SIGHUP)  # as a shell does
        os.close(ours)
    until(lambda: listener.values("/dancebeat/locked")[-1] == [0])
    assert len(listener.times()) < 100  # it did not merely reach the end of the take
