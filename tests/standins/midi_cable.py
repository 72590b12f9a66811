"""A mido back end whose ports are UDP on loopback, for machines with no MIDI system.

While a file named `unplugged` exists, there is no device. An input that was open then stays deaf.
"""

import os
import socket
import threading
from contextlib import suppress
from pathlib import Path

import mido

UNPLUGGED = Path("unplugged")


def get_devices(**_):
    return [] if UNPLUGGED.exists() else [{"name": "Test Cable", "is_input": True, "is_output": True}]


class Output(mido.ports.BaseOutput):
    def _open(self, **_):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)

    def _send(self, message):
        self.socket.sendto(message.bin(), ("127.0.0.1", int(os.environ["MIDI_OUT"])))


class Input(mido.ports.BaseInput):
    def _open(self, callback, **_):
        cable = socket.socket(type=socket.SOCK_DGRAM)
        cable.bind(("127.0.0.1", int(os.environ["MIDI_IN"])))
        cable.settimeout(0.02)

        def listen():
            with cable:
                while not UNPLUGGED.exists():
                    with suppress(TimeoutError):
                        callback(mido.Message.from_bytes(cable.recv(16)))

        threading.Thread(target=listen, daemon=True).start()
