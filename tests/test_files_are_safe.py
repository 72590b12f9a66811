"""No file is lost, and no wrong file is taken in silence."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from dancebeat import DancebeatError, Options, Tracker, track
from harness import (
    BIN,
    dance_pictures,
    errors_of,
    linux_only,
    live,
    refusal,
    run,
    until,
    write_keypoints,
    write_nobody,
)
from synthetic import drums, write_media


@pytest.fixture
def clip():
    np.savetxt("ok.beats", np.arange(1, 6) / 2)
    write_media(Path("song.wav"), None, drums(np.arange(1, 6) / 2, 3))
    return write_media(Path("IMG_1.MOV"), dance_pictures(120, 3), None)


@pytest.mark.parametrize(
    ("words", "derived"),
    [
        ("track IMG_1.MOV", "IMG_1.beats"),
        ("track IMG_1.MOV --format csv", "IMG_1.csv"),
        ("track IMG_1.MOV --plot", "IMG_1.png"),
        ("keypoints takes/IMG_1.npz", "IMG_1.npz"),
        ("render IMG_1.MOV --beats ok.beats", "IMG_1.mp4"),
        ("retime IMG_1.MOV --beats ok.beats --bpm 100", "IMG_1.mp4"),
        ("fit-music IMG_1.MOV song.wav --beats ok.beats --music-beats ok.beats", "IMG_1.mp4"),
        ("label IMG_1.MOV --beats ok.beats", "IMG_1.example.npz"),
    ],
)
def test_a_derived_name_replaces_nothing_unasked(clip, words, derived):
    Path("takes").mkdir()
    write_keypoints("takes/IMG_1.npz", seconds=2)
    Path(derived).write_bytes(b"mine")
    before = set(Path().iterdir())
    assert f"{derived} already exists. Add --overwrite" in refusal(*words.split(), "-o", ".")
    assert Path(derived).read_bytes() == b"mine" and set(Path().iterdir()) == before
    run(*words.split(), "-o", ".", "--overwrite")
    assert Path(derived).read_bytes() != b"mine"


def test_a_typed_name_is_replaced_and_a_folder_goes_on_past_what_exists(clip):
    Path("typed.mp4").write_bytes(b"mine")
    run("render", clip, "--beats", "ok.beats", "-o", "typed.mp4")
    assert Path("typed.mp4").read_bytes() != b"mine"
    assert "ok.beats already" in refusal(
        "track", write_keypoints("new.npz"), write_nobody("ok.npz"), "--model", "free", "-o", "."
    )
    assert len(np.loadtxt("ok.beats")) == 5 < len(np.loadtxt("new.beats"))


def test_a_show_records_into_a_folder():
    with live("--replay", write_keypoints("take.npz"), "--record", ".") as show:
        show.says("Recording to show.rec")
    assert Path("show.rec").read_text().startswith('{"dancebeat_recording"')


def test_a_restarted_show_records_under_the_next_free_name():
    Path("show.toml").write_text(f'replay = "{write_nobody()}"\nrecord = "show.rec"\n')
    Path("show.rec").write_bytes(b"first half")
    for name in ("show-2.rec", "show-3.rec"):
        with live("--config", "show.toml") as show:
            show.says(f"Recording to {name}")
        assert Path(name).read_bytes().startswith(b'{"dancebeat_recording"')
    assert Path("show.rec").read_bytes() == b"first half"


@pytest.mark.parametrize("name", ["IMG_1.csv", "img_1.TXT", "IMG_1.json"])
def test_a_folder_of_corrections_may_hold_any_form(clip, name):
    Path("fixed").mkdir()
    words = ("retime", clip, "--beats", "fixed", "--bpm", 100, "-o", "out.mp4")
    assert "no beat file named IMG_1" in run(*words, "--min-confidence", 0).stderr
    times = [0.7, 1.3, 1.9]
    text = json.dumps({"beats": [{"time": t} for t in times]}) if "json" in name else "0.7\n1.3\n1.9"
    Path("fixed", name).write_text(text)
    assert "3 beats at 100.0 BPM, the first at 0.700 s" in run(*words).stdout
    shutil.copy("ok.beats", "fixed/IMG_1.beats")
    assert "different beats" in refusal(*words)


@pytest.mark.parametrize(
    "words",
    [
        "render IMG_1.MOV --beats late.beats",
        "fit-music IMG_1.MOV song.wav --beats late.beats --music-beats ok.beats",
        "fit-music IMG_1.MOV song.wav --beats ok.beats --music-beats late.beats",
        "retime IMG_1.MOV --beats ok.beats --to song.wav --to-beats late.beats",
        "label IMG_1.MOV --beats late.beats",
    ],
)
def test_beats_outside_their_file_are_refused(clip, words):
    np.savetxt("late.beats", 60 + np.arange(8) / 2)
    assert "lie outside" in refusal(*words.split(), "-o", "out.mp4")


def test_retime_reports_a_fault_in_its_target(clip, dance_video):
    words = ("retime", clip, "--beats", "ok.beats", "-o", "out.mp4", "--to")
    assert "gone.onnx" in refusal(*words, dance_video, "--model", "gone.onnx")
    still = write_media(Path("still.mp4"), dance_pictures(0, 6), drums(np.arange(0, 6, 0.6), 6))
    assert "its music gives the beats" in run(*words, still).stderr


@pytest.mark.parametrize("bpm", [(30, 38), (35, 100), (150, 300)])
def test_a_range_that_cannot_be_tracked_is_refused(bpm):
    text = "{}-{}".format(*bpm)
    assert "trackable" in refusal("track", write_nobody(seconds=1), "--bpm", text, "-o", "out")
    with pytest.raises(DancebeatError, match="trackable"):
        Tracker(Options(bpm=bpm))
    with live("--replay", write_nobody()) as show:
        show.act("range", *bpm)
        show.says("trackable")


def recording(**settings):
    from dancebeat.api import observe
    from dancebeat.formats.recording import Recorder

    recorder = Recorder(Path("show.rec"), Options())
    for observation in observe(write_keypoints("take.npz"), Options()):
        recorder.add(observation)
    recorder.close()
    header, rest = Path("show.rec").read_text().split("\n", 1)
    header = json.loads(header)
    header["settings"] |= settings
    Path("show.rec").write_text(f"{json.dumps(header)}\n{rest}")
    return "show.rec"


def test_an_option_given_at_its_default_beats_the_recordings():
    path = recording(offset=120)
    run("track", path, "--offset", 0, "-o", "out")
    beats = track(path).times, track(path, Options(offset=0)).times, np.loadtxt("out/show.beats")
    assert [np.median(errors_of(times, 120)) for times in beats] == pytest.approx([0.12, 0, 0], abs=0.04)


def test_a_recording_restores_its_set_of_weights_and_names_other_models():
    assert "research only" not in run("track", recording(model=["free"]), "-o", "out").stderr
    Path("show.rec").unlink()
    assert "with my-dancer" in run("track", recording(model=["my-dancer"]), "-o", "other").stderr


def test_a_recordings_bad_setting_is_named():
    assert "min_confidence" in refusal("track", recording(min_confidence=np.nan), "--causal", "-o", "out")


def test_stored_ranges_that_were_too_wide_still_open():
    path = recording(bpm=[30, 300])
    with Path(path).open("a") as file:
        file.write('{"time": 12, "action": "range", "values": [30, 35]}\n')
    assert len(track(path, causal=True).times) > 10
    Path("show.toml").write_text('replay = "take.npz"\nbpm = [30, 300]\n')
    with live("--config", "show.toml") as show:
        show.says("beyond what can be tracked")


@linux_only
@pytest.mark.parametrize("how", ["SIGKILL", "SIGHUP"])
def test_a_killed_batch_takes_its_workers_along(dance_video, how):
    Path("takes").mkdir()
    for name in "abcdef":
        shutil.copy(dance_video, f"takes/{name}.mp4")
    with psutil.Popen(
        [BIN / "dancebeat", "render", "takes", "-o", "out"], stdout=subprocess.DEVNULL
    ) as batch:
        until(lambda: list(Path().glob("out/.*")))
        workers = batch.children()
        batch.send_signal(getattr(signal, how))
    try:
        until(lambda: not any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers))
    finally:
        [worker.kill() for worker in workers if worker.is_running()]
    assert not list(Path().glob("out/.*"))


@linux_only
def test_a_stop_that_lands_in_a_finaliser_is_not_lost():
    code = """
import signal, time
from dancebeat.cli.common import run
class Discarded:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
def work():
    Discarded()
    for _ in range(300):
        time.sleep(0.1)
raise SystemExit(run(work))
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (130, "")
