"""Film a performance: people, clothes, room, lamps, and a camera with its faults. Pictures are grey."""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from dancebeat.core.grid import RATE
from dancebeat.drawing.figure import Outfit, draw_figure
from dancebeat_models.data.bystanders import bystander
from dancebeat_models.data.filming import random_view
from dancebeat_models.data.intruders import Effect, beams, parallax, swinging
from dancebeat_models.data.performances import Performance, Repertoire
from dancebeat_models.data.signals import interpolate, turn, wander

SIZES = [(268, 148), (232, 172), (148, 268), (200, 200)]


def film(
    rng: np.random.Generator, repertoire: Repertoire, lead: Performance
) -> Iterator[tuple[float, np.ndarray]]:
    """Times and pictures."""
    frames = len(lead.joints)
    size = SIZES[rng.integers(len(SIZES))]
    idle = bool(np.isnan(lead.beats).all())
    intruded = rng.random() < (0.5 if idle else 0.1)
    people, scale = _frame(rng, _cast(rng, repertoire, lead), size, idle)
    people[..., :2] += (
        rng.choice([0, 0, 0, 0.5]) * rng.random() * rng.standard_normal(people[..., :2].shape)
    )  # flutter
    if idle and rng.random() < (0.7 if intruded else 0.1):
        people = people[:, :0]
    outfits = [_outfit(rng) for _ in range(people.shape[1])]
    room = _room(rng, size)
    troubled = 0.3 if idle else 0.15
    chances = [
        (_lamps, troubled),
        (_shake, 0.33),
        (_blur, 0.5),
        (_noise, 0.6),
        (_compression, 0.15),
    ]
    effects = [effect(rng, frames, room) for effect, chance in chances if rng.random() < chance]
    if intruded:  # lights follow the dancer's beat, and go on when the dancer stops
        steady = np.nanmedian(lead.bpm) if not idle else rng.uniform(50, 190)
        beats = np.nan_to_num(lead.beats[0]) + np.arange(frames) / RATE * steady / 60
        intruder = [beams, beams, swinging, parallax, parallax][rng.integers(5 if idle else 3)]
        effects.insert(0, intruder(rng, beats, room))
    fps = rng.choice([30, 30, 30, 30, 30, 25, 24, 24, 20, 15, 15, 10])
    steps = np.arange(0, frames - 0.99, RATE / fps)
    for step, bodies in zip(steps, interpolate(people, steps)):
        picture = room.copy()
        for index in np.argsort(bodies[:, 11, 2]):
            draw_figure(picture, bodies[index], scale * bodies[index, 11, 2], outfits[index])
        for effect in effects:
            picture = effect(picture, int(step))
        yield step / RATE, picture


def _cast(rng: np.random.Generator, repertoire: Repertoire, lead: Performance) -> list[np.ndarray]:
    frames, kind = len(lead.joints), rng.random()
    if kind < 0.52:
        return [lead.joints]
    if kind < 0.82:  # a couple, face to face, circling each other
        circle = np.pi / 2 + rng.uniform(0, 1.2) * wander(rng, frames, 2.5)
        apart = (rng.uniform(0.2, 0.55) + 0.08 * wander(rng, frames, 2))[:, None, None] * [0, 0, 1]
        partner = repertoire.partner(rng, lead) * [-1, 1, -1]
        return [turn(lead.joints - apart, circle), turn(partner + apart, circle)]
    others = [
        repertoire.partner(rng, lead) if rng.random() < 0.8 else bystander(rng, frames, repertoire.idle)
        for _ in range(rng.choice([1, 1, 2, 2, 4, 7]))
    ]
    return [lead.joints, *(j + rng.uniform([-2.2, 0, -2.5], [2.2, 0, 0.3]) for j in others)]


def _frame(
    rng: np.random.Generator, cast: list[np.ndarray], size: tuple[int, int], idle: bool
) -> tuple[np.ndarray, float]:
    """(frames, people, 17, 3) in pixels, and pixels per metre."""
    width, height = size
    people = random_view(rng, np.stack(cast, axis=1))
    close = len(cast) == 1 and rng.random() < (0.6 if height > width or idle else 0.3)
    scale = height / (rng.uniform(0.5 if idle else 0.9, 1.9) if close else rng.uniform(1.9, 4.8))
    head = np.median(people[:, 0, 0, :2], axis=0)
    room_above = (
        rng.uniform(0.15, 0.35) * height if close else rng.uniform(0.3, 0.7) * (height - 1.45 * scale)
    )
    if close and not idle:  # whoever dances this near keeps to the picture
        head = gaussian_filter1d(people[:, :1, :1, :2], 20, axis=0)
    people[..., :2] = (people[..., :2] - head) * scale + [width * rng.uniform(0.4, 0.6), room_above]
    people[..., 2] = people[..., 2].clip(0.3, 2)
    return people, scale


def _outfit(rng: np.random.Generator) -> Outfit:
    greys = rng.uniform(10, 230, 5) if rng.random() < 0.92 else np.full(5, rng.uniform(5, 40))  # silhouette
    skin, hair, top, legs, trim = ((float(grey),) for grey in greys)
    marks = tuple((a, a + rng.normal(0, 0.2)) for a in rng.random(rng.integers(7)))
    skirt = rng.uniform(0.5, 1.6) * (rng.random() < 0.2)
    return Outfit(skin, hair, top, legs, trim, rng.uniform(0.8, 1.4), rng.random() < 0.5, skirt, marks)


def _room(rng: np.random.Generator, size: tuple[int, int]) -> np.ndarray:
    def mottle(across: int, down: int) -> np.ndarray:
        return cv2.resize(rng.standard_normal((down, across)), size, interpolation=cv2.INTER_CUBIC)

    room = rng.uniform(50, 220) + rng.uniform(0, 25) * mottle(3, 3)
    for _ in range(rng.choice([1, 4, 12, 30])):
        corner = rng.uniform(0, size)
        cv2.rectangle(
            room, corner.astype(int), (corner + rng.normal(0, 35, 2)).astype(int), rng.uniform(10, 240), -1
        )
    room += rng.choice([0, 3, 8, 16]) * mottle(int(rng.integers(20, 90)), int(rng.choice([2, 40])))
    return cv2.GaussianBlur(room, (3, 3), 0).clip(0, 255).astype(np.uint8)


def _pulse(rng: np.random.Generator, frames: int) -> np.ndarray:
    """Cycles of a steady rhythm that has nothing to do with the dancer."""
    return rng.random() + np.arange(frames) / RATE * rng.uniform(1, 3)


def _lamps(rng: np.random.Generator, frames: int, room: np.ndarray) -> Effect:
    cycle, kind = _pulse(rng, frames), rng.integers(6)
    level = [
        cycle % 1 < rng.uniform(0.08, 0.5),  # strobe
        np.exp(-(cycle % 1) * rng.uniform(3, 10)),  # flash and fade
        0.5 + 0.5 * np.sin(2 * np.pi * cycle),
        (0.5 + 0.3 * wander(rng, frames, 0.7)).clip(0, 1),  # auto-exposure
        np.ones(frames),
        np.ones(frames),
    ][kind]
    height, width = room.shape
    y, x = np.mgrid[-0.5 : 0.5 : height * 1j, -0.5 : 0.5 : width * 1j].astype(np.float32)
    sweep = np.sin(np.pi * cycle * rng.choice([0.5, 1, 2])) * rng.uniform(0.1, 0.5) * (kind > 3)
    radius = rng.uniform(0.1, 0.4) if kind > 3 or rng.random() < 0.3 else 3
    sharp, round_, aim = rng.uniform(2, 12), rng.random(), rng.uniform(-0.2, 0.2)
    dark, bright, haze = rng.uniform(0.15, 0.9), rng.uniform(1, 1.8), rng.choice([0, 0, 30, 100])

    def light(picture: np.ndarray, step: int) -> np.ndarray:
        reach = np.hypot(x[::2, ::2] - sweep[step] - aim, y[::2, ::2] * round_) / radius
        beam = cv2.resize(np.float32(level[step] * ((1 - reach) * sharp).clip(0, 1)), (width, height))
        return cv2.convertScaleAbs(picture * (dark + (bright - dark) * beam) + haze * beam)

    return light


def _shake(rng: np.random.Generator, frames: int, room: np.ndarray) -> Effect:
    path = rng.uniform(0, 5) * wander(rng, frames, 1.5, 4) + rng.uniform(0, 1) * wander(rng, frames, 0.2, 4)
    if rng.random() < 0.3:  # in the hand, following the dancer about
        path += rng.uniform(3, 14) * wander(rng, frames, 1.2, 4)
    elif rng.random() < 0.4:  # a tripod on a floor that shakes with the bass
        path += np.sin(2 * np.pi * _pulse(rng, frames))[:, None] * rng.normal(0, 1.5, 4)
    size = room.shape[::-1]

    def move(picture: np.ndarray, step: int) -> np.ndarray:
        x, y, roll, zoom = path[step].tolist()
        matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), 0.2 * roll, 1.08 + 0.005 * zoom)
        matrix[:, 2] += x, y
        return cv2.warpAffine(picture, matrix, size, borderMode=cv2.BORDER_REFLECT)

    return move


def _blur(rng: np.random.Generator, frames: int, room: np.ndarray) -> Effect:
    focus, ghost, last = rng.uniform(0.4, 1.2), rng.choice([0, 0, 0.2]), room

    def smear(picture: np.ndarray, step: int) -> np.ndarray:
        nonlocal last
        mixed, last = cv2.addWeighted(picture, 1 - ghost, last, ghost, 0), picture
        return cv2.GaussianBlur(mixed, (5, 5), focus)

    return smear


def _noise(rng: np.random.Generator, frames: int, room: np.ndarray) -> Effect:
    grain = np.rint(rng.normal(0, rng.choice([0.5, 1, 2, 4]), 2 * room.size)).astype(np.int16)

    def add(picture: np.ndarray, step: int) -> np.ndarray:
        return cv2.add(
            picture, grain[rng.integers(room.size) :][: room.size].reshape(room.shape), dtype=cv2.CV_8U
        )

    return add


def _compression(rng: np.random.Generator, frames: int, room: np.ndarray) -> Effect:
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 90))]
    return lambda picture, step: cv2.imdecode(cv2.imencode(".jpg", picture, quality)[1], cv2.IMREAD_GRAYSCALE)
