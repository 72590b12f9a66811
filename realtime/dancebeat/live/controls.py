"""Operator input over OSC and MIDI."""

import logging
import socket
import threading
from collections.abc import Callable, Sequence
from typing import Any

from pythonosc.osc_packet import OscPacket

from dancebeat.core.actions import ACTIONS, checked_values
from dancebeat.errors import DancebeatError, one_line
from dancebeat.outputs.spec import parse_address, resolve
from dancebeat.system.midi_ports import ReopeningInput

Act = Callable[[str, Sequence[object]], None]
MAX_DATAGRAM = 2048
log = logging.getLogger(__name__)


def osc_actions(datagram: bytes) -> list[tuple[str, tuple[float, ...]]]:
    """/dancebeat/NAME with the action's values. Buttons send 1 and then 0; only the press counts."""
    try:
        messages = [timed.message for timed in OscPacket(datagram).messages]
    except Exception as error:  # python-osc lets several kinds through
        raise DancebeatError("It is not OSC.") from error
    actions = []
    for message in messages:
        name, values = message.address.lower().removeprefix("/dancebeat/"), message.params
        if ACTIONS.get(name) == [] and len(values) == 1:
            if not values[0]:
                continue
            values = []
        actions.append((name, checked_values(name, values)))
    return actions


class OscControl:
    def __init__(self, address: str, act: Act) -> None:
        family, where = resolve(*parse_address(address, None))
        self.socket = socket.socket(family, socket.SOCK_DGRAM)
        try:
            self.socket.bind(where)
        except OSError as error:
            raise DancebeatError(
                f"Cannot listen for OSC on {address}: {one_line(error)}. Choose another."
            ) from error
        threading.Thread(target=self._listen, args=(act,), daemon=True).start()

    def _listen(self, act: Act) -> None:
        complaints = 0
        while self.socket.fileno() >= 0:
            try:
                for name, values in osc_actions(self.socket.recv(MAX_DATAGRAM)):
                    act(name, values)
            except (DancebeatError, OSError) as error:
                complaints += 1
                # On macOS and Windows, closing the socket also raises here.
                if complaints <= 5 and self.socket.fileno() >= 0:
                    log.warning(f"Ignored an OSC control message. {one_line(error)}")

    def close(self) -> None:
        self.socket.close()


class MidiControl:
    """A press is a note-on, or a controller that rises past 63. A knob covers its action's whole range."""

    def __init__(self, port: str, mapping: dict[str, tuple[str, tuple[float, ...] | None]], act: Act) -> None:
        self.mapping, self.act = mapping, act
        self.down: dict[str, bool] = {}
        self.close = ReopeningInput(port, self._receive).close

    def _receive(self, message: Any) -> None:
        if message.type == "note_on":
            control, level, pressed = f"note{message.note}", message.velocity, message.velocity > 0
        elif message.type == "control_change":
            control, level = f"cc{message.control}", message.value
            pressed = level > 63 and not self.down.get(control)
            self.down[control] = level > 63
        else:
            return
        name, values = self.mapping.get(control, ("", ())) if self.mapping else ("tap", ())
        if values is None:
            ((low, high),) = ACTIONS[name]
            self.act(name, [low + (high - low) * level / 127])
        elif name and pressed:
            self.act(name, values)
