"""What a stage does to a webcam's picture. None of this is shared with training. The tests use it too."""

from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np

LIGHTS_BPM = 138
Trouble = Callable[[np.ndarray, float], np.ndarray]  # of a grey picture and its time


def on_stage(
    pictures: Iterable[np.ndarray],
    noise: float = 2,
    light: float = 1,
    spotlit: bool = False,
    trouble: Trouble = lambda grey, time: grey,
) -> Iterator[np.ndarray]:
    """At 30 fps, with no codec to clean them up. `noise` is in grey levels."""
    rng, grain = np.random.default_rng(0), None
    for index, picture in enumerate(pictures):
        grey = trouble(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), index / 30)
        if grain is None:
            grain = noise * rng.standard_normal(4 * grey.size, np.float32)
            y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in grey.shape), indexing="ij")
            beam = 0.08 + 0.92 * np.exp(-((np.hypot(x, 0.5 * y) / 0.55) ** 4))
            gain = np.float32(light * (beam if spotlit else 1))
        own = grain[rng.integers(3 * grey.size) :][: grey.size].reshape(grey.shape)
        yield cv2.cvtColor(cv2.add(grey * gain, own, dtype=cv2.CV_8U), cv2.COLOR_GRAY2BGR)


def flicker(grey: np.ndarray, time: float) -> np.ndarray:
    """Dimmed LED lamps, which a rolling shutter sees as eight bands."""
    rows = np.linspace(0, 8, len(grey))[:, None] + 7.3 * time
    return grey * np.float32(0.8 + 0.2 * np.clip(2 * np.sin(2 * np.pi * rows), -1, 1))


def haze(grey: np.ndarray, time: float) -> np.ndarray:
    across = np.linspace(0, 7, grey.shape[1]) + 0.3 * time
    return grey * np.float32(0.3) + np.float32(90 + 20 * np.sin(across))


def afar(grey: np.ndarray, time: float) -> np.ndarray:
    """At a third of the height, in a wide shot."""
    small = cv2.resize(grey, None, fx=160 / len(grey), fy=160 / len(grey), interpolation=cv2.INTER_AREA)
    return np.pad(small, [(280, 40), [max(854 - small.shape[1], 0) // 2] * 2], constant_values=60)


def roaming_spots(grey: np.ndarray, time: float, spokes: int = 1) -> np.ndarray:
    """Three hard-edged pools of light, which draw a figure of eight in two bars."""
    gain, (height, width) = np.full(grey.shape, 0.5, np.float32), grey.shape
    radii, arc = [min(grey.shape) // 5] * 2, 360 if spokes == 1 else 180 / spokes
    for turn in 2 * np.pi * (time * LIGHTS_BPM / 60 / 8 + np.arange(3) / 3):
        centre = round(width * (0.5 + 0.4 * np.sin(turn))), round(height * (0.55 + 0.3 * np.sin(2 * turn)))
        for spoke in range(spokes):
            cv2.ellipse(gain, centre, radii, 360 * (spoke / spokes + time / 3), 0, arc, 1, cv2.FILLED)
    return grey * gain


def gobos(grey: np.ndarray, time: float) -> np.ndarray:
    """The same spots, through turning patterns."""
    return roaming_spots(grey, time, spokes=5)


def beams(grey: np.ndarray, time: float) -> np.ndarray:
    """Two sharp beams in haze, which cross and part in two beats."""
    lit, (height, width) = np.zeros(grey.shape, np.float32), grey.shape
    for side in (-1, 1):
        angles = side * 0.5 * np.sin(np.pi * time * LIGHTS_BPM / 60) + np.array([-0.07, 0.07])
        ends = 2 * height * np.array([(0, 0), *zip(np.sin(angles), np.cos(angles))])
        cv2.fillConvexPoly(lit, np.int32(ends + np.array([width * (0.5 + 0.28 * side), 0])), 90)
    return grey * np.float32(0.5) + lit


def video_wall(grey: np.ndarray, time: float) -> np.ndarray:
    """Rings that grow by one on each beat, on a screen to each side."""
    side, walled = grey.shape[1] // 4, grey.copy()
    y, x = np.ogrid[-1:1:48j, -1:1:48j]
    rings = np.uint8(110 + 90 * np.sin(2 * np.pi * (3 * np.hypot(x, y) - time * LIGHTS_BPM / 60)))
    walled[:side, :side] = walled[:side, -side:] = cv2.resize(rings, (side, side))
    return walled
