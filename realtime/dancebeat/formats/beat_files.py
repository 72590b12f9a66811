"""Read beat times, and write them in each format."""

import io
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from dancebeat.core.timeline import Beat
from dancebeat.errors import DancebeatError, reading
from dancebeat.formats.beat_table import times_in_table
from dancebeat.formats.safe_writing import atomic
from dancebeat.formats.text import read_text

MAX_SECONDS = 200_000  # two days and more
MIN_GAP_S = 0.05
QUARTER = 480  # MIDI ticks
READABLE_SUFFIXES = (".beats", ".csv", ".tsv", ".json", ".txt")
_JSON = re.compile(r'\s*(\{|\[\s*[-\d{\]"])')  # a title such as [Intro] is not


def read_beats(path: Path, at_least: int = 0) -> np.ndarray:
    """Seconds, in order. Titles, comments and empty rows are passed over."""
    with reading(path, "a beat file"):
        text = read_text(path)
        times = _times_in_json(json.loads(text)) if _JSON.match(text) else times_in_table(text)
        beats = np.unique(times)
        if not (np.abs(beats) < MAX_SECONDS).all() or (len(beats) > 2 and np.median(np.diff(beats)) > 30):
            raise ValueError("its times must be in seconds")
        if len(close := np.flatnonzero(np.diff(beats) < MIN_GAP_S)):
            raise ValueError(f"the beats at {beats[close[0]]:g} and {beats[close[0] + 1]:g} s are too close")
        if len(beats) < at_least:
            raise ValueError(f"it needs at least {at_least} beats")
    return beats


def _times_in_json(document: Any) -> list[float]:
    beats = document["beats"] if isinstance(document, dict) else document
    return [float(beat["time"] if isinstance(beat, dict) else beat) for beat in beats]


def find_beat_file(folder: Path, name: str) -> Path | None:
    """The file of this name, in any form that can be read and in any letter case."""
    wanted = [(name + suffix).casefold() for suffix in READABLE_SUFFIXES]
    found = [path for path in sorted(folder.iterdir()) if path.name.casefold() in wanted]
    for other in found[1:]:
        if read_beats(other).round(4).tolist() != read_beats(found[0]).round(4).tolist():
            raise DancebeatError(f"{found[0]} and {other} hold different beats. Keep only the corrected one.")
    return found[0] if found else None


def _lines(template: str, header: str = "") -> Callable[[list[Beat]], bytes]:
    return lambda beats: (header + "".join(template.format(b, n) for n, b in enumerate(beats, 1))).encode()


def _json(beats: list[Beat]) -> bytes:
    rows = [
        {"time": round(b.time, 4), "bpm": round(b.bpm, 2), "confidence": round(b.confidence, 3)}
        for b in beats
    ]
    return json.dumps({"version": 1, "beats": rows}, indent=1).encode()


def _midi(beats: list[Beat]) -> bytes:
    """A wood block on each beat, with a tempo map that makes each one a whole quarter note."""
    import mido

    song = mido.MidiFile(ticks_per_beat=QUARTER)
    tempi: list[tuple[int, int]] = []  # from this tick, so many microseconds to a quarter note
    notes, elapsed, tick = [], 0.0, 0
    for beat in beats:
        gap = beat.time - elapsed
        if quarters := max(round(gap * beat.bpm / 60), len(tempi) > 0):  # a silence spans several
            tempi.append((tick, tempo := round(1e6 * gap / quarters)))
            elapsed, tick = elapsed + tempo * quarters / 1e6, tick + QUARTER * quarters
            notes.append(tick)
    tempi = tempi or [(0, round(60e6 / beats[0].bpm) if beats else 500_000)]
    # A beat too near the start to fill a quarter note sounds within the first one.
    early = [
        round(QUARTER * 1e6 * b.time / tempi[0][1]) for b in beats[: len(beats) - len(notes)] if b.time >= 0
    ]
    events = [(tick, mido.MetaMessage("set_tempo", tempo=tempo)) for tick, tempo in tempi]
    for tick in early + notes:
        events.append((tick, mido.Message("note_on", channel=9, note=76, velocity=100)))
        events.append((tick + QUARTER // 8, mido.Message("note_off", channel=9, note=76)))
    events.sort(key=lambda event: event[0])
    waits = np.diff([tick for tick, _ in events], prepend=0).tolist()
    song.tracks.append(mido.MidiTrack(event.copy(time=wait) for (_, event), wait in zip(events, waits)))
    song.save(file=(buffer := io.BytesIO()))
    return buffer.getvalue()


FORMATS = {
    "beats": (".beats", _lines("{0.time:.4f}\n")),
    "csv": (".csv", _lines("{0.time:.4f},{0.bpm:.2f},{0.confidence:.3f}\n", "time,bpm,confidence\n")),
    "json": (".json", _json),
    "audacity": (".txt", _lines("{0.time:.4f}\t{0.time:.4f}\t{1}\n")),
    "midi": (".mid", _midi),
}


def write_beats(path: Path, beats: list[Beat], format_name: str = "beats") -> None:
    with atomic(path) as temporary:
        temporary.write_bytes(FORMATS[format_name][1](beats))


def beats_from_times(times: np.ndarray) -> list[Beat]:
    return [Beat(time, n, 60 / gap, 1.0) for n, (time, gap) in enumerate(zip(times, np.gradient(times)))]
