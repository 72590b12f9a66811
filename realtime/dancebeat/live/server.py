"""Serve a page and its WebSocket from a thread, to the operator alone."""

import asyncio
import hmac
import ipaddress
import logging
import socket
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from pathlib import Path
from urllib.parse import unquote

from aiohttp import web

from dancebeat.errors import DancebeatError, one_line
from dancebeat.outputs.spec import resolve

STATIC = Path(__file__).parent / "static"
LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")
MAX_MESSAGE, MAX_BROWSERS, MIN_TOKEN = 2048, 16, 8
CLOSING_S = 5.0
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
        converse: Callable[[web.WebSocketResponse, bool], Awaitable[None]],  # True for a remote browser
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
        self.address = ipaddress.ip_address(where[0]), listener.getsockname()[1]
        host = socket.gethostname() if self.address[0].is_unspecified else address[0]
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.address[1]}/"
        # A browser's bad request is not the show's news.
        logging.getLogger("aiohttp").setLevel(logging.CRITICAL)
        self.closed: Future[None] = Future()
        self.thread = threading.Thread(target=asyncio.run, args=(self._serve(listener),), daemon=True)
        self.thread.start()

    def close(self) -> None:
        self.closed.set_result(None)
        self.thread.join(CLOSING_S)  # drawing a picture while Python exits aborts the process

    async def _serve(self, listener: socket.socket) -> None:
        app = web.Application()
        app.add_routes(
            [
                web.get("/socket", self._socket),
                web.get("/refusal", self._explain),
                web.get("/{name:([a-z]+\\.(js|css))?}", self._file),
            ]
        )
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        await asyncio.wrap_future(self.closed)

    async def _file(self, request: web.Request) -> web.Response:
        path = STATIC / (request.match_info["name"] or self.page)
        if not path.is_file():
            raise web.HTTPNotFound
        kind = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}[path.suffix]
        return web.Response(body=path.read_bytes(), content_type=kind, charset="utf-8", headers=HEADERS)

    def _refusal(self, request: web.Request) -> str:
        """Why this browser may not come in; empty if it may."""
        # Another site can point its own name at 127.0.0.1, and would then pass as the same origin.
        known_name = self.token or request.url.host in LOCAL_NAMES or self.url == f"http://{request.host}/"
        if (
            not known_name
            or request.headers.get("Origin", f"http://{request.host}") != f"http://{request.host}"
        ):
            return "Open the address that dancebeat printed."
        if self.token and not request.query.get("token"):
            return "This page needs its token. Add # and the token to the address."
        if self.token and not _same_token(request.query["token"], self.token):
            return "The token after # in the address is wrong."
        return f"Too many browsers are connected, {MAX_BROWSERS}. Close one." * (
            self.browsers >= MAX_BROWSERS
        )

    async def _explain(self, request: web.Request) -> web.Response:
        """A browser hides from a page why its socket was refused."""
        return web.Response(text=self._refusal(request), headers=HEADERS)

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        if self._refusal(request):
            raise web.HTTPForbidden
        connection = web.WebSocketResponse(max_msg_size=MAX_MESSAGE, compress=False, heartbeat=4)
        await connection.prepare(request)
        self.browsers += 1
        try:
            await self.converse(
                connection, not (request.url.host in LOCAL_NAMES and request.remote in LOCAL_NAMES)
            )
        finally:
            self.browsers -= 1
        return connection


def _same_token(given: str, token: str) -> bool:
    """It may have been typed as it is, or printed with %-escapes, and a browser adds some of its own."""
    pairs = (given, token), (unquote(given), token), (unquote(given), unquote(token))
    return any(hmac.compare_digest(*(text.encode(errors="replace") for text in pair)) for pair in pairs)
