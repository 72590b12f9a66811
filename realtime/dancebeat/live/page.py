"""What the control page is told. The browser asks for each picture, so a slow one only gets fewer."""

import json
from collections.abc import Callable

import cv2
import numpy as np
from aiohttp import web

from dancebeat.drawing.overlay import draw_observation
from dancebeat.errors import DancebeatError
from dancebeat.live.show import Show

PICTURE_SIDE = 640


class ControlPage:
    def __init__(self, show: Show, beats_per_bar: int, config_text: Callable[[], str]) -> None:
        self.show, self.beats_per_bar, self.config_text = show, beats_per_bar, config_text
        self.blank_size = np.array([640.0, 480.0])  # grows to hold keypoints that come with no picture

    async def converse(self, connection: web.WebSocketResponse) -> None:
        async for message in connection:
            try:
                name, *values = json.loads(message.data)
                if name == "look":
                    await connection.send_json(self._state())
                    await connection.send_bytes(self._picture())
                elif name == "save":
                    await connection.send_json({"config": self.config_text()})
                else:
                    self.show.act(str(name), values)
            except DancebeatError as error:
                await connection.send_json({"error": str(error)})
            except (ValueError, TypeError):
                await connection.send_json({"error": 'Send a JSON list, such as ["bpm", 120].'})

    def _state(self) -> dict[str, object]:
        show, now = self.show, self.show.now()
        timeline, options = show.timeline, show.tracker.options
        return {
            "state": show.state,
            "playing": timeline.plays_at(now),
            "locked": timeline.locked,
            "bpm": timeline.bpm,
            "beat": timeline.beat_at(now) - timeline.downbeat,
            "beatsPerBar": self.beats_per_bar,
            "confidence": timeline.confidence,
            "threshold": options.min_confidence,
            "mute": timeline.muted,
            "hold": show.tracker.steering.hold,
            "offset": options.offset,
            "latency": options.latency,
            "range": options.bpm,
            "region": show.observer.region if show.observer else options.region,
            "vision": show.observer.name if show.observer else "replay",
            "fps": show.fps,
            "outputs": show.clock.statuses,
        }

    def _picture(self) -> bytes:
        frame, seen = self.show.frame, self.show.seen
        if not frame and seen.keypoints is not None:
            self.blank_size = np.maximum(
                self.blank_size, np.nan_to_num(seen.keypoints[:, :2]).max(axis=0).clip(0, 8192)
            )
        size = np.array(frame.image.shape[1::-1]) if frame else self.blank_size
        scale = PICTURE_SIDE / size.max()
        width, height = np.ceil(size * scale).astype(int)
        image = cv2.resize(frame.image, (width, height)) if frame else np.zeros((height, width, 3), np.uint8)
        draw_observation(image, seen, scale)
        return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 72])[1].tobytes()
