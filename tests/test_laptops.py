"""What Windows and macOS do to names, folders and paths."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from dancebeat.core.actions import typed_values
from dancebeat.tracking.model import shipped_path
from harness import refusal, run, write_keypoints


def write_take(name):
    Path(name).parent.mkdir(exist_ok=True)
    return write_keypoints(name, seconds=5)


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def as_on_a_memory_stick(folder):
    """A Mac writes a hidden twin of each file there."""
    for path in list(Path(folder).iterdir()):
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\x16\7\0\2\0\0Mac OS X" + bytes(4080))


def test_a_name_that_the_log_cannot_spell_does_not_stop_a_batch():
    """Windows writes a redirected output in its legacy code page."""
    takes = [write_take("ダンス.npz"), write_take("plain.npz")]
    result = run("track", *takes, "-o", "out", "--plot", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert len(result.stdout.splitlines()) == 2 and "Warning" not in result.stderr
    assert names_in("out") == ["plain.beats", "plain.png", "ダンス.beats", "ダンス.png"]


def test_wildcards_that_the_shell_has_left_alone_are_expanded():
    for name in ("take 1", "take 2", "other"):
        write_take(f"[May] show/{name}.npz")
    as_on_a_memory_stick("[May] show")
    run("track", "[May] show/*take ?.npz", "-o", "out")
    assert names_in("out") == ["take 1.beats", "take 2.beats"]
    assert "*.mov does not exist" in refusal("track", "*.mov", "-o", "out")


def test_folders_from_a_memory_stick_are_read_as_clean_ones():
    for folder in ("model", "references", "examples"):
        Path(folder).mkdir()
    shutil.copy(shipped_path("free", "pose", two_way=True), "model/POSE.ONNX")
    shutil.copy(Path(__file__).parent / "stored/v1/take.example.npz", "examples")
    np.savetxt("references/take.beats", np.arange(0, 5, 0.5))
    for folder in ("model", "references", "examples"):
        as_on_a_memory_stick(folder)
    run("track", write_take("take.npz"), "-o", "out", "--model", "model")
    assert '"tempo": 100' in run("evaluate", "references", "out", "--json").stdout
    assert "Too few videos" in refusal("train", "--finetune", "examples")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('demo = false\nreplay = "C:\\Users\\me\\take.mp4"', "single quotes"),
        (r'replay = "D:\takes\new.mp4"', "single quotes"),
        (r'replay = "D:\takes\"', "single quotes"),
        ("camera = \u201cC920\u201d", "curly quotes"),
        (r"{\rtf1\ansi demo = true}", "plain text"),
        ("demo = True", "lower case"),
    ],
)
def test_a_slip_in_a_toml_file_is_explained(text, advice):
    Path("show.toml").write_text(text, encoding="utf-8")
    assert advice in refusal("--config", "show.toml", program="dancebeat-live")


def test_a_range_may_have_the_dash_that_an_editor_puts_in():
    assert (
        typed_values("range", "90\N{EN DASH}140") == typed_values("range", "90 \N{EN DASH} 140") == (90, 140)
    )
