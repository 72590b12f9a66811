"""The control page's side of the socket. The browser asks for each picture, so a slow one only gets fewer."""

import asyncio
import json
from collections.abc import Callable

from aiohttp import web

from dancebeat.errors import DancebeatError
from dancebeat.live.page_state import picture_of, state_of
from dancebeat.live.phone import phone_codes
from dancebeat.live.server import PageServer
from dancebeat.live.set_up import SetUp
from dancebeat.outputs.profile import shipped_profiles
from dancebeat.outputs.registry import OPTIONS

LONGEST_PRESS_S = 2.0


class ControlPage:
    def __init__(
        self, set_up: SetUp, config_text: Callable[[], str], address: tuple[str, int], token: str | None
    ) -> None:
        self.show, self.set_up, self.config_text = set_up.show, set_up, config_text
        self.server = PageServer("control.html", self.converse, address, token)
        self.phones: list[dict[str, str]] = []

    async def converse(self, connection: web.WebSocketResponse, remote: bool) -> None:
        async for message in connection:
            try:
                if (request := json.loads(message.data)) == ["look"]:
                    await connection.send_json(state_of(self.show, self.set_up))
                    await connection.send_bytes(picture_of(self.show))
                elif not self._act(request) and (
                    answer := await asyncio.to_thread(self._answer, request, remote)
                ):
                    await connection.send_json(answer)
            except DancebeatError as error:
                await connection.send_json({"error": str(error)})
            except ValueError, TypeError:
                await connection.send_json({"error": 'Send a JSON list, such as ["bpm", 120].'})

    def _act(self, request: object) -> bool:
        match request:
            case ["earlier", int() | float() as seconds, str(name)] if 0 <= seconds <= LONGEST_PRESS_S:
                self.show.act(name, ago_s=seconds)
            case [str(name), *values] if name not in (
                "save",
                "choices",
                "camera",
                "pose",
                "output",
                "test",
                "phone",
            ):
                self.show.act(name, values)
            case _:
                return False
        return True

    def _answer(self, request: object, remote: bool) -> dict[str, object] | None:
        """These may be slow, so they run aside."""
        match request:
            case ["save"]:
                return {"config": self.config_text()}
            case ["choices"]:
                hints = {name: kind.metavar for name, kind in OPTIONS.items()}
                choices = {
                    "cameras": self.set_up.cameras(),
                    "kinds": hints,
                    "profiles": list(shipped_profiles()),
                }
                return {"choices": choices | {"remote": remote}}
            case ["camera", str(camera)]:
                self.set_up.choose_camera(camera.strip(), remote)
            case ["pose"]:
                self.set_up.get_pose()
            case ["output", str(old), str(kind), str(text)]:
                self.set_up.set_output(old, kind, text, remote)
                return {"accepted": True}
            case ["test", str(label)]:
                self.set_up.test_output(label)
            case ["phone"]:
                self.phones = self.phones or phone_codes(self.server)
                return {"phones": self.phones}
            case _:
                raise ValueError
        return None
