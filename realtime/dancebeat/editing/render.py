"""Show the beats on the video, and make them heard."""

import bisect
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from dancebeat.core.frames import Frame, Observation
from dancebeat.core.timeline import Beat
from dancebeat.drawing.overlay import MINT, draw_observation
from dancebeat.editing.dance import Dance
from dancebeat.editing.movie import write_movie
from dancebeat.editing.sound import has_sound, sound_blocks, with_clicks
from dancebeat.sources.video import duration_of, video_frames
from dancebeat.system.progress import timed
from dancebeat.system.threads import prefetch

FLASH_S = 0.14


def render(dance: Dance, output: Path) -> None:
    sound = sound_blocks(dance.path, dance.start) if has_sound(dance.path) else ()
    frames = timed(prefetch(_annotated(dance), depth=2), "rendering", duration_of(dance.path))
    write_movie(output, frames, with_clicks(sound, dance.times - dance.start), like=dance.path)


def _annotated(dance: Dance) -> Iterator[Frame]:
    seen, times = Observation(0), dance.times.tolist()
    for frame, observation in zip(video_frames(dance.path), dance.observations):
        image, seen = np.array(frame.image), observation.over(seen)
        draw_observation(image, seen)
        passed = bisect.bisect(times, frame.time + 1 / 60)  # the flash starts on the frame nearest the beat
        _draw_beat(image, frame.time, dance.beats[passed - 1] if passed else None)
        yield Frame(frame.time - dance.start, image)


def _draw_beat(image: np.ndarray, time: float, beat: Beat | None) -> None:
    height, width = image.shape[:2]
    unit = max(round(max(height, width) / 60), 2)
    if beat and time - beat.time > 1.5 * 60 / beat.bpm:
        beat = None
    glow = min(max(1 - (time - beat.time) / FLASH_S, 0), 1) if beat else 0
    if glow:
        cv2.rectangle(image, (0, 0), (width, height), MINT, max(round(1.4 * unit * glow), 1))
    image[unit : 5 * unit, unit : 18 * unit] //= 4
    cv2.circle(image, (3 * unit, 3 * unit), round(unit * (0.5 + 0.8 * glow)), MINT, -1, cv2.LINE_AA)
    text, origin = f"{beat.bpm:.0f} BPM" if beat else "no beat", (5 * unit, round(3.9 * unit))
    cv2.putText(
        image, text, origin, cv2.FONT_HERSHEY_SIMPLEX, unit / 12, (255, 255, 255), unit // 6 + 1, cv2.LINE_AA
    )
