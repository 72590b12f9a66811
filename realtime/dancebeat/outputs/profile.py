"""OSC profiles: TOML files that say which message leaves on which event."""

import math
import re
import string
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dancebeat.errors import DancebeatError, reading
from dancebeat.formats.text import read_toml, refuse_unknown

PROFILES = Path(__file__).parent / "profiles"
EVENTS: tuple[str, ...] = (
    "beat",
    "bar",
    "resync",
    "tempo",
    "tick",
    "lock",
    "state",
    "start",
    "continue",
    "stop",
)
EVENTS += ("movement", "accent", "pose")
Values = dict[str, Any]
AT_REST: Values = {"count": 0, "bar": 1, "bpm": 120.0, "phase": 0.0, "confidence": 0.0, "locked": 0}
AT_REST |= {"state": "idle", "energy": 0.0, "x": 0.5, "y": 0.5, "strength": 0.0, "age": 0.0}
POSES = "{poses}"  # stands for many arguments
POWERS = (0.1, 10)


@dataclass(frozen=True)
class Message:
    on: str
    address: str
    args: list[Any]
    release: list[Any] | None  # sent to the same address a moment later, as a button comes back up


@dataclass(frozen=True)
class Profile:
    events: dict[str, list[Message]]
    port: int | None = None
    lost: str = "stop"
    check: dict[str, Any] | None = None


def fill(argument: Any, values: Values) -> int | float | str:
    """A constant, "{bpm}" for that number, text with {bpm:.1f} in it, or a table that scales one."""
    if isinstance(argument, dict):
        refuse_unknown(argument, ("value", "add", "power", "multiply", "divide"), "a scaled argument")
        number, power = values[argument["value"]] + argument.get("add", 0), argument.get("power", 1)
        if not POWERS[0] <= power <= POWERS[1]:
            raise ValueError("`power` must be from {} to {}".format(*POWERS))
        number = math.copysign(abs(number) ** power, number)
        return float(number * argument.get("multiply", 1) / argument.get("divide", 1))
    if not isinstance(argument, str):
        return argument + 0  # true and false become 1 and 0: lighting programs drop OSC's T and F
    for _, name, style, _ in string.Formatter().parse(argument):
        if name is not None and (name not in values or not re.fullmatch(r"\d{0,2}(\.\d)?[df]?", style or "")):
            raise ValueError(f"{argument!r} may only use {', '.join(values)}, with a format such as 04.0f")
    return values[argument[1:-1]] if re.fullmatch(r"\{\w+\}", argument) else argument.format(**values)


def fill_all(arguments: list[Any], values: Values) -> list[int | float | str]:
    return [
        item
        for argument in arguments
        for item in (values.get("poses", ()) if argument == POSES else [fill(argument, values)])
    ]


def shipped_profiles() -> dict[str, Path]:
    return {path.stem: path for path in sorted(PROFILES.glob("*.toml"))}


def load_profile(name: str) -> Profile:
    """A shipped profile by its name, or a user's by its path."""
    shipped = shipped_profiles()
    path = shipped.get(name.lower(), Path(name))
    if not path.is_file():
        raise DancebeatError(
            f"There is no OSC profile {name!r}. Choose from {', '.join(shipped)}, or give a file."
        )
    with reading(path, "an OSC profile"):
        table = read_toml(path)
        refuse_unknown(table, ("message", "port", "lost", "check"), str(path))
        if table.get("lost", "stop") not in ("stop", "keep"):
            raise ValueError("`lost` must be stop or keep")
        if "check" in table and table["check"].keys() != {"address", "reply_port", "advice"}:
            raise ValueError("[check] needs address, reply_port and advice")
        events: dict[str, list[Message]] = {}
        for entry in table.pop("message"):
            message = _message(entry, path)
            events.setdefault(message.on, []).append(message)
        return Profile(events, **table)


def _message(entry: dict[str, Any], path: Path) -> Message:
    refuse_unknown(entry, ("on", "address", "args", "release"), str(path))
    message = Message(entry["on"].lower(), entry["address"], entry.get("args", []), entry.get("release"))
    if message.on not in EVENTS:
        raise ValueError(f"`on` must be one of {', '.join(EVENTS)}, not {message.on!r}")
    if not message.address.startswith("/"):
        raise ValueError(f"the address {message.address!r} must start with /")
    if not isinstance(message.args, list) or not isinstance(message.release or [], list):
        raise ValueError("`args` and `release` must be lists, in [brackets]")
    fill(message.address, AT_REST)
    fill_all([*message.args, *(message.release or [])], AT_REST)
    return message
