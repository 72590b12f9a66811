"""How the dancer moves, apart from any beat. These are plain numbers, so the clock process needs no NumPy."""

from typing import NamedTuple


class Accent(NamedTuple):
    """A hit, a stamp or the bottom of a bounce."""

    time: float  # when it happened, which is before it was seen
    strength: float  # from 0 to 1


class Movement(NamedTuple):
    energy: float = 0.0  # from 0 to 1
    x: float = 0.5  # shares of the picture, from its left and its top
    y: float = 0.5
    accent: Accent | None = None  # the latest
    joints: tuple[tuple[float, float, float], ...] = ()  # the latest: x and y in pixels, and confidence
    size: tuple[int, int] = (640, 480)  # of the picture
