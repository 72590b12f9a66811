"""OSC profiles: TOML files that say which message leaves on which event."""

import re
import string
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dancebeat.errors import DancebeatError, reading
from dancebeat.formats.text import read_toml, refuse_unknown

PROFILES = Path(__file__).parent / "profiles"
EVENTS = ("beat", "bar", "resync", "tempo", "tick", "lock", "state", "start", "stop")
Values = dict[str, Any]
EXAMPLE: Values = {
    "count": 1,
    "bar": 1,
    "bpm": 120.0,
    "phase": 0.0,
    "confidence": 1.0,
    "locked": 1,
    "state": "locked",
}


@dataclass(frozen=True)
class Message:
    on: str
    address: str
    args: list[Any]
    release: list[Any] | None  # sent to the same address a moment later, as a button comes back up


@dataclass(frozen=True)
class Profile:
    messages: list[Message]
    port: int | None = None
    lost: str = "stop"
    check: dict[str, Any] | None = None


def fill(argument: Any, values: Values) -> int | float | str:
    """A constant, "{bpm}" for that number, text with {bpm:.1f} in it, or {value, add, multiply, divide}."""
    if isinstance(argument, dict):
        refuse_unknown(argument, ("value", "add", "multiply", "divide"), "a scaled argument")
        number = values[argument["value"]] + argument.get("add", 0)
        return float(number * argument.get("multiply", 1) / argument.get("divide", 1))
    if not isinstance(argument, str):
        return argument + 0  # true and false become 1 and 0: lighting programs drop OSC's T and F
    for _, name, style, _ in string.Formatter().parse(argument):
        if name is not None and (name not in values or not re.fullmatch(r"\d{0,2}(\.\d)?[df]?", style or "")):
            raise ValueError(f"{argument!r} may only use {', '.join(values)}, with a format such as 04.0f")
    return values[argument[1:-1]] if re.fullmatch(r"\{\w+\}", argument) else argument.format(**values)


def load_profile(name: str) -> Profile:
    """A shipped profile by its name, or a user's by its path."""
    shipped = {path.stem: path for path in sorted(PROFILES.glob("*.toml"))}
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
        return Profile([_message(entry, path) for entry in table.pop("message")], **table)


def _message(entry: dict[str, Any], path: Path) -> Message:
    refuse_unknown(entry, ("on", "address", "args", "release"), str(path))
    message = Message(entry["on"].lower(), entry["address"], entry.get("args", []), entry.get("release"))
    if message.on not in EVENTS:
        raise ValueError(f"`on` must be one of {', '.join(EVENTS)}, not {message.on!r}")
    if not message.address.startswith("/"):
        raise ValueError(f"the address {message.address!r} must start with /")
    if not isinstance(message.args, list) or not isinstance(message.release or [], list):
        raise ValueError("`args` and `release` must be lists, in [brackets]")
    for argument in (message.address, *message.args, *(message.release or [])):
        fill(argument, EXAMPLE)
    return message
