"""Stretch music onto a dancer's beats."""

import logging
from pathlib import Path

import numpy as np

from dancebeat.core.frames import Frame
from dancebeat.editing.dance import Dance
from dancebeat.editing.movie import replace_sound, write_movie
from dancebeat.editing.sound import sound_blocks, sound_end
from dancebeat.editing.stretch import stretched
from dancebeat.editing.warp import carried_back, pair_up, period, warp
from dancebeat.errors import DancebeatError
from dancebeat.sources.video import start_of

NOTICED_S = 0.5  # less silence than this is not missed
TYPED_S = 0.05  # a time that was read off a screen may lie just after its beat
log = logging.getLogger(__name__)


def fit_music(
    dance: Dance, music: Path, beats: np.ndarray, output: Path, music_start: float | None = None
) -> str:
    """The music's first beat, or its first from `music_start`, falls on the first beat of the video."""
    footage, start = dance.footage, start_of(music, "audio")
    beats = beats - start
    if music_start is not None:
        beats = carried_back(beats, music_start - TYPED_S)
        if len(beats := beats[beats >= music_start - TYPED_S]) < 2:
            raise DancebeatError(
                f"{music} has no beats after {music_start:g} s. Give an earlier --music-start."
            )
    times = carried_back(dance.times)
    danced, heard = pair_up(times[times >= 0], beats).T
    music_time = warp(danced, heard)
    sound = stretched(sound_blocks(music, start), music_time)
    if footage.path.is_dir() or not replace_sound(output, footage.path, footage.start, sound):
        frames = (Frame(frame.time - footage.start, frame.exact_image) for frame in footage.frames())
        write_movie(output, frames, sound, like=footage)
    length = footage.duration or danced[-1]
    end = sound_end(music, start + float(music_time(np.array(length)))) - start
    if (missing := length - float(warp(heard, danced)(np.array(end)))) > NOTICED_S:
        log.warning(f"{music} is too short: the last {missing:.1f} s of {output} are silent.")
    return f"the music plays at {period(heard) / period(danced):.0%} of its speed"
