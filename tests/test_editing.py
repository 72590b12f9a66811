import json
import os
import re
import signal
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dancebeat import DancebeatError, track
from dancebeat.editing.music import music_beats
from dancebeat.editing.sound import RATE, sound_blocks
from dancebeat.editing.warp import fill_gaps, pair_up, warp
from dancebeat.sources.video import video_frames
from harness import (
    BIN,
    dance_pictures,
    errors_of,
    ffmpeg,
    linux_only,
    needs,
    probe,
    refusal,
    run,
    tempo_of,
    until,
    write_dance_video,
)
from synthetic import drums, write_media

pytestmark = needs("ffprobe")


def song(bpm, seconds=14):
    return write_media(Path("song.wav"), None, drums(np.arange(0.4, seconds, 60 / bpm), seconds))


def known_song(bpm, seconds=14, option="--music-beats"):
    np.savetxt("song.beats", np.arange(0.4, seconds, 60 / bpm))
    return song(bpm, seconds), option, "song.beats"


def sound_of(path):
    return np.concatenate(list(sound_blocks(Path(path))), axis=1)[0]


def pitch_of(path):
    sound = sound_of(path)[RATE : 5 * RATE]
    return np.abs(np.fft.rfft(sound)).argmax() * RATE / len(sound)


def test_render_flashes_and_clicks_on_the_given_beats():
    write_media(Path("quiet.mp4"), dance_pictures(120, 3), None)
    Path("fixed.beats").write_text("0.7\n1.4\n2.1\n")
    run("render", "quiet.mp4", "--beats", "fixed.beats", "-o", "out.mp4")
    edge = np.array([frame.image[0, :, 1].mean() for frame in video_frames(Path("out.mp4"))])
    assert np.flatnonzero(np.diff(edge) > 40).tolist() == [20, 41, 62]
    loud = np.flatnonzero(np.abs(sound_of("out.mp4")) > 0.2) / RATE
    assert loud[np.diff(loud, prepend=0) > 0.1] == pytest.approx([0.7, 1.4, 2.1], abs=0.005)


@pytest.mark.parametrize(("turn", "shape"), [(0, "4:3"), (90, "3:4")])
def test_wide_pixels_keep_their_shape(dance_video, turn, shape):
    ffmpeg("-i", dance_video, "-t", 5, "-vf", "setsar=4/3", "-preset", "ultrafast", "wide.mp4")
    ffmpeg("-i", "wide.mp4", "-c", "copy", "-metadata:s:v", f"rotate={turn}", "turned.mp4")
    run("render", "turned.mp4", "--min-confidence", 0, "-o", "out.mp4")
    assert probe("out.mp4")["video"]["sample_aspect_ratio"] == shape


@pytest.mark.parametrize("command", ["render", "fit-music", "retime"])
def test_outputs_keep_orientation_duration_and_sound(dance_video, command):
    ffmpeg("-i", dance_video, "-vf", "transpose=1", "-preset", "ultrafast", "-c:a", "copy", "side.mp4")
    ffmpeg("-i", "side.mp4", "-c", "copy", "-metadata:s:v", "rotate=90", "-output_ts_offset", 3, "phone.mp4")
    run(
        command,
        "phone.mp4",
        *{"render": [], "fit-music": known_song(100), "retime": ["--bpm", 110]}[command],
        "-o",
        "out.mp4",
    )
    assert next(video_frames(Path("out.mp4"))).image.shape == (240, 320, 3)
    assert [float(probe("out.mp4")[kind]["duration"]) for kind in ("video", "audio")] == pytest.approx(
        [10, 10], abs=0.12
    )
    assert np.median(np.abs(errors_of(music_beats(Path("out.mp4")), 110))) < 0.05


@pytest.mark.parametrize(("bpm", "given"), [(96, False), (128, True)])
def test_fit_music_lands_on_the_dancers_beats_at_the_same_pitch(dance_video, bpm, given):
    run("fit-music", dance_video, *(known_song(bpm) if given else [song(bpm)]), "-o", "out.mp4")
    heard, danced = music_beats(Path("out.mp4")), track(dance_video).times
    assert np.median([np.abs(heard - beat).min() for beat in danced]) < 0.015
    assert pitch_of("out.mp4") == pytest.approx(440, abs=3)


def test_music_plays_under_the_whole_video_and_says_when_it_cannot():
    write_media(
        Path("late.mp4"), [*dance_pictures(0, 5), *dance_pictures(110, 6), *dance_pictures(0, 2)], None
    )
    assert "too short" not in run("fit-music", "late.mp4", *known_song(116), "-o", "out.mp4").stderr
    heard = music_beats(Path("out.mp4"))
    assert heard[0] < 0.6 and heard[-1] > 12.3 and np.diff(heard).max() < 0.6
    said = run("retime", "late.mp4", "--to", *known_song(116, option="--to-beats"), "-o", "out.mp4").stderr
    assert "left out" not in said
    said = run("fit-music", "late.mp4", *known_song(110, 8), "-o", "out.mp4").stderr
    assert re.search(r"too short: the last (4\.[6-9]|5\.[0-4]) s", said)


def test_music_start_picks_the_place_in_the_song(dance_video):
    beats = np.arange(0.4, 30, 60 / 110)
    write_media(Path("song.wav"), None, drums(beats, 30) * np.repeat(np.float32([0.3, 1]), 15 * RATE))
    np.savetxt("song.beats", beats)
    words = ("fit-music", dance_video, "song.wav", "--music-beats", "song.beats", "-o", "out.mp4")
    run(*words, "--music-start", 11)
    loud = np.abs(sound_of("out.mp4"))[: 9 * RATE].reshape(18, -1).mean(axis=1)
    assert np.diff(loud).argmax() / 2 + 0.5 == pytest.approx(4, abs=0.6)
    assert "earlier" in refusal(*words, "--music-start", 40)


def test_a_weak_beat_is_edited_by_the_best_guess(shared):
    result = run("fit-music", shared / "data/videos/salsa109.mp4", *known_song(100, 60), "-o", "out.mp4")
    assert "best guess" in result.stderr


def test_render_counts_in_eights():
    write_media(Path("quiet.mp4"), dance_pictures(0, 4), None)
    np.savetxt("fixed.beats", np.delete(np.arange(13), 5) * 0.3)
    run("render", "quiet.mp4", "--beats", "fixed.beats", "--count-from", 0.6, "-o", "out.mp4")
    counts = [frame.image[30:70, 5:40].astype(int) for frame in video_frames(Path("out.mp4"))][7::9]
    assert [n for n, count in enumerate(counts) if (count[..., 1] - count[..., 2]).max() > 70] == [2, 10]
    alike = [np.abs(counts[0] - count).mean() < 5 for count in counts]
    assert np.flatnonzero(alike).tolist() == [0, 8]


def test_a_plot_shows_the_music_where_there_is_some(dance_video):
    ffmpeg("-i", dance_video, "-an", "-c", "copy", "silent.mp4")
    run("track", dance_video, "silent.mp4", "--plot", "-o", "out")
    blue = [
        (cv2.imread(f"out/{name}.png") == (180, 119, 31)).all(axis=2).sum() for name in ("dance", "silent")
    ]
    assert blue[0] > 100 and blue[1] == 0


def test_retime_to_a_tempo_a_song_and_another_take(dance_video):
    run("retime", dance_video, "--bpm", 130, "-o", "fast.mp4")
    assert tempo_of(track("fast.mp4").times) == pytest.approx(130, rel=0.01)
    assert pitch_of("fast.mp4") == pytest.approx(440, abs=3)
    run("retime", dance_video, "--to", song(96), "-o", "song.mp4")
    assert np.median(np.abs(errors_of(track("song.mp4").times - 0.4, 96))) < 0.03
    other = write_media(Path("other.mp4"), dance_pictures(124, 10), None)
    run("retime", dance_video, "--to", other, "-o", "take.mp4")
    assert np.median(np.abs(errors_of(track("take.mp4").times, 124))) < 0.04


@pytest.mark.parametrize(("first", "bpm"), [(0, 110), (0.3, 110), (0.4, 110), (1.5, 110), (1.5, 70)])
def test_music_beats_start_and_end_with_the_drums(first, bpm):
    hits = np.arange(first, 10, 60 / bpm)
    heard = music_beats(write_media(Path("song.wav"), None, drums(hits, 10.2)))
    assert heard[:: round(len(heard) / len(hits))] == pytest.approx(hits, abs=0.015)  # at either octave


@pytest.mark.parametrize("seconds", [0.004, 0.3, 1, 8])
@pytest.mark.parametrize("level", [0, 0.2])
def test_silence_and_noise_of_any_length_have_no_beat(seconds, level):
    noise = np.random.default_rng(0).normal(0, level, round(seconds * RATE)).astype(np.float32)
    with pytest.raises(DancebeatError, match="no clear beat"):
        music_beats(write_media(Path("noise.wav"), None, noise))


def test_music_beats_follow_a_mix_that_speeds_up():
    hits = np.r_[0, np.cumsum(60 / np.linspace(112, 128, 200))]
    heard = music_beats(write_media(Path("mix.wav"), None, drums(hits, hits[-1] + 0.3)))
    assert heard == pytest.approx(hits, abs=0.015)


def test_a_loud_syncopation_is_not_the_beat():
    beats = np.arange(0.3, 12, 0.6)
    sound = drums(beats, 12.2) + 0.6 * drums(beats + 0.3, 12.2) + 1.1 * drums(beats + 0.45, 12.2)
    heard = music_beats(write_media(Path("song.wav"), None, sound / 2))
    assert np.abs(errors_of(heard - 0.3, 100)).max() < 0.015


def test_retime_says_when_it_leaves_the_start_out(dance_video):
    np.savetxt("late.beats", np.arange(6, 18) * 60 / 110)
    target = known_song(110, option="--to-beats")
    result = run("retime", dance_video, "--beats", "late.beats", "--to", *target, "-o", "out.mp4")
    assert "The first 2.9 s" in result.stderr
    assert float(probe("out.mp4")["video"]["duration"]) == pytest.approx(7.1, abs=0.1)


def test_check_sync_on_a_folder():
    Path("clips").mkdir()
    write_dance_video("clips/a.mp4", 110, 10)
    write_dance_video("clips/b.mp4", 110, 10, sound_late=0.18)
    write_dance_video("clips/c.mp4", 110, 10, sound_bpm=124)
    write_media(Path("clips/d.mp4"), dance_pictures(0, 10), drums(np.arange(0, 10, 0.5), 10))
    write_media(Path("clips/e.mp4"), dance_pictures(110, 2), None)
    write_dance_video("clips/f.mp4", 120, 10, sound_late=0.25)
    a, b, *_, e, f = rows = json.loads(run("check-sync", "clips", "--json", status=1).stdout)
    assert [row["verdict"] for row in rows] == ["in_sync", *["out_of_sync"] * 2, *["unsure"] * 3]
    assert b["offset_ms"] - a["offset_ms"] == pytest.approx(180, abs=20)
    assert "no sound track" in e["reason"] and "off-beat" in f["reason"]


def test_given_beats_settle_half_a_beat():
    write_dance_video("off.mp4", 120, 10, sound_late=0.25)
    np.savetxt("off.beats", np.arange(20) / 2)

    def check(*words):
        return json.loads(run("check-sync", "off.mp4", "--json", *words).stdout)[0]

    assert check("--beats", "off.beats", "--offset", 20)["verdict"] == "out_of_sync"
    assert check("--beats", "off.beats", "--offset", 250)["verdict"] == "in_sync"


def test_a_delay_is_recovered_on_real_video(shared):
    video = shared / "data/videos/studio01.mp4"
    ffmpeg(
        "-i", video, "-itsoffset", 0.15, "-i", video, "-map", "0:v", "-map", "1:a", "-c", "copy", "late.mp4"
    )
    plain, late = json.loads(run("check-sync", video, "late.mp4", "--json").stdout)
    assert late["offset_ms"] - plain["offset_ms"] == pytest.approx(150, abs=20)
    assert (plain["verdict"], late["verdict"]) == ("in_sync", "out_of_sync")


def test_failures_leave_nothing_behind(dance_video):
    still = write_media(Path("still.mp4"), dance_pictures(0, 5), None)
    hiss = write_media(
        Path("hiss.wav"), None, np.random.default_rng(0).normal(0, 0.1, 8 * RATE).astype(np.float32)
    )
    assert "Nobody dances" in refusal("retime", still, "--bpm", 100, "-o", "out.mp4")
    assert "no sound track" in refusal("fit-music", dance_video, still, "-o", "out.mp4")
    assert "no clear beat" in refusal("fit-music", dance_video, hiss, "-o", "out.mp4")
    assert "also an input" in refusal("render", still, "-o", "./still.mp4")
    assert sorted(path.name for path in Path().iterdir()) == ["hiss.wav", "still.mp4"]


@linux_only
def test_ctrl_c_in_a_batch_leaves_no_half_written_file(dance_video):
    Path("takes").mkdir()
    for name in "abc":
        ffmpeg("-stream_loop", 2, "-i", dance_video, "-c", "copy", f"takes/{name}.mp4")
    command = [BIN / "dancebeat", "render", "takes", "-o", "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        until(lambda: list(Path().glob("out/.*")))
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert not list(Path("out").iterdir())


def test_pauses_are_filled_and_the_octave_stretches_least():
    assert fill_gaps(np.array([0, 0.5, 1, 3, 3.5])) == pytest.approx(np.arange(8) / 2)
    danced, heard = pair_up(np.arange(9) * 0.8, np.arange(30) * 0.38).T
    assert (np.diff(danced), np.diff(heard)) == (pytest.approx([0.4] * 16), pytest.approx([0.38] * 16))


gaps = st.lists(st.floats(0.3, 3), min_size=2, max_size=20).map(np.cumsum)


@given(gaps, gaps)
def test_a_warp_hits_every_beat_and_never_runs_backwards(first, second):
    source, target = pair_up(first, second).T
    assert warp(source, target)(source) == pytest.approx(target)
    assert (np.diff(warp(source, target)(np.linspace(-5, 70, 500))) > 0).all()
