"""Send datagrams, and find out what can be known of whether they arrive."""

import math
import socket
from contextlib import suppress

CHECK_S = 2.0
REFUSAL_S = 1.5  # a host reports a closed port about once a second


class UdpSender:
    """Its socket is connected, because only then does the system pass on that a port is closed."""

    def __init__(self, family: int, address: tuple[str, int]) -> None:
        self.family, self.address = family, address
        self.socket: socket.socket | None = None
        self.refused = self.has_sent = False
        self.doubt_ends = math.inf

    def send(self, datagram: bytes) -> None:
        try:
            link = self.socket = self.socket or self._connect()
            try:
                link.send(datagram)
            except ConnectionError:  # it speaks of an earlier datagram, and this one has not left
                self._note_refusal()
                link.send(datagram)
            self.has_sent = True
        except OSError:
            self.socket = None  # the network may come back with another address of ours
            raise

    def _connect(self) -> socket.socket:
        link = socket.socket(self.family, socket.SOCK_DGRAM)
        link.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        link.setblocking(False)
        link.connect(self.address)
        return link

    def _note_refusal(self) -> None:
        self.refused, self.has_sent, self.doubt_ends = True, False, math.inf

    def is_refused(self, now: float) -> bool:
        try:
            with suppress(BlockingIOError):
                if link := self.socket:
                    link.recv(65536)
        except OSError:
            self._note_refusal()
        if self.has_sent:
            self.doubt_ends = min(self.doubt_ends, now + REFUSAL_S)
        self.refused &= now < self.doubt_ends
        return self.refused


class ReplyCheck:
    """Asks a receiver that can answer whether it is there."""

    def __init__(self, family: int, address: tuple[str, int], reply_port: int) -> None:
        self.asked = self.heard = -math.inf
        self.first_asked = math.inf
        with socket.socket(family, socket.SOCK_DGRAM) as route:
            route.connect(address)  # sends nothing; finds the one interface that faces the receiver
            interface = route.getsockname()[0]
        self.replies = socket.socket(family, socket.SOCK_DGRAM)
        self.replies.bind((interface, reply_port))
        self.replies.setblocking(False)

    def answers(self, now: float) -> bool | None:
        """None while it is too early to tell."""
        with suppress(OSError):
            self.replies.recv(4096)
            self.heard = now
        self.first_asked = min(self.first_asked, now)
        return now - self.heard < 2.5 * CHECK_S or (None if now - self.first_asked < 1 else False)
