"""The live rows of speed.py: start-up, load, and how late beats arrive on loopback."""

import asyncio
import json
import socket
import struct
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

import aiohttp
import numpy as np
import psutil
from pythonosc.osc_bundle import OscBundle
from pythonosc.udp_client import SimpleUDPClient

from dancebeat.sources.video import video_frames
from synthetic import MjpegCamera, free_port, jpeg

BIN = Path(sys.executable).parent
SECONDS, BPM = 50, 353  # many beats, at every phase of the frame clock
SO_TIMESTAMPNS = 35


async def _browse(port: int, slow_too: bool) -> None:
    """As the page does. The slow browser asks for pictures and never reads them."""
    async with aiohttp.ClientSession() as session:
        page, slow = [await session.ws_connect(f"http://127.0.0.1:{port}/socket") for _ in range(2)]
        if slow_too:
            slow._conn.transport.pause_reading()
        for _ in range(SECONDS * 14):
            for connection in (page, slow)[: 1 + slow_too]:
                await connection.send_json(["look"]) if not connection.closed else None
            await page.receive(), await page.receive()
            await asyncio.sleep(0.066)


def _lateness(receiver: socket.socket) -> list[float]:
    """Milliseconds from each beat's time tag, which is when it was due, to the kernel's receipt of it."""
    late = []
    try:
        while True:
            datagram, ((_, _, stamp),), *_ = receiver.recvmsg(1024, 64)
            seconds, nanoseconds = struct.unpack("qq", stamp)
            late.append(1000 * (seconds + nanoseconds / 1e9 - OscBundle(datagram).timestamp))
    except BlockingIOError:
        return late


def _show(title: str, words: list, folder: Path, page: bool = False, trouble: bool = False) -> None:
    (profile := folder / "beat.toml").write_text('message = [{on = "beat", address = "/beat"}]')
    log, control, ui = folder / f"{time.time_ns()}.log", free_port(socket.SOCK_DGRAM), free_port()
    with ExitStack() as stack:
        receiver = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        receiver.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
        receiver.bind(("127.0.0.1", 0))
        receiver.setblocking(False)
        words = [*words, "--osc", f"{profile}@{receiver.getsockname()[1]},bundle=0", "--control", control]
        words += ["--record", log] + ["--ui", ui] * page
        if trouble:
            stalled = stack.enter_context(socket.socket())
            stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
            stalled.bind(("127.0.0.1", 0))
            stalled.listen(0)
            words += ["--os2l", stalled.getsockname()[1], "--osc", free_port(socket.SOCK_DGRAM)]
        start = time.perf_counter()
        show = psutil.Popen(
            [BIN / "dancebeat-live", *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        stack.callback(show.terminate)
        while not log.exists() or log.read_text().count("\n") < 2:
            assert show.poll() is None
            time.sleep(0.01)
        start_up = time.perf_counter() - start
        for name, value in (("hold", 1), ("bpm", BPM)):
            SimpleUDPClient("127.0.0.1", control).send_message(f"/dancebeat/{name}", value)
        family = [show, *show.children()]
        for process in family:
            process.cpu_percent()
        asyncio.run(_browse(ui, trouble)) if page else time.sleep(SECONDS)
        load = sum(process.cpu_percent() for process in family)
        memory = sum(process.memory_info().rss for process in family) / 1e6
        late = _lateness(receiver)
    show.wait()
    lines = [json.loads(line) for line in log.read_text().splitlines()[1:]]
    frames = np.array([line["time"] for line in lines if "motion" in line])
    beats = np.array([line["time"] for line in lines if "beat" in line and line["time"] < frames[-1]])
    on_frame = 1000 * np.percentile(frames[frames.searchsorted(beats)] - beats, 99)
    print(f"{title}: first frame after {start_up:.2f} s, {load:.0f}% of a core, {memory:.0f} MB")
    print(
        f"  {len(late)} beats late by", np.percentile(late, [50, 99, 100]).round(3), "ms (median, p99, worst)"
    )
    print(f"  firing on the frame: p99 {on_frame:.0f} ms", flush=True)


def live_figures(video: Path, pose: Path, folder: Path) -> None:
    _show("Replay, 720p30", ["--replay", video, "--pose-model", pose], folder)
    with closing(MjpegCamera([jpeg(frame.image) for frame in islice(video_frames(video), 360)])) as camera:
        words = ["--camera", camera.url, "--pose-model", pose]
        _show("MJPEG camera, 720p30", words, folder)
        _show("With the page", words, folder, page=True)
        _show(
            "With a dead receiver, a stalled TCP peer and a slow browser",
            words,
            folder,
            page=True,
            trouble=True,
        )
