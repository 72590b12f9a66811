"""Stretch music onto a dancer's beats."""

from pathlib import Path

import numpy as np

from dancebeat.core.frames import Frame
from dancebeat.editing.dance import Dance
from dancebeat.editing.movie import replace_sound, write_movie
from dancebeat.editing.sound import sound_blocks
from dancebeat.editing.stretch import stretched
from dancebeat.editing.warp import pair_up, period, warp
from dancebeat.sources.video import start_of, video_frames


def fit_music(dance: Dance, music: Path, music_beats: np.ndarray, output: Path) -> str:
    """The music's first beat falls on the dancer's first. The picture stays as it is."""
    start = start_of(music, "audio")
    danced, heard = pair_up(dance.times - dance.start, music_beats - start)
    sound = stretched(sound_blocks(music, start), warp(danced, heard))
    if not replace_sound(output, dance.path, dance.start, sound):
        frames = (Frame(frame.time - dance.start, frame.image) for frame in video_frames(dance.path))
        write_movie(output, frames, sound, like=dance.path)
    short = danced[-1] + 2 * period(danced) < dance.times[-1] - dance.start
    ending = f"; its beats run out at {danced[-1]:.0f} s" if short else ""
    return f"the music plays at {period(heard) / period(danced):.0%} of its speed{ending}"
