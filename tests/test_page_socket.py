"""The pages' sockets, with no browser."""

import asyncio
import os
import subprocess
import threading
from contextlib import closing, suppress

import aiohttp
import numpy as np
import pytest

from dancebeat.live.latency import delay_of
from harness import BIN, live, run, until
from synthetic import MjpegCamera, free_port, jpeg


def is_admitted(port, query="", **headers):
    async def knock():
        async with aiohttp.ClientSession() as session:
            try:
                socket = await session.ws_connect(f"http://127.0.0.1:{port}/socket{query}", headers=headers)
            except aiohttp.WSServerHandshakeError:
                return False
            await socket.send_str("nonsense")
            assert "error" in await socket.receive_json()
            await socket.send_json(["look"])
            return "bpm" in await socket.receive_json() and (await socket.receive_bytes()).startswith(
                b"\xff\xd8"
            )

    return asyncio.run(knock())


def test_other_sites_get_neither_picture_nor_control():
    port = free_port()
    with live("--demo", "--ui", port):
        assert is_admitted(port, Origin=f"http://127.0.0.1:{port}")
        assert not is_admitted(port, Origin="http://site.example")
        assert not is_admitted(port, Origin="http://127.0.0.1:1")
        assert not is_admitted(port, Origin=f"http://site.example:{port}", Host=f"site.example:{port}")
    with live("--demo", "--ui", port, "--ui-token", "open-sesame"):
        assert [is_admitted(port, query) for query in ("?token=open-sesame", "?token=é", "")] == [
            True,
            False,
            False,
        ]


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_the_delay_is_read_from_the_flashes(fps):
    edges, times = np.cumsum(np.random.default_rng(0).uniform(0.6, 0.9, 12)), np.arange(0, 11, 1 / fps)
    brightness = 40 + 180 * (edges.searchsorted(times - 0.25) % 2)
    assert delay_of(edges, times, brightness) == pytest.approx(0.25, abs=0.3 / fps)


def test_doctor_measures_a_cameras_delay_and_remembers_it():
    dark, bright = (jpeg(np.full((120, 160, 3), level, np.uint8)) for level in (40, 220))
    port = free_port()

    async def be_the_screen(camera):
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"http://127.0.0.1:{port}/socket") as socket,
        ):
            async for message in socket:
                if message.data.startswith("Done"):
                    return
                threading.Timer(
                    0.25, setattr, (camera, "pictures", [bright if message.data == "on" else dark])
                ).start()
                await socket.send_str("drawn")

    with closing(MjpegCamera([dark])) as camera:
        command = [BIN / "dancebeat", "doctor", "--latency", "--camera", camera.url, "--port", str(port)]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=os.environ
        ) as doctor:
            assert "point the camera" in doctor.stderr.readline()
            asyncio.run(be_the_screen(camera))
            measured = int(doctor.stdout.read().split()[1])
        assert 190 < measured < 1000  # a busy machine can only add to it
        assert f"taken as {measured} ms" in run("doctor", "--camera", camera.url).stdout


def test_the_show_ends_cleanly_while_browsers_ask_for_pictures():
    port, pictures = free_port(), []

    async def watch():
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"http://127.0.0.1:{port}/socket") as socket,
        ):
            with suppress(ConnectionError):
                for _ in range(20):
                    await socket.send_json(["look"])
                async for message in socket:
                    if message.type == aiohttp.WSMsgType.BINARY:
                        pictures.append(len(message.data))
                        await socket.send_json(["look"])

    with live("--demo", "--ui", port):
        (browser := threading.Thread(target=asyncio.run, args=(watch(),))).start()
        until(lambda: len(pictures) > 20)
    browser.join()
