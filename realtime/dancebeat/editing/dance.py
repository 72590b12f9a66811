"""A recorded dance and its beats: tracked, or from a file that somebody has corrected."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from dancebeat.api import observe, track_events
from dancebeat.core.frames import Observation
from dancebeat.core.motion_layout import MOTION_SIZE, SIGNED
from dancebeat.core.timeline import Beat
from dancebeat.editing.phases import Phases
from dancebeat.editing.sound import sound_end
from dancebeat.errors import DancebeatError
from dancebeat.formats.beat_files import beats_from_times, read_beats
from dancebeat.options import Options, Unchosen
from dancebeat.sources.footage import Footage, open_footage
from dancebeat.sources.video import check_whole, start_of

MIN_BEATS = 4
MOVING_SHARE = 0.5  # of the frames
log = logging.getLogger(__name__)


class NobodyDances(DancebeatError):
    pass


class Take:
    """A whole piece of footage, which is watched once, when that is first needed."""

    def __init__(self, path: Path, options: Options) -> None:
        check_whole(path)
        self.footage, self.options = open_footage(path, options.fps), options

    @cached_property
    def observations(self) -> list[Observation]:
        events = observe(self.footage.path, self.options, progress=True)
        return [event for event in events if isinstance(event, Observation)]

    @property
    def moves(self) -> bool:
        """Movement goes on in its direction from one frame to the next, and noise does not."""
        flow = np.reshape([o.motion for o in self.observations if o.motion is not None], (-1, MOTION_SIZE))
        onward = (flow[1:, SIGNED] * flow[:-1, SIGNED]).sum(axis=1) > 0
        return bool(onward.sum() > MOVING_SHARE * len(onward))


@dataclass(frozen=True)
class Dance:
    footage: Footage
    beats: list[Beat]

    @property
    def times(self) -> np.ndarray:
        """From the start of the picture."""
        return np.array([beat.time for beat in self.beats]) - self.footage.start


def beats_within(media: Footage | Path, beat_file: Path, offset_s: float = 0) -> np.ndarray:
    """The beats of a file that was made for this footage or song."""
    beats = read_beats(beat_file, at_least=2) + offset_s
    if isinstance(media, Footage):
        path, start, end = media.path, media.start, media.start + (media.duration or np.inf)
    else:
        path, start = media, start_of(media, "audio")
        end = sound_end(media, beats[-1] if beats[-1] > start else np.inf)
    if np.count_nonzero((beats >= start) & (beats <= end)) < 2:
        raise DancebeatError(
            f"The beats of {beat_file}, from {beats[0]:.1f} to {beats[-1]:.1f} s, lie outside {path}, "
            f"which runs from {start:.1f} to its end at {end:.1f} s. Give the beats of that file."
        )
    return beats


def read_phases(take: Take, beat_file: Path | None) -> Phases:
    if beat_file:
        return Phases.given(beats_within(take.footage, beat_file, take.options.offset_s))
    return Phases.seen(take.observations, take.options)


def read_dance(take: Take, beat_file: Path | None, guess: bool = True) -> Dance:
    """With enough beats to edit by. With `guess`, movement that hardly looks like dancing gives them too."""
    footage, options = take.footage, take.options
    if beat_file:
        return Dance(footage, beats_from_times(beats_within(footage, beat_file, options.offset_s)))
    if len(beats := track_events(take.observations, options).beats) >= MIN_BEATS:
        return Dance(footage, beats)
    if guess and isinstance(options.min_confidence, Unchosen) and take.moves:
        beats = track_events(take.observations, replace(options, min_confidence=0)).beats
    if len(beats) < MIN_BEATS:
        advice = "try --min-confidence 0" if options.min_confidence else "a longer video"
        raise NobodyDances(
            f"Nobody dances to a clear beat in {footage.path}. Give --beats FILE, or {advice}."
        )
    log.warning(f"The beat in {footage.path} is weak, so this is a best guess. --beats FILE corrects it.")
    return Dance(footage, beats)
