"""Files as cameras, editors and other tools write them."""

import json
from operator import itemgetter
from pathlib import Path

import av
import cv2
import mido
import numpy as np
import pytest

from dancebeat import Beat, DancebeatError, Options, track
from dancebeat.api import observe
from dancebeat.editing.sound import RATE, sound_blocks
from dancebeat.formats.beat_files import read_beats, write_beats
from dancebeat.sources.video import video_frames
from harness import dance_pictures, ffmpeg, needs, probe, refusal, run, tempo_of, write_keypoints
from synthetic import drums, simple_move, write_media

pytestmark = needs("ffmpeg")
GIVEN = ["--beats", "ok.beats"]


@pytest.fixture(autouse=True)
def beats():
    np.savetxt("ok.beats", np.arange(0, 6, 0.5))


@pytest.fixture
def song():
    return write_media(Path("song.wav"), None, drums(np.arange(0, 4, 0.5), 4))


@pytest.mark.parametrize("second", ["", "-ar 48000 -ac 2"])
def test_padded_and_joined_songs_play_to_their_end(song, second):
    parts = [
        ffmpeg("-i", song, *words.split(), f"{n}.mp3").read_bytes() for n, words in enumerate(["", second])
    ]
    Path("both.mp3").write_bytes(b"".join(parts) + bytes(5000))
    write_media(Path("clip.mp4"), dance_pictures(120, 7), None)
    result = run("fit-music", "clip.mp4", "both.mp3", *GIVEN, "--music-beats", "ok.beats", "-o", "out.mp4")
    sound = np.hstack(list(sound_blocks(Path("out.mp4"))))[0]
    assert np.abs(sound[: 7 * RATE]).reshape(14, -1).max(axis=1).min() > 0.05
    assert "too short" not in result.stderr


@pytest.mark.parametrize("first_track", ["not the default", "undecodable"])
def test_the_sound_track_that_a_player_would_play_is_used(song, first_track):
    """A phone may store spatial sound beside the usual track, and an editor a second language."""
    silence = ["-f", "lavfi", "-i", "anullsrc=d=4", "-i", song, "-map", 0, "-map", 1, "-c:a:0", "alac"]
    default = ["-disposition:a:0", "0", "-disposition:a:1", "default"] * (first_track == "not the default")
    both = ffmpeg(*silence, *default, "both.mov")
    if first_track == "undecodable":
        both.write_bytes(both.read_bytes().replace(b"alac", b"zzzz"))
    assert np.abs(np.hstack(list(sound_blocks(both)))).max() > 0.1


def test_a_long_last_frame_is_whole_and_is_held(dance_video):
    short = ffmpeg("-i", dance_video, "-t", 3, "-an", "-preset", "ultrafast", "short.mp4")
    with av.open(short) as source, av.open("held.mp4", "w") as held:
        stream, packets = held.add_stream_from_template(source.streams[0]), list(source.demux())[:-1]
        packets[-1].duration *= 60
        for packet in packets:
            packet.stream = stream
            held.mux(packet)
    assert float(probe("held.mp4")["video"]["duration"]) == pytest.approx(5, abs=0.1)
    assert "cut off" not in run("retime", "held.mp4", *GIVEN, "--bpm", 100, "-o", "out.mp4").stderr
    assert float(probe("out.mp4")["video"]["duration"]) == pytest.approx(6, abs=0.15)


@pytest.mark.parametrize(
    ("encoding", "colours"),
    [
        (
            "-c:v libx265 -x265-params log-level=none -pix_fmt yuv420p10le -tag:v hvc1",
            "bt2020nc bt2020 arib-std-b67",
        ),
        ("-c:v libx264", "bt709 bt709 bt709"),
    ],
)
def test_phone_video_keeps_its_tag_and_colours(dance_video, song, encoding, colours):
    tags = [
        word
        for pair in zip(("-colorspace", "-color_primaries", "-color_trc"), colours.split())
        for word in pair
    ]
    phone = ffmpeg("-i", dance_video, "-t", 2, "-preset", "ultrafast", *encoding.split(), *tags, "phone.mov")
    kept = itemgetter("codec_tag_string", "pix_fmt", "color_space", "color_primaries", "color_transfer")
    fitting = ["fit-music", phone, song, "--music-beats", "ok.beats"]
    for words in (fitting, ["retime", phone, "--bpm", 120], ["render", phone]):
        run(*words, *GIVEN, "-o", "out.mov")
        assert kept(probe("out.mov")["video"]) == kept(probe(phone)["video"])
        old, new = (list(video_frames(path))[10].image[130:200, 120:200] for path in (phone, Path("out.mov")))
        assert np.median(np.abs(old.astype(int) - new)) <= 3


def test_bare_h264_keeps_its_rate(dance_video):
    run("retime", ffmpeg("-i", dance_video, "-an", "-c", "copy", "bare.h264"), "--bpm", 110, "-o", "out.mp4")
    assert probe("out.mp4")["video"]["avg_frame_rate"] == "30/1"


def test_gifs_and_numbered_pictures(dance_video):
    Path("takes/100% frames").mkdir(parents=True)
    ffmpeg("-i", dance_video, "-r", 25, "takes/loop.GIF")
    for number, picture in enumerate(dance_pictures(100, 8), 95):
        cv2.imwrite(f"takes/100% frames/take 2_%d_{number}.JPG", picture)
    Path("takes/IMG_1.jpg").touch(), Path("takes/IMG_2.jpg").touch()  # photos beside the takes
    run("track", "takes", "--fps", 36, "-o", "out")
    assert {p.stem: tempo_of(np.loadtxt(p)) for p in Path("out").iterdir()} == pytest.approx(
        {"loop": 110, "100% frames": 120}, abs=1
    )
    run("retime", "takes/100% frames", "--fps", 36, "--bpm", 100, "-o", "out.mp4")
    assert float(probe("out.mp4")["video"]["duration"]) == pytest.approx(8, abs=0.15)


def openpose_frame(points, **more):
    return {"people": [{"pose_keypoints_2d": points.ravel().tolist()}], **more}


@pytest.mark.parametrize(
    "tool", ["coco-17", "halpe-26", "controlnet", "comfyui", "alphapose", "alphapose-open"]
)
def test_keypoints_from_other_tools(tool):
    keypoints = simple_move(np.arange(12) / 15)
    halpe = np.concatenate([keypoints, np.ones((12, 9, 3))], axis=1)
    shares = keypoints[:, [0, 5, 6, 8, 10, 5, 7, 9, 12, 14, 16, 11, 13, 15, 2, 1, 4, 3]] / [640, 480, 1]
    canvases = [openpose_frame(points, canvas_width=640, canvas_height=480) for points in shares]
    whole = {
        "comfyui": canvases,
        "alphapose": [{"image_id": f"{n}.jpg", "keypoints": p.ravel().tolist()} for n, p in enumerate(halpe)][
            ::-1
        ],
        "alphapose-open": {f"{n}.jpg": openpose_frame(points) for n, points in enumerate(keypoints)},
    }
    Path("take").mkdir()
    if tool in whole:
        (path := Path("take/alphapose-results.json")).write_text(json.dumps(whole[tool]))
    else:
        frames = (
            canvases if tool == "controlnet" else map(openpose_frame, halpe if "26" in tool else keypoints)
        )
        for number, frame in enumerate(frames):
            (path := Path("take")).joinpath(f"{number}.json").write_text(json.dumps(frame))
        Path("take/12.json").touch()
    times, read = list(zip(*observe(path, Options(fps=24))))[:2]
    assert times == pytest.approx(np.arange(12) / 24) and np.array(read) == pytest.approx(keypoints, abs=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        "[0.5, 1, 1.5]",
        '\n[\n{"time": 0.5}, {"time": 1}, {"time": 1.5}]',
        '{"beats": [0.5, 1, 1.5]}',
        "[Intro]\n0.5\n1\n1.5",
    ],
)
def test_json_lists_of_beats(text):
    Path("a.json").write_text(text)
    assert read_beats(Path("a.json")).tolist() == [0.5, 1, 1.5]


@pytest.mark.parametrize("first", [0, 0.01, 0.2, 0.3, 3])
def test_a_midi_file_starts_at_a_playable_tempo(first):
    times = first + np.arange(8) / 2
    write_beats(Path("a.mid"), [Beat(time, n, 120, 1) for n, time in enumerate(times)], "midi")
    song = list(mido.MidiFile("a.mid"))
    assert all(75 < mido.tempo2bpm(m.tempo) < 240 for m in song if m.type == "set_tempo")
    assert np.cumsum([m.time for m in song])[[m.type == "note_on" for m in song]] == pytest.approx(
        times, abs=0.002
    )


def test_any_error_in_a_batch_leaves_the_others_running():
    Path("takes").mkdir()
    write_keypoints(f"takes/{'a' * 251}.npz"), write_keypoints("takes/b.npz")
    assert "too long" in refusal("track", "takes", "-o", "out")
    assert Path("out/b.beats").exists()


@pytest.mark.parametrize(
    "wrong",
    [
        {"vision": "eyes"},
        {"latency": "9"},
        {"bpm": 120},
        {"region": (0, 0, 9, 9)},
        {"model": None},
        {"pose_model": 3},
    ],
)
def test_a_bad_option_is_a_dancebeat_error(wrong):
    with pytest.raises(DancebeatError):
        Options(**wrong)


def test_options_take_what_people_type():
    assert (
        len(
            track(
                write_keypoints("take.npz"), Options(model="free", bpm=[90, 150], region=[0, 0, 1, 1])
            ).beats
        )
        > 15
    )
