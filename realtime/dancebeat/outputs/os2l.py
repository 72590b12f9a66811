"""OS2L: beats as JSON over TCP, to a lighting program that may come and go."""

import json
import math
import socket

from dancebeat.core.timeline import Beat, Timeline
from dancebeat.errors import one_line
from dancebeat.outputs.output import Output
from dancebeat.outputs.spec import OutputSpec, parse_address, resolve

PORT, RETRY_S = 9996, 1.0


class Os2lOutput(Output):
    status = "connecting"

    def __init__(self, spec: OutputSpec) -> None:
        super().__init__(spec)
        _, self.address = resolve(*parse_address(spec.target, PORT))
        self.name = f"os2l {self.address[0]}:{self.address[1]}"
        self.connection: socket.socket | None = None
        self.tried = -math.inf
        self.expected, self.announced = 0, 0.0

    def update(self, timeline: Timeline, now: float) -> Timeline:
        try:
            if self.connection:
                if not self.connection.recv(4096):  # anything it says is feedback for buttons
                    raise ConnectionError("it closed the connection")
            elif now - self.tried > RETRY_S:
                self.tried = now
                self.connection = socket.create_connection(self.address, timeout=RETRY_S)
                self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                # A peer that stalls is dropped before it has many old beats to catch up on.
                self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2048)
                self.connection.setblocking(False)
                self.status, self.announced = "connected", 0.0
        except BlockingIOError:
            pass
        except OSError as error:
            self._drop(error)
        return timeline

    def send(self, beat: Beat, timeline: Timeline) -> None:
        if not self.connection:
            return
        position = (beat.number - timeline.downbeat) % (self.spec.beats_per_bar << 20)
        change = position != self.expected or abs(beat.bpm - self.announced) > 1
        self.expected, self.announced = position + 1, beat.bpm if change else self.announced
        event = {"evt": "beat", "change": change, "pos": position, "bpm": round(beat.bpm, 2)}
        try:
            self.connection.sendall(json.dumps(event | {"strength": round(beat.confidence, 2)}).encode())
        except OSError as error:
            self._drop(error)

    def test(self, now: float) -> None:
        self.send(Beat(now, 0, 120, 1), Timeline())

    def _drop(self, error: OSError) -> None:
        self.close()
        self.connection, self.status = None, f"not connected ({one_line(error)}); trying again"

    def close(self) -> None:
        if self.connection:
            self.connection.close()
