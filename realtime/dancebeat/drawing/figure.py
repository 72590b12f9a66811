"""Draw a person from their joints."""

from dataclasses import dataclass

import cv2
import numpy as np

from dancebeat.core.skeleton import ELBOWS, HIPS, KNEES, SHOULDERS

Colour = tuple[float, ...]
_SHIFT = 4  # OpenCV takes fixed-point coordinates; whole pixels would make slow moves jerky


@dataclass(frozen=True)
class Outfit:
    skin: Colour
    hair: Colour
    top: Colour
    legs: Colour
    trim: Colour
    girth: float = 1.0
    sleeves: bool = False
    skirt: float = 0.0  # share of the thigh that it covers
    marks: tuple[tuple[float, float], ...] = ()  # prints and folds: where they start and end, from 0 to 1


def draw_figure(image: np.ndarray, joints: np.ndarray, scale: float, outfit: Outfit) -> None:
    """`joints` is (17, 3): x and y in pixels, and nearness. `scale` is pixels per metre."""
    p = list((joints[:, 0] + 1j * joints[:, 1]) * 2**_SHIFT)
    near = joints[:, 2].tolist()
    neck, pelvis = (p[5] + p[6]) / 2, (p[11] + p[12]) / 2

    def fixed(point: complex) -> tuple[int, int]:
        return int(point.real), int(point.imag)

    def limb(start: complex, end: complex, metres: float, colour: Colour) -> None:
        thickness = max(1, round(metres * outfit.girth * scale))
        cv2.line(image, fixed(start), fixed(end), colour, thickness, cv2.LINE_AA, _SHIFT)

    def cloth(corners: list[complex], colour: Colour) -> None:
        cv2.fillConvexPoly(
            image, np.array([fixed(c) for c in corners], np.int32), colour, cv2.LINE_AA, _SHIFT
        )

    def arm(elbow: int) -> None:
        limb(p[elbow - 2], p[elbow], 0.09, shade(outfit.top, 0.85))
        limb(p[elbow], p[elbow + 2], 0.07, shade(outfit.top, 1.1) if outfit.sleeves else outfit.skin)
        limb(p[elbow + 2], 1.3 * p[elbow + 2] - 0.3 * p[elbow], 0.06, outfit.skin)

    for knee, brightness in zip(sorted(KNEES, key=near.__getitem__), (0.8, 1)):
        limb(p[knee - 2], p[knee], 0.15, shade(outfit.legs, brightness))
        limb(p[knee], p[knee + 2], 0.11, shade(outfit.legs, 0.9 * brightness))
        limb(p[knee + 2], 1.15 * p[knee + 2] - 0.15 * p[knee], 0.09, outfit.trim)
        for start, end in outfit.marks[:1]:
            limb(
                p[knee - 2] + start * (p[knee] - p[knee - 2]),
                p[knee] + end * (p[knee + 2] - p[knee]),
                0.02,
                outfit.top,
            )
    if outfit.skirt:
        hem = [pelvis + outfit.skirt * (1.4 * p[k] - 0.4 * p[27 - k] - pelvis) for k in KNEES]
        cloth([p[12], p[11], *hem], shade(outfit.legs, 1.15))
    behind = [elbow for elbow in ELBOWS if near[elbow + 2] < near[elbow - 2]]
    for elbow in behind:
        arm(elbow)
    limb(0.8 * neck + 0.2 * pelvis, 0.1 * neck + 0.9 * pelvis, 0.24, outfit.top)
    cloth([p[j] for j in (*SHOULDERS, *HIPS[::-1])], outfit.top)
    for start, end in outfit.marks:
        limb(p[5] + start * (p[11] - p[5]), p[6] + end * (p[12] - p[6]), 0.025, outfit.trim)
    ears = (p[3] + p[4]) / 2
    limb(neck, ears, 0.09, outfit.skin)
    limb(ears, 1.2 * ears - 0.2 * neck, 0.19, outfit.hair)
    if near[0] > min(near[3], near[4]):
        limb(0.5 * (ears + p[0]), 0.4 * ears + 0.45 * p[0] + 0.15 * neck, 0.14, outfit.skin)
        limb(p[1], p[2], 0.02, outfit.hair)
    for elbow in ELBOWS:
        if elbow not in behind:
            arm(elbow)


def shade(colour: Colour, brightness: float) -> Colour:
    return tuple(channel * brightness for channel in colour)
