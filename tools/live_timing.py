"""The live rows of speed.py: start-up, load, and how late beats arrive on loopback."""

import asyncio
import json
import os
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import aiohttp
import numpy as np
import psutil
from pythonosc.osc_bundle import OscBundle
from pythonosc.udp_client import SimpleUDPClient

from dancebeat.cli import live
from dancebeat.core.frames import Frame, Observation
from dancebeat.sources.video import video_frames
from synthetic import MjpegCamera, free_port, jpeg

BIN = Path(sys.executable).parent
SECONDS, BPM = 50, 353  # many beats, at every phase of the frame clock
SO_TIMESTAMPNS = 35
# Root may take real-time priority, and an ordinary user may not.
AS_A_USER = ["setpriv", "--bounding-set=-sys_nice"] * (os.geteuid() == 0) + ["prlimit", "--rtprio=0"]
SLEEPER = f"""
import time
for due in [time.perf_counter() + (n + 1) * 60 / {BPM} for n in range({SECONDS * BPM // 60})]:
    time.sleep(max(due - time.perf_counter(), 0))
    print(1000 * (time.perf_counter() - due))
"""


async def browse(port: int, seconds: float, slow_too: bool = False) -> None:
    """As the page does. The slow browser asks for pictures and never reads them."""
    async with aiohttp.ClientSession() as session:
        page, slow = [await session.ws_connect(f"http://127.0.0.1:{port}/socket") for _ in range(2)]
        if slow_too:
            slow._conn.transport.pause_reading()
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            for connection in (page, slow)[: 1 + slow_too]:
                await connection.send_json(["look"]) if not connection.closed else None
            await page.receive(), await page.receive()
            await asyncio.sleep(0.066)


def stamping_receiver() -> socket.socket:
    receiver = socket.socket(type=socket.SOCK_DGRAM)
    receiver.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
    receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
    receiver.bind(("127.0.0.1", 0))
    receiver.setblocking(False)
    return receiver


def received(receiver: socket.socket) -> Iterator[tuple[float, bytes]]:
    """What is waiting, each with the time of day at which the kernel had it."""
    with suppress(BlockingIOError):
        while True:
            datagram, ((_, _, stamp),), *_ = receiver.recvmsg(4096, 64)
            seconds, nanoseconds = struct.unpack("qq", stamp)
            yield seconds + nanoseconds / 1e9, datagram


def _accents(camera: str, pose: Path, folder: Path) -> None:
    """The real show, in this process, so that each frame's arrival and its time in vision are known."""
    (profile := folder / "accent.toml").write_text('message = [{on = "accent", address = "/accent"}]')
    frames, day = [], time.time() - time.perf_counter()
    with stamping_receiver() as receiver, ExitStack() as stack:
        words = ["--camera", camera, "--pose-model", pose, "--osc", f"{profile}@{receiver.getsockname()[1]}"]
        stack.enter_context(patch("sys.stdout.isatty"))  # or each beat would be printed
        show = live._open_show(live.build_parser().parse_args(map(str, words)), stack)
        see = show.observer.see

        def timed_see(frame: Frame) -> list[Observation]:
            start, seen = time.perf_counter(), list(see(frame))
            frames.append((day + show.feed.camera.pacer.arrivals[-1], time.perf_counter() - start))
            return seen

        show.observer.see = timed_see
        show.run(SECONDS)
        sent = np.array([stamp for stamp, _ in received(receiver)])
    arrived, vision = np.transpose(frames)
    frame = arrived.searchsorted(sent) - 1
    more = np.percentile(1000 * (sent - arrived[frame] - vision[frame]), [50, 99]).round(2)
    print(f"{len(sent)} accents: vision {1000 * np.median(vision):.2f} ms, and {more} ms more (median, p99)")


def _show(title: str, words: list, folder: Path, page: bool = False, trouble: bool = False) -> None:
    (profile := folder / "beat.toml").write_text('message = [{on = "beat", address = "/beat"}]')
    log, control, ui = folder / f"{time.time_ns()}.log", free_port(socket.SOCK_DGRAM), free_port()
    with ExitStack() as stack:
        receiver = stack.enter_context(stamping_receiver())
        movement = stack.enter_context(stamping_receiver())
        words = [*words, "--osc", f"{profile}@{receiver.getsockname()[1]},bundle=0", "--control", control]
        words += ["--osc", movement.getsockname()[1], "--osc", f"poseosc@{movement.getsockname()[1]}"]
        words += ["--record", log] + ["--ui", ui] * page
        if trouble:
            stalled = stack.enter_context(socket.socket())
            stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
            stalled.bind(("127.0.0.1", 0))
            stalled.listen(0)
            words += ["--os2l", stalled.getsockname()[1], "--osc", free_port(socket.SOCK_DGRAM)]
        start = time.perf_counter()
        show = psutil.Popen(
            [*AS_A_USER, BIN / "dancebeat-live", *map(str, words)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        stack.callback(show.terminate)
        while not log.exists() or log.read_text().count("\n") < 2:
            assert show.poll() is None
            time.sleep(0.01)
        start_up = time.perf_counter() - start
        for name, value in (("hold", 1), ("bpm", BPM)):
            SimpleUDPClient("127.0.0.1", control).send_message(f"/dancebeat/{name}", value)
        sleeper = subprocess.Popen([*AS_A_USER, sys.executable, "-c", SLEEPER], stdout=subprocess.PIPE)
        family = [show, *show.children()]
        for process in family:
            process.cpu_percent()
        asyncio.run(browse(ui, SECONDS, trouble)) if page else time.sleep(SECONDS)
        load = sum(process.cpu_percent() for process in family)
        memory = sum(process.memory_info().rss for process in family) / 1e6
        late = [1000 * (stamp - OscBundle(datagram).timestamp) for stamp, datagram in received(receiver)]
    show.wait()
    lines = [json.loads(line) for line in log.read_text().splitlines()[1:]]
    frames = np.array([line["time"] for line in lines if "motion" in line])
    beats = np.array([line["time"] for line in lines if "beat" in line and line["time"] < frames[-1]])
    on_frame = 1000 * np.percentile(frames[frames.searchsorted(beats)] - beats, 99)
    print(f"{title}: first frame after {start_up:.2f} s, {load:.0f}% of a core, {memory:.0f} MB")
    print(
        f"  {len(late)} beats late by", np.percentile(late, [50, 99, 100]).round(3), "ms (median, p99, worst)"
    )
    print("  a bare sleeper:", np.percentile(np.loadtxt(sleeper.stdout), [50, 99, 100]).round(3), "ms")
    print(f"  firing on the frame: p99 {on_frame:.0f} ms", flush=True)


def live_figures(video: Path, pose: Path, folder: Path) -> None:
    _show("Replay, 720p30", ["--replay", video, "--pose-model", pose], folder)
    with closing(MjpegCamera([jpeg(frame.image) for frame in islice(video_frames(video), 360)])) as camera:
        words = ["--camera", camera.url, "--pose-model", pose]
        _accents(camera.url, pose, folder)
        _show("MJPEG camera, 720p30", words, folder)
        _show("With the page", words, folder, page=True)
        _show(
            "With a dead receiver, a stalled TCP peer and a slow browser",
            words,
            folder,
            page=True,
            trouble=True,
        )
