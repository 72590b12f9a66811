"""Show the beats on the video, and make them heard."""

import bisect
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from dancebeat.core.frames import Frame, Observation
from dancebeat.core.timeline import Beat
from dancebeat.drawing.overlay import MINT, draw_observation
from dancebeat.editing.dance import Dance, Take
from dancebeat.editing.movie import write_movie
from dancebeat.editing.sound import has_sound, sound_blocks, with_clicks
from dancebeat.editing.warp import fill_gaps
from dancebeat.system.progress import timed
from dancebeat.system.threads import prefetch

FLASH_S = 0.14
FONT, WHITE = cv2.FONT_HERSHEY_SIMPLEX, (255, 255, 255)


def render(take: Take, dance: Dance, output: Path, count_from: float | None = None) -> None:
    """With `count_from`, the beats are counted in eights, and the one nearest to that time is a 1."""
    footage = take.footage
    sound = sound_blocks(footage.path, footage.start) if has_sound(footage.path) else ()
    frames = timed(prefetch(_annotated(take, dance, count_from), depth=2), "rendering", footage.duration)
    write_movie(output, frames, with_clicks(sound, dance.times), like=footage)


def _annotated(take: Take, dance: Dance, count_from: float | None) -> Iterator[Frame]:
    seen, times = Observation(0), dance.times.tolist()
    grid = fill_gaps(dance.times)  # the count goes on through a pause
    counts = (grid.searchsorted(dance.times - 1e-6) - np.abs(grid - (count_from or 0)).argmin()) % 8 + 1
    for frame, observation in zip(take.footage.frames(), take.observations):
        image, seen, time = np.array(frame.image), observation.over(seen), frame.time - take.footage.start
        draw_observation(image, seen)
        last = bisect.bisect(times, time + 1 / 60) - 1  # the flash starts on the frame nearest the beat
        beat = (
            dance.beats[last] if last >= 0 and time - times[last] < 1.5 * 60 / dance.beats[last].bpm else None
        )
        _draw_beat(image, frame.time, beat)
        if beat and count_from is not None:
            _draw_count(image, counts[last])
        yield Frame(time, image)


def _unit(image: np.ndarray) -> int:
    return max(round(max(image.shape) / 60), 2)


def _draw_count(image: np.ndarray, count: int) -> None:
    unit, colour = _unit(image), MINT if count == 1 else WHITE
    image[6 * unit : 14 * unit, unit : 8 * unit] //= 4
    cv2.putText(
        image, str(count), (2 * unit, round(12.5 * unit)), FONT, unit / 4, colour, unit // 2 + 1, cv2.LINE_AA
    )


def _draw_beat(image: np.ndarray, time: float, beat: Beat | None) -> None:
    (height, width), unit = image.shape[:2], _unit(image)
    glow = min(max(1 - (time - beat.time) / FLASH_S, 0), 1) if beat else 0
    if glow:
        cv2.rectangle(image, (0, 0), (width, height), MINT, max(round(1.4 * unit * glow), 1))
    image[unit : 5 * unit, unit : 18 * unit] //= 4
    cv2.circle(image, (3 * unit, 3 * unit), round(unit * (0.5 + 0.8 * glow)), MINT, -1, cv2.LINE_AA)
    text, origin = f"{beat.bpm:.0f} BPM" if beat else "no beat", (5 * unit, round(3.9 * unit))
    cv2.putText(image, text, origin, FONT, unit / 12, WHITE, unit // 6 + 1, cv2.LINE_AA)
