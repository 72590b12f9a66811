"""The demo: a drawn dancer who changes tempo once, or who leads."""

import itertools
from collections.abc import Iterator

import numpy as np

from dancebeat.core.frames import Frame
from dancebeat.drawing.figure import Outfit, draw_figure
from dancebeat.drawing.synthetic_dancer import Style, animate

FIRST_BPM, SECOND_BPM, CHANGE_S = 100, 128, 15.0
FPS, WIDTH, HEIGHT, SCALE = 30, 640, 360, 165
_LOOP_BEATS, _POSES_PER_BEAT = 8, 120
_STYLE = Style(bounce=0.08, sway=0.08, nod=0.25, arms="pump", feet="step-touch")
_LED_STYLE = Style(bounce=0.11, nod=0.25, sway=0.03)
# Seconds from each half-way point to the next: stand, count in, speed up, hold, go on, slow down, freeze.
_LED_GAPS = 60 / np.r_[[110] * 12, 110:140:8j, [140] * 16, 140:95:8j, [95] * 4]
_LED_TIMES = np.cumsum([0, 2, *_LED_GAPS[:28], 2, *_LED_GAPS[28:], 4])
_LED_BEATS = 0.5 + np.r_[0, 0:29, 28:49, 48]
_OUTFIT = Outfit(
    (140, 180, 230), (30, 40, 70), (90, 70, 235), (170, 120, 60), (245, 245, 245), marks=((0.3, 0.5),)
)


def _followed(time: float) -> float:
    return (FIRST_BPM * min(time, CHANGE_S) + SECOND_BPM * max(time - CHANGE_S, 0)) / 60


def _led(time: float) -> float:
    return float(np.interp(time % _LED_TIMES[-1], _LED_TIMES, _LED_BEATS))


def demo_frames(lead: bool = False) -> Iterator[Frame]:
    beats = np.arange(_LOOP_BEATS * _POSES_PER_BEAT) / _POSES_PER_BEAT
    poses = animate(_LED_STYLE if lead else _STYLE, lambda: beats, np.random.default_rng(3)) * [
        SCALE,
        -SCALE,
        1,
    ] + [
        WIDTH / 2,
        0.93 * HEIGHT,
        0,
    ]
    backdrop = (
        np.linspace((70, 35, 30), (120, 85, 80), HEIGHT)[:, None].repeat(WIDTH, axis=1).astype(np.uint8)
    )
    backdrop[int(0.85 * HEIGHT) :] = (60, 55, 55)
    for time in (index / FPS for index in itertools.count()):
        beat = _led(time) if lead else _followed(time)
        image = backdrop.copy()
        draw_figure(image, poses[round(beat * _POSES_PER_BEAT) % len(poses)], SCALE, _OUTFIT)
        yield Frame(time, image)
