from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dancebeat.editing.music import music_beats
from dancebeat.editing.retime import retime
from dancebeat.editing.time_warping import best_path
from dancebeat.editing.warp import NO_ANCHORS, pair_up, warp
from dancebeat.sources.footage import open_footage
from dancebeat.sources.video import video_frames
from harness import refusal, run
from synthetic import choreography, drawn, drums, simple_move, write_media

BEATS_A_SECOND = 110 / 60


def film(name, moments, seed=0, mirrored=False, size=(320, 240), scale=1):
    """The choreography at these moments, with the moment itself as a contrast in the corner."""

    def pictures():
        keypoints = (choreography(moments * BEATS_A_SECOND, seed) - [320, 440, 0]) * scale + [320, 440, 0]
        for moment, picture in zip(moments, drawn(keypoints, size, 220 * scale)):
            picture = picture[:, ::-1].copy() if mirrored else picture
            picture[:16, :64] = np.repeat([30, 30 + 14 * moment], 32)[:, None]
            yield picture

    return write_media(Path(name), pictures(), None)


def moments_in(path, left=0):
    greys = np.array(
        [frame.exact_image[4:12, left : left + 64].mean(axis=(0, 2)) for frame in video_frames(Path(path))]
    )
    return (greys[:, 38:58] - greys[:, 6:26]).mean(axis=1) / 14


@pytest.fixture
def take():
    return film("take.mp4", np.arange(0, 12, 1 / 30))


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_take_lands_pose_for_pose_on_a_trimmed_uneven_reframed_one(take, mirrored):
    moments = 1.5 + np.cumsum(0.85 + 0.12 * np.sin(np.arange(400) / 35)) / 30
    target = film("target.mp4", moments, mirrored=mirrored, size=(400, 240), scale=0.7)
    said = run("retime", take, "--to", target, "--side-by-side", "-o", "out.mp4").stdout
    assert "matches well" in said and ("mirrored" in said) == mirrored
    teacher, student = moments_in("out.mp4"), moments_in("out.mp4", left=400)
    assert len(student) == pytest.approx(moments.searchsorted(12), abs=5)
    assert np.median(np.abs(student - teacher)) < 0.07 and np.abs(student - teacher).max() < 0.3


def test_tall_takes_are_shrunk_to_stand_side_by_side():
    tall = write_media(Path("tall.mp4"), [np.zeros((2160, 64, 3), np.uint8)] * 30, None)
    footage = open_footage(tall, 30)
    retime(footage, np.array([[0.0, 0], [1, 1]]), Path("out.mp4"), footage, beside=True)
    assert next(video_frames(Path("out.mp4"))).image.shape == (1080, 64, 3)


def test_different_dances_say_so_and_pair_their_beats(take):
    other = write_media(Path("other.mp4"), drawn(simple_move(np.arange(360) / 18, "sway")), None)
    result = run("retime", take, "--to", other, "-o", "out.mp4")
    assert "different dances" in result.stderr and " BPM" in result.stdout
    same_bounce = film("arms.mp4", np.arange(0, 12, 0.9 / 30), seed=1)
    assert "matches well" not in run("retime", take, "--to", same_bounce, "-o", "out.mp4").stdout


def test_anchors_pin_moments_against_a_song_and_a_take(take):
    song = write_media(Path("song.wav"), None, drums(np.arange(0.4, 20, 0.5), 20))
    np.savetxt("song.beats", np.arange(0.4, 20, 0.5))
    to_song = ("retime", take, "--to", song, "--to-beats", "song.beats")
    run(*to_song, "--anchor", "8=0:11,5", "--anchor", "2=5", "-o", "out.mp4")
    assert moments_in("out.mp4")[[150, 345]] == pytest.approx([2, 8], abs=0.1)
    assert music_beats(Path("out.mp4"))[0] == pytest.approx(0.4, abs=0.02)
    run(
        "retime",
        take,
        "--to",
        film("same.mp4", np.arange(0, 12, 1 / 30)),
        "--anchor",
        "6=6.5",
        "-o",
        "out.mp4",
    )
    assert moments_in("out.mp4")[[90, 195, 300]] == pytest.approx([3, 6, 10], abs=0.1)
    for words, cause in [
        (["--anchor", "1=5", "--anchor", "2=4"], "cross"),
        (["--anchor", "30=4"], "end of take.mp4"),
        (["--anchor", "3=40"], "end of song.wav"),
        (["--anchor", "3"], "TAKE_S=TARGET_S"),
        (["--side-by-side"], "no picture"),
    ]:
        assert cause in refusal(*to_song, *words, "-o", "bad.mp4")


def test_long_takes_are_matched_in_sections():
    rng = np.random.default_rng(0)
    rows = np.repeat(rng.normal(size=(700, 40)), 6, axis=0) + rng.normal(0, 0.5, (4200, 40))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    source = (700 + np.cumsum(0.9 + 0.1 * np.sin(np.arange(3400) / 200))).astype(int)
    path = best_path(rows, rows[source], NO_ANCHORS.astype(int))
    assert path[[0, -1], 1] == pytest.approx([0, 3399], abs=6)
    assert np.percentile(np.abs(path[:, 0] - source[path[:, 1]]), 99) <= 2


steps = st.lists(st.tuples(st.floats(0.1, 9), st.floats(0.1, 9)), min_size=1, max_size=4)


@given(steps, st.floats(0.3, 1), st.floats(0.3, 1))
def test_a_warp_hits_every_anchor_and_never_runs_backwards(steps, own, other):
    anchors = np.cumsum(steps, axis=0)
    curve = warp(*pair_up(np.arange(30) * own, 1 + np.arange(40) * other, anchors).T)
    assert curve(anchors[:, 0]) == pytest.approx(anchors[:, 1])
    assert (np.diff(curve(np.linspace(-5, 70, 500))) > 0).all()
