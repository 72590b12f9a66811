"""What an operator can do while tracking runs. The keyboard, OSC, MIDI and the page all come through here."""

import re
from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

from dancebeat.errors import DancebeatError

TEMPO_LIMITS, SHARE = (30.0, 360.0), (0.0, 1.0)
TRACKABLE_BPM = (40.0, 220.0)
NARROWEST_RANGE = 1.05
# The limits of each value that an action takes.
ACTIONS: dict[str, list[tuple[float, float]]] = {
    "tap": [],
    "one": [],
    "half": [],
    "double": [],
    "reset": [],
    "hold": [SHARE],
    "mute": [SHARE],
    "lead": [SHARE],
    "bpm": [TEMPO_LIMITS],
    "range": [TRACKABLE_BPM] * 2,
    "nudge": [(-500, 500)],
    "latency": [(0, 2000)],
    "threshold": [SHARE],
    "dancer": [SHARE] * 2,  # with none, everybody
    "region": [SHARE] * 4,
}
SWITCHES = ("hold", "mute", "lead")  # with no value, they toggle


class Action(NamedTuple):
    time: float
    name: str
    values: tuple[float, ...] = ()


def checked_values(name: str, values: Sequence[object]) -> tuple[float, ...]:
    if name not in ACTIONS:
        raise DancebeatError(f"There is no action {name[:40]!r}. Choose from {', '.join(ACTIONS)}.")
    limits = [] if name in (*SWITCHES, "dancer") and not values else ACTIONS[name]
    numbers = tuple(
        float(v) for v, (a, b) in zip(values, limits) if isinstance(v, Real) and a <= float(v) <= b
    )
    if not len(values) == len(numbers) == len(limits):
        if name == "range":
            raise DancebeatError(
                "A tempo range is MIN-MAX, within the trackable {:g}-{:g} BPM.".format(*limits[0])
            )
        wanted = f"{len(limits)} from {limits[0][0]:g} to {limits[0][1]:g}" if limits else "none"
        raise DancebeatError(f"Wrong numbers for {name}: it takes {wanted}.")
    if name == "range" and numbers[1] < NARROWEST_RANGE * numbers[0]:
        raise DancebeatError("A tempo range is MIN-MAX, with MAX at least 5% above MIN.")
    if name == "region" and (min(numbers[2:]) < 0.05 or max(sum(numbers[::2]), sum(numbers[1::2])) > 1.001):
        raise DancebeatError("A region is LEFT,TOP,WIDTH,HEIGHT: inside the picture, at least 0.05 each way.")
    return numbers


def nearest_range(values: Sequence[object]) -> Sequence[object]:
    """Files from 0.2.0 may hold a range anywhere within TEMPO_LIMITS, of which only a part can be tracked."""
    match values:
        case [int() | float() as low, int() | float() as high] if 30 <= low < high <= 360:
            low = min(max(low, TRACKABLE_BPM[0]), TRACKABLE_BPM[1] // NARROWEST_RANGE)
            return low, min(max(high, low * NARROWEST_RANGE), TRACKABLE_BPM[1])
    return values


def split_values(text: str) -> list[float | str]:
    """From text such as "90-140" or "0.2, 0, 0.6, 1"."""
    words = re.split(r"[\s,;]+|(?<=\d)[-:]", text.replace("\N{EN DASH}", "-").strip())
    return [float(w) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", w) else w for w in words if w.strip("-")]


def typed_values(name: str, text: str) -> tuple[float, ...]:
    return checked_values(name, split_values(text))
