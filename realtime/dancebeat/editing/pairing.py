"""Decide which moment of a take belongs at which moment of a song or another take."""

import logging
from functools import cached_property
from pathlib import Path

import numpy as np

from dancebeat.editing.align import match_takes
from dancebeat.editing.dance import NobodyDances, Take, beats_within, read_dance
from dancebeat.editing.music import music_beats
from dancebeat.editing.sound import has_sound, sound_end
from dancebeat.editing.warp import carried_back, pair_up, period, pinned
from dancebeat.errors import DancebeatError
from dancebeat.options import Options
from dancebeat.sources.video import has_picture, start_of

CLOSE_LIKENESS = 0.5  # different dances to one bounce can come near this
log = logging.getLogger(__name__)


class Target:
    """A song or a take. It is heard or watched here, once for all the videos of a batch."""

    def __init__(self, path: Path, options: Options, beat_file: Path | None) -> None:
        self.path, self.beat_file = path, beat_file
        self.take = Take(path, options) if has_picture(path) else None
        self.media = self.take.footage if self.take else path
        self.start = self.take.footage.start if self.take else start_of(path, "audio")
        _ = self.take.observations if self.take and not beat_file else self.beats

    @cached_property
    def beats(self) -> np.ndarray:
        """From its start. A take's are its dancer's, and a video in which nobody dances is a song."""
        if self.beat_file:
            return beats_within(self.media, self.beat_file) - self.start
        if self.take:
            try:
                return carried_back(read_dance(self.take, None, guess=not has_sound(self.path)).times)
            except NobodyDances:
                if not has_sound(self.path):
                    raise
                log.warning(f"Nobody dances in {self.path}, so its music gives the beats.")
        return music_beats(self.path) - self.start

    def lasts(self, seconds: float) -> bool:
        if self.take:
            return seconds <= (self.take.footage.duration or np.inf)
        return sound_end(self.path, self.start + seconds) >= self.start + seconds


def pair_with(
    take: Take, beat_file: Path | None, target: Target, anchors: np.ndarray
) -> tuple[np.ndarray, str]:
    """Seconds into the take and into the target, and a line on how they were found."""
    _check_anchors(take, target, anchors)
    if target.take and not (beat_file or target.beat_file):
        try:
            match = match_takes(take, target.take, anchors)
        except DancebeatError as error:
            log.warning(f"{str(error).rstrip('.')}. Their beats are paired instead.")
        else:
            (first, start), (last, end) = match.pairs[[0, -1]]
            return pinned(match.pairs, anchors), (
                f"the movement matches {'well' if match.likeness > CLOSE_LIKENESS else 'loosely'} "
                f"({match.likeness:.0%}{', mirrored' * match.mirrored}); "
                f"{max(first, 0):.1f}-{last:.1f} s of the take lie at {max(start, 0):.1f}-{end:.1f} s"
            )
    dance = read_dance(take, beat_file)
    pairs = pair_up(dance.times if beat_file else carried_back(dance.times), target.beats, anchors)
    return pairs, describe_beats(pairs[:, 1])


def describe_beats(beats: np.ndarray) -> str:
    return f"{len(beats)} beats at {60 / period(beats):.1f} BPM, the first at {beats[0]:.3f} s"


def _check_anchors(take: Take, target: Target, anchors: np.ndarray) -> None:
    if (np.diff(anchors, axis=0) <= 0).any():
        raise DancebeatError(
            "Anchors may not cross or share a time: later in the take is later in the target."
        )
    for own, other in anchors[-1:]:
        if own > (take.footage.duration or np.inf) or not target.lasts(other):
            path = take.footage.path if target.lasts(other) else target.path
            raise DancebeatError(f"The anchor {own:g}={other:g} lies after the end of {path}.")
