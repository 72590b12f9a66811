"""No password or key in an address is shown or saved."""

import asyncio
import json
import os
import tomllib
from contextlib import closing
from pathlib import Path

import aiohttp
import pytest

from harness import dance_pictures, live, refusal, run
from synthetic import MjpegCamera, free_port, jpeg

FORMS = [
    "http://admin:hunter2@{}/video",
    "http://{}/video?user=admin&pwd=hunter2",
    "http://{}/user=admin_password=hunter2_channel=1",
    "http://{}/live/hunter2",
    "http://{}/user=admin&password=a@hunter2",
    "admin:hunter2@{}/video",
    "admin:hunter2/x@{}",
    "{}/video?key=hunter2",
    "{}/hunter2",
]


@pytest.mark.parametrize("form", FORMS)
def test_errors_hide_secrets(form, listener):
    address = form.format(f"127.0.0.1:{free_port()}")
    said = [
        refusal(*words, "--osc", listener.address, program="dancebeat-live")
        for words in (["--camera", address], ["--replay", address], [address], ["--demo", "--osc", address])
    ]
    assert "hunter2" not in "".join(said) + run("doctor", "--camera", address).stdout


def ask(url, *message):
    async def converse():
        async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
            await socket.send_json(message)
            return await socket.receive_json()

    return asyncio.run(converse())


@pytest.mark.parametrize("form", [*FORMS[:4], "http://{}/video"])
def test_nothing_shown_or_saved_holds_a_secret(form):
    with closing(MjpegCamera([jpeg(picture) for picture in dance_pictures(120, 1)])) as camera:
        address, port = form.format(camera.url.split("/")[2]), free_port()
        with live(
            "--camera", address, "--ui", port, "--ui-token", "hunter2!", "--record", "show.rec"
        ) as show:
            show.says("Control page")
            saved, state = (
                ask(f"http://127.0.0.1:{port}/socket?token=hunter2!", w) for w in ("save", "look")
            )
    assert "hunter2" not in json.dumps([saved, state, show.errors, Path("show.rec").read_text()])
    assert tomllib.loads(saved["config"]).get("camera") == (None if "hunter2" in form else address)
    assert ("--camera" in saved["config"]) == ("hunter2" in form)


def test_a_latency_remembered_under_a_whole_path_is_still_found():
    with closing(MjpegCamera([jpeg(picture) for picture in dance_pictures(120, 1)])) as camera:
        store = Path(os.environ["XDG_CONFIG_HOME"], "dancebeat/latency.json")
        store.parent.mkdir(parents=True)
        store.write_text(json.dumps({f"{camera.url}/front-of-house": 230}))
        assert "taken as 230 ms" in run("doctor", "--camera", f"{camera.url}/front-of-house?key=1").stdout
