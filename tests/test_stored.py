"""What users have stored must keep opening. A release wrote each folder in stored/; never edit one."""

from pathlib import Path

import numpy as np
import pytest

from dancebeat import Options, track
from dancebeat.cli.config import with_config
from dancebeat.cli.live import build_parser
from dancebeat.formats.beat_files import read_beats
from dancebeat.formats.examples import read_example
from dancebeat.formats.recording import read_recording
from dancebeat_models.export import load_network
from harness import errors_of, run, write_keypoints

V1 = Path(__file__).parent / "stored/v1"


def test_a_recording_replays_with_its_settings_and_actions():
    assert len(list(read_recording(V1 / "show.jsonl"))) == 73
    run("track", V1 / "show.jsonl", "--causal", "-o", ".")
    beats = read_beats(Path("show.beats"))
    assert beats[0] < 1 and 4.4 < beats[-1] < 5.15  # it was recorded with no threshold, and muted at 5.15 s
    assert np.abs(errors_of(beats[-3:], 120)).max() < 0.07


def test_a_model_tracks_and_can_be_trained_further():
    model = V1 / "always-90-bpm.onnx"
    standing = write_keypoints("standing.npz", bpm=0)  # so that any tempo is the model's own
    theirs, ours = (
        track(standing, Options(model=chosen, min_confidence=0), causal=True).timelines[-1].bpm
        for chosen in (model, ())
    )
    assert theirs == pytest.approx(90, abs=2) != ours
    assert load_network(model).shape.dilations == (1, 2)


def test_an_example_opens_whole():
    example = read_example(V1 / "take.example.npz")
    assert (example["pose"].shape, example["motion"].shape) == ((31, 17, 3), (31, 88))
    assert example["beats"].tolist() == [0, 0.5, 1]


def test_json_beats_open_whole():
    assert read_beats(V1 / "take.json").tolist() == [0.5, 1, 1.5, 2]


def test_a_saved_configuration_keeps_its_meaning():
    parser = build_parser()
    args = with_config(parser, parser.parse_args(["--config", str(V1 / "show.toml")]))
    assert (args.camera, args.osc, args.ui) == ("0", ["resolume@127.0.0.1:7000,delay=20"], "")
    assert (args.latency, args.offset, args.beats_per_bar) == (80, -10, 3)
    assert (args.bpm, args.region) == ((90, 140), (0, 0, 0.5, 1))
