"""Serve a page and its WebSocket from a thread, to the operator alone."""

import asyncio
import hmac
import ipaddress
import logging
import socket
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web

from dancebeat.errors import DancebeatError, one_line
from dancebeat.outputs.spec import resolve

STATIC = Path(__file__).parent / "static"
MAX_MESSAGE, MAX_BROWSERS, MIN_TOKEN = 2048, 16, 8
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class PageServer:
    """The files hold nothing private. Pictures and controls pass only through the guarded socket."""

    def __init__(
        self,
        page: str,
        converse: Callable[[web.WebSocketResponse], Awaitable[None]],
        address: tuple[str, int],
        token: str | None = None,
    ) -> None:
        self.page, self.converse, self.token = page, converse, token
        self.browsers = 0
        family, where = resolve(*address)
        if not ipaddress.ip_address(where[0]).is_loopback and len(token or "") < MIN_TOKEN:
            raise DancebeatError(
                f"A page open to the network needs --ui-token, of {MIN_TOKEN} characters or more."
            )
        try:
            listener = socket.create_server(where, family=family)
        except OSError as error:
            raise DancebeatError(
                f"Cannot serve the page on port {where[1]}: {one_line(error)}. Choose another."
            ) from error
        host = socket.gethostname() if ipaddress.ip_address(where[0]).is_unspecified else address[0]
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        logging.getLogger("aiohttp").setLevel(
            logging.CRITICAL
        )  # a browser's bad request is not the show's news
        threading.Thread(target=asyncio.run, args=(self._serve(listener),), daemon=True).start()

    async def _serve(self, listener: socket.socket) -> None:
        app = web.Application()
        app.add_routes(
            [web.get("/socket", self._socket), web.get("/{name:([a-z]+\\.(js|css))?}", self._file)]
        )
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        await asyncio.Event().wait()

    async def _file(self, request: web.Request) -> web.Response:
        path = STATIC / (request.match_info["name"] or self.page)
        if not path.is_file():
            raise web.HTTPNotFound
        kind = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}[path.suffix]
        return web.Response(body=path.read_bytes(), content_type=kind, charset="utf-8", headers=HEADERS)

    def _is_operator(self, request: web.Request) -> bool:
        if request.headers.get("Origin", f"http://{request.host}") != f"http://{request.host}":
            return False
        if self.token:
            return hmac.compare_digest(
                request.query.get("token", "").encode(errors="replace"), self.token.encode()
            )
        # Another site can point its own name at 127.0.0.1, and would then pass as the same origin.
        return request.url.host in ("localhost", "127.0.0.1", "::1") or self.url == f"http://{request.host}/"

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        if not self._is_operator(request) or self.browsers >= MAX_BROWSERS:
            raise web.HTTPForbidden
        connection = web.WebSocketResponse(max_msg_size=MAX_MESSAGE, compress=False, heartbeat=10)
        await connection.prepare(request)
        self.browsers += 1
        try:
            await self.converse(connection)
        finally:
            self.browsers -= 1
        return connection
