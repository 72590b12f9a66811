"""Warp a video so that moments of the dance land on new times."""

import logging
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from dancebeat.core.frames import Frame
from dancebeat.editing.dance import Dance
from dancebeat.editing.fit_music import NOTICED_S
from dancebeat.editing.movie import write_movie
from dancebeat.editing.sound import has_sound, sound_blocks, sound_end
from dancebeat.editing.stretch import stretched
from dancebeat.editing.warp import Warp, fill_gaps, period, warp
from dancebeat.errors import DancebeatError
from dancebeat.sources.footage import Footage
from dancebeat.sources.video import start_of
from dancebeat.system.progress import timed
from dancebeat.system.threads import prefetch

MAX_CHANGE = 4  # of speed, either way
LONGEST_BLEND_S = 0.1  # a frame that lasts longer is held, and not faded out
MAX_PAIR_HEIGHT = 1080  # two 4K pictures side by side are wider than most players can decode
log = logging.getLogger(__name__)


def at_tempo(dance: Dance, bpm: float) -> np.ndarray:
    """Each beat, paired with its time at a steady tempo."""
    danced = fill_gaps(dance.times)
    speed = period(danced) * bpm / 60
    if not 1 / MAX_CHANGE <= speed <= MAX_CHANGE:
        raise DancebeatError(
            f"{bpm:g} BPM is more than {MAX_CHANGE} times from the dance's {bpm / speed:.0f} BPM."
        )
    return np.column_stack([danced, danced[0] / speed + np.arange(len(danced)) * 60 / bpm])


def retime(
    footage: Footage,
    pairs: np.ndarray,
    output: Path,
    target: Footage | Path | None = None,
    beside: bool = False,
) -> None:
    """`pairs` holds seconds into the footage and into the result. A target's sound replaces its own."""
    source_time = warp(pairs[:, 1], pairs[:, 0])
    if (skipped := float(source_time(np.array(0.0)))) > NOTICED_S:
        log.warning(f"The first {skipped:.1f} s of {footage.path} fall before the target, and are left out.")
    sound: Iterator[np.ndarray] | None = None
    song = target.path if isinstance(target, Footage) else target
    if song and has_sound(song):
        start = target.start if isinstance(target, Footage) else start_of(song, "audio")
        sound, end = sound_blocks(song, start), start + float(warp(*pairs.T)(np.array(footage.duration or 0)))
        if (missing := end - sound_end(song, end)) > NOTICED_S:
            log.warning(f"{song} is too short: the last {missing:.1f} s of {output} are silent.")
    elif has_sound(footage.path):
        sound = stretched(sound_blocks(footage.path, footage.start), source_time)
    frames = _resampled(footage, source_time, float(footage.rate))
    if beside and isinstance(target, Footage):
        frames = _side_by_side(_resampled(target, lambda times: times, float(footage.rate)), frames)
    write_movie(output, timed(prefetch(frames, depth=1), "retiming", pairs[-1, 1]), sound, like=footage)


def _resampled(footage: Footage, source_time: Warp, rate: float) -> Iterator[Frame]:
    """Each new frame blends the two old ones around its moment. Before the first, the first is held."""
    frames = footage.frames()
    before = after = next(frames)
    for index in count():
        wanted = footage.start + float(source_time(np.array(index / rate)))
        while after and after.time < wanted:
            before, after = after, next(frames, None)  # type: ignore[assignment]
        old, new = (frame.exact_image for frame in (before, after or before))
        if not after:
            yield Frame(index / rate, old)
            return
        share = min((after.time - wanted) / np.clip(after.time - before.time, 1e-6, LONGEST_BLEND_S), 1)
        yield Frame(
            index / rate, cv2.addWeighted(old, share, new, 1 - share, 0) if old.shape == new.shape else new
        )


def _side_by_side(left: Iterator[Frame], right: Iterator[Frame]) -> Iterator[Frame]:
    """At the height of the right one, and for as long. The left one rests on its last picture."""
    other = np.zeros(0, np.uint8)
    for frame in right:
        image = _at_height(frame.image, min(len(frame.image), MAX_PAIR_HEIGHT))
        if following := next(left, None):
            other = _at_height(following.image, len(image))
            if other.dtype != image.dtype:  # only one of them is in deep colour
                other = (other * (np.iinfo(image.dtype).max / np.iinfo(other.dtype).max)).astype(image.dtype)
        yield Frame(frame.time, np.hstack([other, image]))


def _at_height(image: np.ndarray, height: int) -> np.ndarray:
    rows, columns = image.shape[:2]
    return cv2.resize(image, (max(columns * height // rows, 1), height), interpolation=cv2.INTER_AREA)
