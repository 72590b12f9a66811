"""Measure a camera's delay by filming a flashing page, and remember it."""

import json
import logging
import re
import time
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from platformdirs import user_config_path

from dancebeat.errors import DancebeatError, reading
from dancebeat.formats.safe_writing import write_text
from dancebeat.formats.text import read_text
from dancebeat.sources.camera import Camera
from dancebeat.sources.capture import CameraSettings

if TYPE_CHECKING:
    from aiohttp import web

TYPICAL_MS = 100.0
FLASHES, WAIT_FOR_PAGE_S = 12, 120
SCREEN_S = 0.016  # from the browser's drawing to light leaving the screen: about one refresh
log = logging.getLogger(__name__)


def _store() -> Path:
    return user_config_path("dancebeat") / "latency.json"


def _remembered() -> dict[str, float]:
    with reading(_store(), "remembered latencies"):
        return (
            {k: float(ms) for k, ms in json.loads(read_text(_store())).items()} if _store().exists() else {}
        )


def camera_latency_ms(settings: CameraSettings) -> float:
    """The measured value, or a typical webcam's."""
    remembered, keys = _remembered(), (_device_name(settings), _key_before_0_3(settings), settings.label)
    return next((remembered[key] for key in keys if key in remembered), TYPICAL_MS)


def remember_latency(settings: CameraSettings, milliseconds: int) -> None:
    key = _device_name(settings) or settings.label
    others = {old: ms for old, ms in _remembered().items() if old != _key_before_0_3(settings)}
    write_text(_store(), json.dumps(others | {key: milliseconds}, indent=1))


def _device_name(settings: CameraSettings) -> str | None:
    """The same for a camera's index, its name and a part of that."""
    return settings.device.name if settings.device else None


def _key_before_0_3(settings: CameraSettings) -> str:
    """As it was typed. An address holds its whole path, and so perhaps a secret."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", settings.camera)


def measure_latency_ms(settings: CameraSettings, port: int) -> float:
    import asyncio

    from dancebeat.live.server import PageServer

    edges: list[float] = []  # when the page turned on, off, on...
    seen: list[tuple[float, float]] = []  # when each frame came, and its brightness
    result: Future[int] = Future()

    async def flash(connection: web.WebSocketResponse, remote: bool) -> None:
        edges.clear()
        for index, pause in enumerate(np.random.default_rng().uniform(0.6, 0.9, FLASHES)):
            await asyncio.sleep(pause)
            await connection.send_str("off" if index % 2 else "on")
            await connection.receive()
            edges.append(time.perf_counter() + SCREEN_S)
        await asyncio.sleep(1)
        try:
            delay = round(1000 * delay_of(np.array(edges), *np.array(seen).reshape(-1, 2).T))
            await connection.send_str(f"Done: {delay} ms.")
            result.set_result(delay)
        except DancebeatError as error:
            await connection.send_str(f"Failed. {error}")
            result.set_exception(error)

    with (
        closing(Camera(settings)) as camera,
        closing(PageServer("flash.html", flash, ("127.0.0.1", port))) as server,
    ):
        camera.wait_for_picture()
        log.info(f"Open {server.url} and point the camera at it.")
        deadline = time.perf_counter() + WAIT_FOR_PAGE_S
        while not result.done() and time.perf_counter() < deadline:
            if frame := camera.next_frame(0.1):
                seen.append((frame.time, frame.image[::8, ::8].mean()))
    if not result.done():
        raise DancebeatError("The page was not started in time. Run this again, open it and press Start.")
    remember_latency(settings, milliseconds := result.result())
    return milliseconds


def delay_of(edges: np.ndarray, times: np.ndarray, brightness: np.ndarray) -> float:
    """The median time from an edge to the picture's steepest change in its direction."""
    change, middle = np.diff(brightness), (times[1:] + times[:-1]) / 2
    delays = []
    for index, edge in enumerate(edges):
        after = (times[1:] > edge - 0.03) & (times[1:] < edge + 1)
        steps = change[after] * (-1) ** index
        if after.any() and steps.max() > 8:
            delays.append(middle[after][steps.argmax()] - edge)
    if len(delays) < 0.7 * len(edges) or np.subtract(*np.percentile(delays, [75, 25])) > 0.08:
        raise DancebeatError(
            "The camera did not see the flashes clearly. Fill its view with the page and try again."
        )
    return max(float(np.median(delays)), 0)
