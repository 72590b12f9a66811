import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_wheel_alone_runs_the_demo(listener):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", Path.cwd()], cwd=ROOT, check=True
    )
    zipfile.ZipFile(next(Path().glob("*.whl"))).extractall("site")
    code = "import dancebeat.cli.live as live; assert '/site/' in live.__file__; live.main()"
    command = [sys.executable, "-c", code, "--demo", "--osc", listener.address]
    with subprocess.Popen(command, cwd="site", stdout=subprocess.PIPE) as demo:
        first = demo.stdout.readline()
        demo.terminate()
    assert json.loads(first)["bpm"] == pytest.approx(100, rel=0.03)
    assert Path("site/dancebeat/live/static/control.html").exists()
