import os
import signal
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from harness import OscListener, dance_pictures, write_dance_video
from synthetic import MjpegCamera, jpeg

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Compiling librosa well takes longer than our short takes do. The slow code stays out of its own cache.
os.environ.update(NUMBA_OPT="0", NUMBA_CACHE_DIR=str(Path(__file__).parents[1] / ".numba_cache"))
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup, the commands would inherit deafness to it


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test sees the user's models, settings or desktop, or reaches a network."""
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the evaluation data is not in ../shared")
    return folder


@pytest.fixture(scope="session")
def movenet(shared):
    return shared / "models/movenet-lightning.onnx"


@pytest.fixture(scope="session")
def dance_video(tmp_path_factory):
    """Ten seconds at 110 BPM, with a drum on each beat."""
    return write_dance_video(tmp_path_factory.mktemp("videos") / "dance.mp4", bpm=110, seconds=10)


@pytest.fixture
def camera():
    """A stream of a dancer at 120 BPM."""
    with closing(MjpegCamera([jpeg(picture) for picture in dance_pictures(120, 2)])) as served:
        yield served


@pytest.fixture
def listener():
    with OscListener() as osc:
        yield osc
