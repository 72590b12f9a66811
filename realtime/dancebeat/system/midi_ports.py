"""Find and open MIDI ports."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dancebeat.errors import DancebeatError, needs_extra, one_line

VIRTUAL_NAME = "dancebeat"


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
