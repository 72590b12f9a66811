"""The status line and the keyboard."""

import logging
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress

from dancebeat.core.actions import typed_values
from dancebeat.errors import DancebeatError
from dancebeat.live.show import Show

KEYS: dict[str, tuple[str, tuple[float, ...]]] = {
    " ": ("tap", ()),
    "1": ("one", ()),
    "/": ("half", ()),
    "*": ("double", ()),
    "h": ("hold", ()),
    "m": ("mute", ()),
    "l": ("lead", ()),
    "r": ("reset", ()),
    "left": ("nudge", (-10,)),
    "right": ("nudge", (10,)),
}
HELP = "space tap, 1 one, arrows nudge, / half, * double, h hold, m mute, l lead, r reset, : type, q quit"
log = logging.getLogger(__name__)


class Terminal:
    """Reports each change of an output's state; on a real terminal, also draws and listens."""

    def __init__(self, show: Show, beats_per_bar: int) -> None:
        self.show, self.beats_per_bar = show, beats_per_bar
        self.typed: str | None = None
        self.draws = sys.stdout.isatty() and sys.stderr.isatty()
        self.stack, self.keyboard = ExitStack(), None
        if self.draws and sys.stdin.isatty():
            from prompt_toolkit.input import create_input

            self.keyboard = create_input()
            self.stack.enter_context(self.keyboard.raw_mode())
            log.info(HELP)
        self.closing = threading.Event()
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    def _run(self) -> None:
        told: dict[str, str] = {}
        drawn = None
        while not self.closing.wait(0.01 if self.keyboard else 0.1):
            statuses = {name: text for _, name, text in self.show.clock.statuses}
            statuses |= {} if self.draws else {"state": self.show.state}
            for name, status in statuses.items():
                if told.get(name) != status:
                    log.info(f"{name}: {status}")
                    told[name] = status
            for key in self._keys():
                self._press(key)
            # Also once a second, because any message writes over it.
            if self.draws and drawn != (drawn := (line := self._line(), int(self.show.now()))):
                with suppress(OSError):
                    print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def _keys(self) -> Iterator[str]:
        for press in self.keyboard.read_keys() if self.keyboard else []:
            yield getattr(press.key, "value", press.key)

    def _press(self, key: str) -> None:
        if key == "c-c" or (key == "q" and self.typed is None):
            self.show.running = False
        elif self.typed is None:
            self.typed = "" if key == ":" else None
            if key.lower() in KEYS:
                self.show.act(*KEYS[key.lower()])
        elif key in ("c-m", "c-j"):
            name, _, values = self.typed.strip().lower().partition(" ")
            self.typed = None
            try:
                self.show.act(name, typed_values(name, values))
            except DancebeatError as error:
                log.warning(error)
        elif key == "c-h":
            self.typed = self.typed[:-1] if self.typed else None
        elif len(key) == 1:
            self.typed += key

    def _line(self) -> str:
        timeline, now = self.show.timeline, self.show.now()
        playing = timeline.plays_at(now) and timeline.beat_at(now) >= timeline.first_beat
        count = int((timeline.beat_at(now) - timeline.downbeat) % self.beats_per_bar)
        lamps = " ".join("#" if playing and beat == count else "." for beat in range(self.beats_per_bar))
        bpm = f"{timeline.bpm:5.1f}" if timeline.locked else "  ---"
        state = f"count {timeline.counted}" if timeline.counted else self.show.state
        line = f"{bpm} BPM  {lamps}  {state:9}"
        line += f" confidence {timeline.confidence:4.0%}  {self.show.fps:3.0f} fps"
        width = shutil.get_terminal_size().columns - 1
        return (line if self.typed is None else f":{self.typed}_").ljust(width)[:width]

    def close(self) -> None:
        self.closing.set()
        self.thread.join(1)
        with suppress(OSError):  # the terminal may have been closed
            self.stack.close()
            if self.draws:
                print(file=sys.stderr)
