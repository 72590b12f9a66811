"""A recorded dance and its beats: tracked, or from a file that somebody has corrected."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dancebeat.api import observe, track_events
from dancebeat.core.frames import Observation
from dancebeat.core.timeline import Beat
from dancebeat.errors import DancebeatError
from dancebeat.formats.beat_files import beats_from_times, read_beats
from dancebeat.options import Options
from dancebeat.sources.video import check_whole, duration_of, has_picture, start_of

MIN_BEATS = 4


class NobodyDances(DancebeatError):
    pass


@dataclass(frozen=True)
class Dance:
    path: Path
    start: float  # of the picture
    beats: list[Beat]
    observations: list[Observation]
    phase_certainty: float = 1.0

    @property
    def times(self) -> np.ndarray:
        return np.array([beat.time for beat in self.beats])


def watch(path: Path, options: Options) -> list[Observation]:
    return [event for event in observe(path, options, progress=True) if isinstance(event, Observation)]


def beats_within(media: Path, beat_file: Path, offset_s: float = 0) -> np.ndarray:
    """The beats of a file that was made for this video or song."""
    beats, start = (
        read_beats(beat_file, at_least=2) + offset_s,
        start_of(media, "video" if has_picture(media) else "audio"),
    )
    end = start + (duration_of(media) or np.inf)
    if np.count_nonzero((beats >= start) & (beats <= end)) < 2:
        raise DancebeatError(
            f"The beats of {beat_file}, from {beats[0]:.1f} to {beats[-1]:.1f} s, lie outside {media}, "
            f"which runs from {start:.1f} to its end at {end:.1f} s. Give the beats of that file."
        )
    return beats


def find_dance(path: Path, options: Options, beat_file: Path | None, look: bool = False) -> Dance:
    """`look` asks for observations even where a beat file makes tracking needless."""
    if beat_file:
        times = beats_within(path, beat_file, options.offset_s)
        return Dance(path, start_of(path), beats_from_times(times), watch(path, options) if look else [])
    observations = watch(path, options)
    tracked = track_events(observations, options)
    return Dance(path, start_of(path), tracked.beats, observations, tracked.phase_certainty)


def read_dance(path: Path, options: Options, beat_file: Path | None, look: bool = False) -> Dance:
    """As `find_dance`, from a whole file and with enough beats to edit by."""
    check_whole(path)
    dance = find_dance(path, options, beat_file, look)
    if not beat_file and len(dance.beats) < MIN_BEATS:
        advice = "try --min-confidence 0" if options.min_confidence else "a longer video"
        raise NobodyDances(f"Nobody dances to a clear beat in {path}. Give --beats FILE, or {advice}.")
    return dance
