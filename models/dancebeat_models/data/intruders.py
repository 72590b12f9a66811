"""Things that move in time and are no dancer: beams, swinging objects, things near a bobbing camera."""

from collections.abc import Callable

import cv2
import numpy as np

from dancebeat_models.data.signals import wander

Effect = Callable[[np.ndarray, int], np.ndarray]  # a picture and its grid step
_SHIFT = 4  # OpenCV's fixed point


def _fill(picture: np.ndarray, corners: np.ndarray, grey: float) -> None:
    points = np.rint(np.c_[corners.real, corners.imag] * 2**_SHIFT).astype(np.int32)
    cv2.fillConvexPoly(picture, points, grey, cv2.LINE_AA, _SHIFT)


def _shape(rng: np.random.Generator, radius: float) -> np.ndarray:
    """A disc, a box or a shard."""
    sides = rng.choice([3, 4, 4, 16, 16])
    corners = np.exp(2j * np.pi * (np.arange(sides) + 0.5) / sides)
    return radius * (corners.real + 1j * corners.imag * rng.lognormal(0, 0.35))


def beams(rng: np.random.Generator, beats: np.ndarray, room: np.ndarray) -> Effect:
    """Moving heads in haze, or their spots on the wall, running a chase on `beats`."""
    (height, width), count = room.shape, rng.choice([1, 2, 2, 3, 4, 6, 8])
    edge = rng.choice([0, 0, 0, 1, 2])  # top, floor or anywhere
    places = (np.arange(count) + rng.uniform(0.2, 0.8)) / count * width + 1j * height * (edge == 1)
    if edge == 2:
        places = places.real + 1j * rng.uniform(0, height, count)
    aims = np.pi / 2 * (-1) ** (edge == 1) + rng.normal(0, [0.15, 0.15, 1.5][edge], count)
    cycle = beats[:, None] * rng.choice([0.125, 0.25, 0.5, 0.5, 1]) + np.arange(count) * rng.choice(
        [0, 0.5, rng.random()]
    )
    wave = np.sin(2 * np.pi * cycle)
    wave = [wave, wave, np.arcsin(wave) / 1.57, np.tanh(3 * wave)][rng.integers(4)]
    angles = aims + rng.uniform(0.15, 0.9) * wave
    levels = rng.uniform(30, 200) * (1 - rng.choice([0, 0, 0, 0.8]) * (beats % 1))
    spread, softness, opaque = rng.uniform(0.015, 0.14), rng.choice([1, 1, 1, 3, 9]), rng.random() < 0.3
    spot = _shape(rng, rng.uniform(0.04, 0.15) * height) if rng.random() < 0.2 else None
    dim = rng.uniform(0.3, 1)

    def light(picture: np.ndarray, step: int) -> np.ndarray:
        glow = np.zeros_like(picture)
        for place, angle in zip(places, angles[step]):
            cone = np.r_[0, 2 * max(height, width) * np.exp(1j * (angle + np.array([-spread, spread])))]
            _fill(
                glow,
                place + (cone if spot is None else spot + 0.6 * height * np.exp(1j * angle)),
                levels[step],
            )
        glow, picture = cv2.blur(glow, (softness, softness)), cv2.convertScaleAbs(picture, alpha=dim)
        return cv2.max(picture, glow) if opaque else cv2.add(picture, glow)

    return light


def swinging(rng: np.random.Generator, beats: np.ndarray, room: np.ndarray) -> Effect:
    """Pendulums and hanging lamps, a fan, or something that bounces or slides."""
    (height, width), kind, things = room.shape, rng.integers(6), []
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        wave = np.sin(np.pi * beats * rng.choice([0.5, 1, 1, 2]) + rng.uniform(0, 6))
        pivot = rng.uniform(0.25, 0.75) * width + 1j * height * (rng.uniform(-0.2, 0.2) if kind < 4 else 0.5)
        if kind < 4:
            arm = rng.uniform(0.35, 0.85) * height * 1j * np.exp(1j * rng.uniform(0.08, 0.7) * wave)
        elif kind == 4:
            arm = rng.uniform(0.1, 0.35) * height * np.exp(1j * np.pi * beats)
        else:
            arm = (
                rng.uniform(0.05, 0.3)
                * height
                * rng.choice([1, 1j])
                * (wave if rng.random() < 0.5 else abs(wave))
            )
        things.append(
            (
                pivot,
                arm,
                _shape(rng, rng.uniform(0.03, 0.16) * height),
                rng.uniform(0, 255),
                rng.uniform(0, 255),
            )
        )
    cord = rng.choice([0, 0.4, 0.8, 2]) * (kind < 5)

    def draw(picture: np.ndarray, step: int) -> np.ndarray:
        for pivot, arm, shape, grey, cord_grey in things:
            along = 1j if kind == 5 else arm[step] / abs(arm[step])
            if cord:
                _fill(
                    picture,
                    pivot + np.array([0, 0, 1, 1]) * arm[step] + cord * along * np.array([1j, -1j, -1j, 1j]),
                    cord_grey,
                )
            _fill(picture, pivot + arm[step] + shape * along, grey)
        return picture

    return draw


def parallax(rng: np.random.Generator, beats: np.ndarray, room: np.ndarray) -> Effect:
    """Something near a camera that bobs, and so moves further than the room does."""
    height, width = room.shape
    bob = np.sin(2 * np.pi * beats) * rng.uniform(1, 8) * 1j + np.sin(np.pi * beats) * rng.normal(0, 2)
    bob += rng.uniform(0, 2) * wander(rng, len(beats), 1, 2) @ [1, 1j]
    mask, far = np.zeros_like(room), rng.choice([0, 0.15, 0.4])
    for _ in range(rng.choice([1, 1, 2, 3])):
        place = rng.uniform(0, width) + 1j * height * rng.choice([1, 1, rng.random()])
        _fill(mask, place + _shape(rng, rng.uniform(0.15, 0.5) * height), 255)
    near = cv2.convertScaleAbs(
        cv2.resize(room[::-2, ::-2], (width, height)),
        alpha=rng.choice([0, 1]) * rng.random(),
        beta=rng.uniform(0, 80),
    )

    def shifted(layer: np.ndarray, by: complex) -> np.ndarray:
        matrix = np.array([[1, 0, by.real], [0, 1, by.imag]])
        return cv2.warpAffine(layer, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)

    def view(picture: np.ndarray, step: int) -> np.ndarray:
        share = shifted(mask, bob[step]) / np.float32(255)
        return cv2.blendLinear(shifted(near, bob[step]), shifted(picture, far * bob[step]), share, 1 - share)

    return view
