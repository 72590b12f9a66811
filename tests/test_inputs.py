import json
import re
import shutil
from pathlib import Path

import mido
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dancebeat import DancebeatError, Options, track
from dancebeat.api import observe
from dancebeat.formats.beat_files import read_beats
from dancebeat.outputs.profile import load_profile
from dancebeat.sources.video import frame_rate, video_frames
from harness import errors_of, ffmpeg, needs, refusal, run, tempo_of, write_keypoints

one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
FORMS = {
    "with spaces é.mkv": "-c copy",
    "latin-1-title.mov": "-c copy -metadata title=caf\udce9",
    "ten-bit.mp4": "-c:v libx265 -preset ultrafast -x265-params log-level=none -pix_fmt yuv420p10le",
    "vp9.webm": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -an",
    "grey-odd.mkv": "-vf scale=317:241,format=gray -c:v ffv1",
    "portrait.mp4": "-vf crop=140:240 -preset ultrafast",
    "variable.mp4": "-vf select='lt(t,4)+mod(n,2)' -fps_mode vfr -preset ultrafast",
}


@needs("ffmpeg")
@pytest.mark.parametrize("name", FORMS)
def test_real_life_video_forms_give_the_same_beats(dance_video, name):
    beats = track(ffmpeg("-i", dance_video, *FORMS[name].split(), name)).times
    assert len(beats) > 14
    assert np.abs(errors_of(beats, 110)).max() < 0.07


@needs("ffmpeg")
@pytest.mark.parametrize("name", ["reordered.avi", "reordered.asf", "bare.h264"])
def test_frames_without_stored_times_keep_their_order_and_rate(dance_video, name):
    video = ffmpeg("-i", dance_video, "-t", 2, "-c:v", "libx264", "-bf", 3, "-an", name)
    assert [frame.time for frame in video_frames(video)] == pytest.approx(np.arange(60) / 30, abs=0.002)
    assert frame_rate(video) == 30


@needs("ffmpeg")
def test_phone_rotation_and_a_late_start(dance_video):
    ffmpeg("-i", dance_video, "-vf", "transpose=1", "-preset", "ultrafast", "-an", "side.mp4")
    ffmpeg("-i", "side.mp4", "-c", "copy", "-metadata:s:v", "rotate=90", "-output_ts_offset", 7, "phone.mp4")
    frames, original = list(video_frames(Path("phone.mp4"))), next(video_frames(dance_video))
    assert len(frames) == 300
    assert frames[0].time == pytest.approx(7, abs=0.002)
    assert np.abs(frames[0].image.astype(int) - original.image).mean() < 4
    assert np.abs(errors_of(track("phone.mp4").times - 7, 110)).max() < 0.07


@needs("ffmpeg")
def test_cut_off_and_pictureless_files(dance_video):
    data = ffmpeg("-i", dance_video, "-c", "copy", "-movflags", "faststart", "whole.mp4").read_bytes()
    Path("cut.mp4").write_bytes(data[: len(data) * 2 // 3])
    assert "cut off" in run("track", "cut.mp4", "-o", "out").stderr
    assert 4 < np.loadtxt("out/cut.beats")[-1] < 8
    assert "cut off" in refusal("render", "cut.mp4", "-o", "out/cut.mp4")
    Path("exotic.mp4").write_bytes(data.replace(b"avc1", b"zzzz").replace(b"avcC", b"zzzC"))
    assert "codec" in refusal("track", "exotic.mp4", "-o", "out")
    Path("stump.mp4").write_bytes(data[: len(data) // 10])
    assert "cut off" in refusal("check-sync", "stump.mp4")
    assert "no picture" in refusal("track", ffmpeg("-i", dance_video, "-vn", "song.m4a"), "-o", "out")
    assert [path.name for path in Path("out").iterdir()] == ["cut.beats"]


def test_every_openpose_folder_is_read(shared):
    folders = sorted((shared / "data/openpose").iterdir())
    run("keypoints", shared / "data/openpose", "--fps", 25, "-o", "out")
    assert len(folders) == 5
    for folder in folders:
        with np.load(f"out/{folder.name}.npz") as arrays:
            times, points = arrays["times"], arrays["keypoints"]
        assert len(times) == len(list(folder.glob("*.json")))
        assert times[1] == 1 / 25
        whole = points[(points[:, [0, 6, 12], 2] > 0).all(axis=1)]
        assert (np.diff(np.median(whole[:, [0, 6, 12], 1], axis=0)) > 0).all()  # nose, shoulder, hip


def test_a_folder_goes_on_past_a_bad_file():
    Path("takes").mkdir()
    write_keypoints("takes/a.npz", 100), write_keypoints("takes/c.npz", 130)
    Path("takes/b.mp4").write_text("not a video")
    assert "b.mp4" in refusal("track", "takes", "-o", "out")
    assert [round(tempo_of(np.loadtxt(f"out/{name}.beats"))) for name in "ac"] == [100, 130]


def test_every_format_holds_the_same_beats():
    formats = [word for name in ("csv", "json", "audacity", "midi") for word in ("--format", name)]
    run("track", write_keypoints("take.npz", 96), "-o", "out", "--plot", *formats)
    beats = np.loadtxt("out/take.beats")
    for suffix in ("csv", "json", "txt"):
        assert read_beats(Path(f"out/take.{suffix}")) == pytest.approx(beats)
    song = list(mido.MidiFile("out/take.mid"))
    played = np.cumsum([message.time for message in song])[[message.type == "note_on" for message in song]]
    assert played == pytest.approx(beats, abs=0.002)
    assert Path("out/take.png").read_bytes().startswith(b"\x89PNG")


def test_evaluate_scores_a_missing_estimate_as_zero():
    for name in ("truth/a", "truth/b", "guess/a"):
        Path(name).parent.mkdir(exist_ok=True)
        np.savetxt(f"{name}.beats", np.arange(1, 20) / 2)
    scores = json.loads(run("evaluate", "truth", "guess", "--json").stdout)
    assert [scores[name] for name in ("CMLc", "CMLt", "AMLc", "AMLt", "Cem", "F")] == [50] * 6


def test_mistakes_get_one_line(dance_video):
    take = write_keypoints("take.npz")
    np.savez("flat.npz", times=np.arange(9) / 30, keypoints=np.zeros((9, 51)))
    Path("other").mkdir()
    shutil.copy(take, "other")
    assert "does not exist" in refusal("track", "gone.mp4", "-o", "out")
    assert "(T, 17, 3)" in refusal("track", "flat.npz", "-o", "out")
    assert "ONNX" in refusal("track", take, "--model", take, "-o", "out")
    assert "same output" in refusal("track", take, "other/take.npz", "-o", "out")
    assert "also an input" in refusal("keypoints", take, "-o", ".")
    assert "MIN-MAX" in refusal("track", take, "--bpm", "140-90", "-o", "out")
    assert "--pose-model" in refusal("keypoints", dance_video, "-o", "out")
    misplaced = refusal("track", take, "-o", "take.npz/out")
    assert "Cannot write" in misplaced and "take.npz is a file, not a folder" in misplaced


@pytest.mark.parametrize(
    "text",
    [
        "0.5\n1\n1.5",
        "\ufeffMy dance, take 2\r\n\r\nTime;Beat\r\n0,5;1\r\n1,0;2\r\n;\r\n1,5;3\r\n",
        '"time","label"\n"0.5","a"\n"1","b"\n"1.5","c"\n',
        "# corrected\n1.5\t1.5\tx\n 0.5\t0.5\ty\n1e0\t1\tz\n",
        "0,50\n1,00\n1,50\n",
        "beat,time\n1,0.5\n2,1.0\n3,1.5",
        "Take 2\nBar;Beat;Label;Time (s);BPM\n1;1;a;0,5;120\n1;2;b;1;120\n1;3;c;1,5;120",
        "label,end,start\nintro,0.6,0.5\nverse,1.1,1\nout,1.6,1.5",
        "# count time_ms\n1 500\n2 1000\n3 1500",
        "# beat times\n0.5 1\n1.0 2\n1.5 3",
        "| beat | seconds |\n|---|---|\n| 1 | 0.5 |\n| 2 | 1 |\n| 3 | 1.5 |",
        'beat,time\n1,"0,5"\n2,"1,0"\n3,"1,5"',
        "2026 rehearsal\n\uff10.\uff15\n1\n1.5\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_beat_files_as_people_save_them(text, encoding):
    Path("a.beats").write_text(text.removeprefix("\ufeff") if encoding == "utf-16" else text, encoding)
    assert read_beats(Path("a.beats")).tolist() == [0.5, 1, 1.5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0.5\noops\n1.5", "line 2"),
        ("time,bpm\n#REF!,120\n1.0,120", "line 2"),
        ("beat,position\n1,0.5\n2,1.0\n3,1.5", "counts beats"),
        ("1 0.5\n2 1.0\n3 1.5", "counts beats"),
        ("1;1;0,5\n1;2;1,0\n2;1;1,5", "counts beats"),
        ("1.3\t0.5\n1.4\t1.0\n2.1\t1.5", "counts beats"),
        ("about 0.5\t1\n1.0\t2\n1.5\t3", "line 1"),
        ("frame\n15\n30\n45", "counts beats"),
        ("1\n2\n3\n4\n1\n2", "counts beats"),
        ("n,time in,time out\n1,0.5,0.6\n2,1.0,1.1", "both named"),
        ("500\n1000\n1500", "seconds"),
        ("1,1\n2,2\n3,3", "two columns"),
        ("1\n" * 9_000_000, "16 MB"),
    ],
    ids=lambda value: value[:16],
)
def test_unclear_beat_files_name_the_cause(text, cause):
    Path("a.beats").write_text(text)
    with pytest.raises(DancebeatError, match=cause):
        read_beats(Path("a.beats"))


anything = st.recursive(
    st.none() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["people", "pose_keypoints_2d", "beats", "time"]), inner)
    ),
)


@one_folder
@given(st.binary(max_size=60) | anything.map(lambda value: json.dumps(value).encode()))
def test_readers_read_or_refuse_but_never_crash(data):
    Path("frames").mkdir(exist_ok=True)
    for name in ("a.beats", "a.npz", "a.toml", "frames/0.json"):
        Path(name).write_bytes(data)
    Path("a.log").write_bytes(b'{"dancebeat_recording"' + data)
    readers = {
        "a.beats": lambda path: read_beats(path).tolist(),
        "a.toml": lambda path: load_profile(str(path)).events,
    }
    readers |= dict.fromkeys(["a.npz", "a.log", "frames"], lambda path: list(observe(path, Options())))
    for name, reader in readers.items():
        try:
            content = reader(Path(name))
        except DancebeatError as error:
            assert name in str(error) and "\n" not in str(error)
        else:
            assert len(content) <= len(re.findall(rb"\d+|people", data))  # nothing is made up
