"""Warp a video so that the dancer's beats land on new times, which each function returns."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from dancebeat.core.frames import Frame
from dancebeat.editing.dance import Dance
from dancebeat.editing.movie import write_movie
from dancebeat.editing.sound import has_sound, sound_blocks
from dancebeat.editing.stretch import stretched
from dancebeat.editing.warp import Warp, fill_gaps, pair_up, period, warp
from dancebeat.errors import DancebeatError
from dancebeat.sources.video import duration_of, frame_rate, video_frames
from dancebeat.system.progress import timed
from dancebeat.system.threads import prefetch

MAX_CHANGE = 4  # of speed, either way
NOTICED_S = 0.5  # less picture than this is not missed
log = logging.getLogger(__name__)


def retime_to_tempo(dance: Dance, bpm: float, output: Path) -> np.ndarray:
    """The video's own sound is stretched along with it."""
    danced = fill_gaps(dance.times)
    speed = period(danced) * bpm / 60
    if not 1 / MAX_CHANGE <= speed <= MAX_CHANGE:
        raise DancebeatError(
            f"{bpm:g} BPM is more than {MAX_CHANGE} times from the dance's {bpm / speed:.0f} BPM."
        )
    targets = (danced[0] - dance.start) / speed + np.arange(len(danced)) * 60 / bpm
    return _write(dance, danced, targets, None, output)


def retime_to_beats(
    dance: Dance, beats: np.ndarray, sound: Iterable[np.ndarray] | None, output: Path
) -> np.ndarray:
    """First beat on first beat. `beats` count from the start of `sound`, which replaces the video's own."""
    danced, targets = pair_up(dance.times, beats)
    return _write(dance, danced, targets, sound, output)


def _write(
    dance: Dance, danced: np.ndarray, targets: np.ndarray, sound: Iterable[np.ndarray] | None, output: Path
) -> np.ndarray:
    source_time = warp(targets, danced)
    if (skipped := float(source_time(np.array(0.0))) - dance.start) > NOTICED_S:
        log.warning(f"The first {skipped:.1f} s of {dance.path} fall before the target, and are left out.")
    if sound is None and has_sound(dance.path):
        sound = stretched(
            sound_blocks(dance.path, dance.start), lambda times: source_time(times) - dance.start
        )
    frames = timed(video_frames(dance.path), "retiming", duration_of(dance.path))
    warped = prefetch(_resampled(frames, source_time, float(frame_rate(dance.path))), depth=2)
    write_movie(output, warped, sound, like=dance.path)
    return targets


def _resampled(frames: Iterator[Frame], source_time: Warp, rate: float) -> Iterator[Frame]:
    """Each new frame blends the two old ones around its moment. Before the first, the first is held."""
    before, index = next(frames), 0
    for after in frames:
        while (wanted := float(source_time(np.array(index / rate)))) <= after.time:
            way = min(max((wanted - before.time) / max(after.time - before.time, 1e-6), 0), 1)
            same_size = before.image.shape == after.image.shape
            yield Frame(
                index / rate,
                cv2.addWeighted(before.image, 1 - way, after.image, way, 0) if same_size else after.image,
            )
            index += 1
        before = after
    yield Frame(index / rate, before.image)
