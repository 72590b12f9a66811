"""The shipped sets: their terms, their range, and plain moves by a figure that they never trained on."""

from pathlib import Path

import numpy as np
import pytest

from dancebeat import DancebeatError, Options, Tracker
from dancebeat.api import track_events
from dancebeat.core.frames import Observation
from dancebeat.tracking.model import WEIGHTS, Model
from harness import live, run, write_keypoints
from synthetic import drawn, simple_move, watch


def test_only_the_free_set_is_mit():
    terms = {(path.parent.name, Model(path).licence == "MIT") for path in WEIGHTS.glob("*/*.onnx")}
    assert terms == {("free", True), ("research", False)}


def test_a_run_says_once_that_it_uses_research_weights(dance_video):
    takes = [write_keypoints(f"{name}.npz", seconds=3) for name in "abc"]
    runs = [(*takes,), (takes[0], "--model", "free"), (dance_video,), (dance_video, "--model", "Research")]
    said = [
        run("track", *words, "-o", f"out{n}").stderr.count("research only") for n, words in enumerate(runs)
    ]
    assert said == [1, 0, 0, 1]


def test_a_config_may_name_a_set():
    Path("shows").mkdir()
    Path("shows/show.toml").write_text('demo = true\nmodel = ["research"]\n')
    with live("--config", "shows/show.toml") as show:
        show.says("research only")


def test_a_version_1_model_keeps_its_own_range():
    model = (Path(__file__).parent / "stored/v1/always-90-bpm.onnx",)
    with pytest.raises(DancebeatError, match="60-180"):
        Tracker(Options(model=model, bpm=(45, 90)))
    with pytest.raises(DancebeatError, match="60-180"):
        Tracker(Options(model=model)).act("range", 120, 210, time=0)


@pytest.mark.parametrize("bpm", [45, 78, 131, 210])
@pytest.mark.parametrize("move", ["bounce", "sway", "step"])
@pytest.mark.parametrize("kind", ["pose", "motion"])
def test_plain_moves_are_tracked_over_the_whole_range(kind, move, bpm):
    times = np.arange(0, 20, 1 / 30)
    keypoints = simple_move(0.3 + times * bpm / 60, move, jitter=0.7 * (kind == "pose"))
    seen = list(map(Observation, times, keypoints)) if kind == "pose" else watch(drawn(keypoints))
    options = Options(bpm=(max(0.75 * bpm, 40), min(1.35 * bpm, 220)))
    for causal in (True, False):
        beats = (found := track_events(seen, options, causal).times)[found > 10]
        assert len(beats) >= 9 * bpm // 60
        assert 60 / np.diff(beats).mean() == pytest.approx(bpm, rel=0.01)
