"""Find and open MIDI ports."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from dancebeat.errors import DancebeatError, needs_extra, one_line

VIRTUAL_NAME = "dancebeat"
CHECK_S = 1.0
log = logging.getLogger(__name__)


@contextmanager
def midi_system() -> Iterator[Any]:
    import mido

    with needs_extra("midi"):
        try:
            yield mido
        except (OSError, RuntimeError, SystemError) as error:
            raise DancebeatError(f"MIDI is not available: {one_line(error).rstrip('.')}.") from error


def open_port(wanted: str, direction: str, **options: Any) -> Any:
    """The "input" or "output" whose name contains `wanted`; with no name, a virtual port."""
    with midi_system() as mido:
        names, opener = getattr(mido, f"get_{direction}_names")(), getattr(mido, f"open_{direction}")
        if not wanted and sys.platform != "win32":
            return opener(VIRTUAL_NAME, virtual=True, **options)
        matches = [n for n in names if n == wanted] or [
            n for n in names if wanted and wanted.lower() in n.lower()
        ]
        if len(matches) != 1:
            raise DancebeatError(
                f"Name one MIDI {direction}; {wanted!r} does not. There are: {', '.join(names) or 'none'}."
            )
        return opener(matches[0], **options)


class ReopeningInput:
    """A port says nothing when its device goes, so the list is watched."""

    def __init__(self, wanted: str, receive: Callable[[Any], None]) -> None:
        self.wanted, self.receive, self.closing = wanted, receive, threading.Event()
        self.port = open_port(wanted, "input", callback=receive)
        self.thread = threading.Thread(target=self._keep_open, daemon=True)
        self.thread.start()

    def _keep_open(self) -> None:
        while not self.closing.wait(CHECK_S if self.wanted else None):  # a virtual port has no cable
            with suppress(DancebeatError), midi_system() as mido:
                if self.port.closed:
                    self.port = open_port(self.wanted, "input", callback=self.receive)
                    log.warning(f"{self.port.name} is back.")
                elif self.port.name not in mido.get_input_names():
                    log.warning(f"{self.port.name} is unplugged; waiting for it.")
                    self.port.close()
        self.port.close()

    def close(self) -> None:
        self.closing.set()
        self.thread.join(CHECK_S)
