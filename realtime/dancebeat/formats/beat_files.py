"""Read beat times, and write them in each format."""

import io
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from dancebeat.core.timeline import Beat
from dancebeat.errors import DancebeatError, reading
from dancebeat.formats.beat_table import times_in_table
from dancebeat.formats.safe_writing import atomic
from dancebeat.formats.text import read_text

MAX_SECONDS = 200_000  # two days and more
MIN_GAP_S = 0.05
READABLE_SUFFIXES = (".beats", ".csv", ".tsv", ".json", ".txt")


def read_beats(path: Path, at_least: int = 0) -> np.ndarray:
    """Seconds, in order. Titles, comments and empty rows are passed over."""
    with reading(path, "a beat file"):
        text = read_text(path)
        if text.lstrip().startswith("{"):
            times = [float(beat["time"]) for beat in json.loads(text)["beats"]]
        else:
            times = times_in_table(text)
        beats = np.unique(times)
        if not (np.abs(beats) < MAX_SECONDS).all() or (len(beats) > 2 and np.median(np.diff(beats)) > 30):
            raise ValueError("its times must be in seconds")
        if len(close := np.flatnonzero(np.diff(beats) < MIN_GAP_S)):
            raise ValueError(f"the beats at {beats[close[0]]:g} and {beats[close[0] + 1]:g} s are too close")
        if len(beats) < at_least:
            raise ValueError(f"it needs at least {at_least} beats")
    return beats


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

    song, track = mido.MidiFile(ticks_per_beat=480), mido.MidiTrack()
    song.tracks.append(track)
    elapsed = 0.0
    for beat in beats:
        gap = beat.time - elapsed
        if gap > 1e-3:
            quarters = max(1, round(gap * beat.bpm / 60))  # a silence spans several
            tempo = round(1e6 * gap / quarters)
            track.append(mido.MetaMessage("set_tempo", tempo=tempo))
            track.append(mido.Message("note_off", channel=9, note=76, time=60))
            track.append(mido.Message("note_on", channel=9, note=76, velocity=100, time=480 * quarters - 60))
            elapsed += tempo * quarters / 1e6
        elif gap >= 0:
            track.append(mido.Message("note_on", channel=9, note=76, velocity=100))
    track.append(mido.Message("note_off", channel=9, note=76, time=60))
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
