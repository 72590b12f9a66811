import pickle
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from dancebeat import DancebeatError, Options, track
from dancebeat.drawing.synthetic_dancer import Style, animate
from dancebeat.editing.music import music_beats
from dancebeat.editing.phases import Phases
from dancebeat.editing.sync import compare
from dancebeat.tracking.activation import decode_activation
from dancebeat.tracking.features import features_of
from dancebeat.tracking.model import RESEARCH_ONLY, WEIGHTS, Model, shipped_path
from dancebeat.tracking.networks import StreamingNetwork
from dancebeat_models import training
from dancebeat_models.data.aist import read_sequences
from dancebeat_models.data.sets import read_data_set
from dancebeat_models.export import export, load_network
from dancebeat_models.losses import anchor_loss, periodicity_loss
from dancebeat_models.network import Network
from dancebeat_models.recipes import RECIPES, Recipe
from dancebeat_models.shape import Shape
from harness import dancing, errors_of, refusal, run, tempo_of, write_dance_video, write_keypoints


@pytest.fixture
def download():
    """A folder laid out as the official AIST++ download is."""
    Path("aist/keypoints3d").mkdir(parents=True)
    for index in range(3):
        beats = np.arange(480) / 30
        joints = animate(Style(bounce=0.1, arms="pump"), lambda b=beats: b, np.random.default_rng(index))
        path = Path(f"aist/keypoints3d/gBR_sBM_cAll_d04_mBR4_ch0{index}.pkl")
        path.write_bytes(pickle.dumps({"keypoints3d_optim": 100 * joints + [0, 66, 0]}))
    Path("aist/ignore_list.txt").write_text("gBR_sBM_cAll_d04_mBR4_ch02\n")
    return Path("aist")


@pytest.fixture
def cmu():
    Path("cmu").mkdir()
    beats = np.arange(900) / 40
    for name, style in (("dance_a", Style(bounce=0.1)), ("idle_a", Style())):
        joints = animate(style, lambda: beats, np.random.default_rng(0))
        np.savez(f"cmu/{name}.npz", fps=60, joints=np.int16(1000 * joints))
    return Path("cmu")


@pytest.mark.parametrize(("kind", "shape"), [("pose", (17, 3)), ("motion", (88,))])
def test_the_onnx_step_equals_the_pytorch_network(kind, shape):
    features = features_of(kind, np.random.default_rng(0).random((300, *shape), np.float32))
    stream = StreamingNetwork(Model(shipped_path("free", kind)))
    whole = load_network(shipped_path("free", kind))(torch.from_numpy(features)[None])[0].detach().numpy()
    assert np.array([stream.push(step)[0] for step in features]) == pytest.approx(whole, abs=2e-3)


def test_a_two_way_phase_network_tracks_offline_and_is_refused_live():
    export(
        Network(Shape(units=64, dilations=(1, 2), periodicity_after=1, causal=False)),
        Path("two-way.onnx"),
        "MIT",
    )
    options, take = (
        Options(model=(Path("two-way.onnx"),), min_confidence=0),
        write_keypoints("take.npz", seconds=45),
    )
    assert len(track(take, options).timelines) == 45 * 30 + 1
    with pytest.raises(DancebeatError, match="whole clips"):
        track(take, options, causal=True)


def test_imports_point_one_way():
    layers = ["core", "system", "formats", "vision", "drawing", "sources", "tracking", "outputs", "live"]
    for index, layer in enumerate(layers):
        text = "".join(path.read_text() for path in (WEIGHTS.parent / layer).glob("*.py"))
        assert not set(re.findall(r"from dancebeat\.(\w+)", text)) & {
            *layers[index + 1 :],
            "api",
            "editing",
            "cli",
        }


def test_the_product_never_imports_torch():
    code = "import sys, dancebeat.cli.edit, dancebeat.live.show; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_official_download_is_read(download):
    sequences = read_sequences(download)
    assert [(s.bpm, s.beats, s.split) for s in sequences] == [(120, 16, "train")] * 2
    assert sequences[0].joints[:, 15, 1].mean() == pytest.approx(0.07, abs=0.01)


def test_a_pickle_cannot_run_code(download):
    (download / "keypoints3d/gBR_sBM_cAll_d04_mBR4_ch05.pkl").write_bytes(b"cos\nmkdir\n(S'ran'\ntR.")
    assert "not array data" in refusal("train", download)
    assert not Path("ran").exists()


def test_the_packed_split_matches_its_index(shared):
    rows = [line.split(",") for line in (shared / "data/aistpp/index.csv").read_text().splitlines()[1:]]
    found = {s.name: (s.bpm, s.split) for s in read_sequences(shared / "data/aistpp")}
    assert found == {row[0]: (float(row[5]), row[8]) for row in rows}


def test_training_resumes_where_it_stopped(download, monkeypatch):
    recipe, losses, real = Recipe(steps=6, batch=2, frames=100), [], training._loss

    def interrupted(*arguments):
        losses.append(1)
        if len(losses) == 5:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(training, "CHECKPOINT_STEPS", 2)
    monkeypatch.setattr(training, "_loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        training.train(recipe, read_sequences(download), Path("run"))
    assert Model(training.train(recipe, read_sequences(download), Path("run"))).input == "pose"
    assert len(losses) == 5 + 2
    with pytest.raises(Exception, match="another recipe"):
        training.train(replace(recipe, steps=9), read_sequences(download), Path("run"))


def test_the_motion_recipe_trains_and_loads(download, dance_video):
    run("train", download, "--recipe", "motion", "--steps", 2, "--scenes", 3, "-o", "run")
    run("track", dance_video, "--model", "run", "--min-confidence", 0, "-o", "out")
    assert len(np.loadtxt("out/dance.beats")) > 8


def test_a_two_way_network_learns_on_from_a_free_one_and_takes_the_terms_of_its_data(download):
    recipe = replace(RECIPES["motion-two-way"], steps=1, scenes=1, batch=1)
    start = shipped_path("free", "motion", two_way=True)
    model = Model(training.train(recipe, read_sequences(download), Path("run"), start))
    assert (model.path.name, model.causal, model.licence) == ("motion-two-way.onnx", False, RESEARCH_ONLY)


@pytest.mark.parametrize("two_way", [False, True])
def test_side_tasks_teach_the_network_and_stay_out_of_its_file(download, two_way):
    recipe = replace(RECIPES["pose-moves" + "-two-way" * two_way], steps=1, batch=2, dropout=0)
    start, sequences = shipped_path("research", "pose", two_way), read_sequences(download)
    taught, untaught = (
        load_network(training.train(replace(recipe, side_tasks=on), sequences, Path(f"{on}"), start))
        for on in (True, False)
    )
    assert taught.shape == untaught.shape == load_network(start).shape
    assert taught.enter.weight.isfinite().all() and not taught.enter.weight.equal(untaught.enter.weight)


def test_small_moves_are_learned_on_top_of_a_model_that_stays_free(cmu):
    recipe = replace(RECIPES["free-motion-small"], steps=1, scenes=2, batch=1)
    recipe, sequences = replace(recipe, mix=replace(recipe.mix, small=1)), read_data_set(cmu)
    with pytest.raises(DancebeatError, match="--start"):
        training.train(recipe, sequences, Path("run"))
    model = Model(training.train(recipe, sequences, Path("run"), shipped_path("free", "motion")))
    assert (model.path.name, model.causal, model.licence) == ("motion.onnx", True, "MIT")


def test_the_anchor_holds_only_what_the_earlier_network_knew():
    dancer, missed_dancer, bystander, mistaken_bystander = 4.0, -1.0, -3.0, 2.0
    earlier = torch.tensor([dancer, missed_dancer, bystander, mistaken_bystander])[None, :, None]
    logits = torch.zeros_like(earlier, requires_grad=True)
    anchor_loss(logits, earlier, torch.tensor([[0, 0, np.nan, np.nan]])).backward()
    assert (-logits.grad).sign().flatten().tolist() == [1, 0, -1, 0]


def test_a_free_recipe_learns_nothing_from_aist(download, cmu):
    assert read_data_set(cmu)[0].bpm == pytest.approx(90, rel=0.02)
    for folder, data in (("both", [download, cmu]), ("alone", [cmu])):
        run("train", *data, "--recipe", "free-pose", "--steps", 2, "-o", folder)
    for name in ("pose.onnx", "pose-two-way.onnx"):
        assert Path("both", name).read_bytes() == Path("alone", name).read_bytes()
        assert Model(Path("both", name)).licence == "MIT"
    assert "CMU folder" in refusal("train", download, "--recipe", "free-pose")


def test_the_papers_recipe_learns_and_loads(download, dance_video):
    run("train", download, "--recipe", "paper-periodic", "--steps", 30, "-o", "run")
    run("track", write_keypoints("take.npz"), "--model", "run/displacement.onnx", "-o", "out")
    assert tempo_of(np.loadtxt("out/take.beats")) == pytest.approx(120, rel=0.02)
    assert "whole clips" in refusal("track", "take.npz", "--model", "run", "--causal", "-o", "live")
    assert "reads keypoints" in run("check-sync", dance_video, "--model", "run", status=1).stderr
    seen = Phases.seen(dancing(120, 0, 12), Options(model=(Path("run"),)))
    assert compare(seen, np.arange(24) / 2).dance_bpm == pytest.approx(120, rel=0.02) and not seen.repeats


def test_the_literal_periodicity_loss_is_blind_to_the_middle():
    output = torch.zeros(1, 41, 1)
    output[0, [0, 10, 23, 30]] = 1
    assert periodicity_loss(output, torch.tensor([10.0]), literal=True) == 0
    assert periodicity_loss(output, torch.tensor([10.0])) == pytest.approx(4 / 3)


@pytest.mark.parametrize("seed", range(4))
def test_our_decoder_agrees_with_madmom(seed):
    peers = pytest.importorskip("madmom_peer", reason="madmom is not installed", exc_type=ImportError)
    rng = np.random.default_rng(seed)
    position = np.cumsum(np.linspace(*rng.uniform(90, 130, 2), 1500)) / 3600
    activation = 0.02 + 0.6 * np.cos(np.pi * position) ** 20 * rng.random(1500) + 0.15 * rng.random(1500)
    ours, theirs = (
        decode_activation(activation, 60, (60, 180)),
        np.rint(60 * peers.offline_beats(activation, 60)),
    )
    assert np.isin(theirs[1:-1], ours).all()
    assert abs(len(ours) - len(theirs)) <= 1


def rehearse(delays):
    Path("takes").mkdir()
    for index, delay in enumerate(delays):
        write_dance_video(f"takes/{index}.mp4", bpm=96 + 3 * index, seconds=9, sound_late=delay)


def label_with_given_beats(delays):
    """Which are trusted, so that no clip is left out."""
    rehearse(delays)
    for video in Path("takes").iterdir():
        np.savetxt(video.with_suffix(".beats"), music_beats(video))
    run("label", "takes", "--beats", "takes")


def test_label_and_finetune_learn_a_dancer_who_is_off_the_beat():
    rehearse([0.14] * 6)
    run("label", "takes")
    assert "--model tuned" in run("train", "--finetune", "examples", "--steps", 30, "-o", "tuned").stdout
    video = write_dance_video("unseen.mp4", bpm=100, seconds=10)
    shipped, tuned = (track(video, Options(model=models)).times for models in ((), (Path("tuned"),)))
    assert np.median(errors_of(shipped, 100)) == pytest.approx(0, abs=0.04)
    assert np.median(errors_of(tuned, 100)) == pytest.approx(0.14, abs=0.04)
    assert "--overwrite" in refusal("train", "--finetune", "examples", "-o", "tuned")


def test_finetune_is_not_fooled_by_each_clips_own_delay():
    label_with_given_beats([0.14, 0.14, -0.14, -0.14, 0.28, 0.28])
    assert "no better" in run("train", "--finetune", "--steps", 30, "-o", "tuned").stdout
    assert not Path("tuned").exists()


def test_label_leaves_out_a_clip_that_disagrees_and_finetune_wants_enough_videos():
    rehearse([0, 0.02, 0.17, -0.01])
    assert "Left out takes/2.mp4" in refusal("label", "takes")
    assert sorted(path.name[0] for path in Path("examples").iterdir()) == ["0", "1", "3"]
    assert "Left out takes/2.mp4" in refusal("label", "takes/2.mp4")
    assert "at least 6" in refusal("train", "--finetune")
