"""An output as the user names it: a target, then settings after commas, as in `eos@desk,delay=-20`."""

import re
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from dancebeat.core.actions import TEMPO_LIMITS
from dancebeat.core.addresses import public
from dancebeat.errors import DancebeatError
from dancebeat.outputs.registry import OUTPUTS

MAX_DELAY_MS = 2000
MIDI_NUMBERS = {"energy": (0, 119), "x": (0, 119), "y": (0, 119), "accent": (0, 127), "channel": (1, 16)}


@dataclass(frozen=True)
class OutputSpec:
    kind: str
    target: str = ""
    delay_s: float = 0.0
    lost: str | float | None = None  # "stop", "keep", a fallback BPM, or None for the output's own default
    bundle_s: float | None = None  # how far time-tagged bundles leave early
    transport: bool = False
    beats_per_bar: int = 4
    beside_link: bool = False
    numbers: tuple[tuple[str, int], ...] = ()  # of MIDI controllers, a note and a channel
    text: str = ""  # as the user wrote it

    @property
    def label(self) -> str:
        return f"{self.kind} {self.text}".strip()


def side_by_side(specs: list[OutputSpec], beats_per_bar: int) -> list[OutputSpec]:
    """Tell each output what it must know of the show."""
    with_link = any(spec.kind == "link" for spec in specs)
    return [
        replace(
            spec, beats_per_bar=beats_per_bar, beside_link=with_link and "ableton@" in spec.target.lower()
        )
        for spec in specs
    ]


def parse_output(kind: str, text: str) -> OutputSpec:
    if kind != "midi" and re.search(r"://|\w\w:[^\\]*@", text):
        raise DancebeatError(f"--{kind} takes HOST:PORT, with no URL, user name or password.")
    spec, settings = OutputSpec(kind, text=text.strip()), OUTPUTS[kind].settings
    for index, part in enumerate(filter(None, (part.strip() for part in text.split(",")))):
        name, equals, value = (word.strip().lower() for word in part.partition("="))
        if index == 0 and not equals and name != "transport" and kind != "link":
            spec = replace(spec, target=part)
        elif name not in settings:
            raise DancebeatError(f"--{kind} has no setting {name!r}. It takes {', '.join(settings)}.")
        elif name == "transport":
            spec = replace(spec, transport=value not in ("0", "no", "off", "false"))
        elif name == "lost":
            lost = (
                value
                if value in ("stop", "keep")
                else _number(value, TEMPO_LIMITS, "lost= takes stop, keep or a BPM")
            )
            spec = replace(spec, lost=lost)
        elif name in MIDI_NUMBERS:
            number = int(_number(value, MIDI_NUMBERS[name], f"{name}= takes a number"))
            spec = replace(spec, numbers=(*spec.numbers, (name, number)))
        elif name == "delay":
            spec = replace(
                spec,
                delay_s=_number(value, (-MAX_DELAY_MS, MAX_DELAY_MS), "delay= takes milliseconds") / 1000,
            )
        else:
            spec = replace(
                spec, bundle_s=_number(value or "50", (0, MAX_DELAY_MS), "bundle= takes milliseconds") / 1000
            )
    return replace(spec, target=OUTPUTS[kind].prefix + spec.target)


def _number(text: str, limits: tuple[float, float], rule: str) -> float:
    if not re.fullmatch(r"[-+]?\d+(\.\d*)?", text) or not limits[0] <= float(text) <= limits[1]:
        raise DancebeatError(f"{rule} from {limits[0]:g} to {limits[1]:g}, not {text!r}.")
    return float(text)


def parse_address(text: str, default_port: int | None) -> tuple[str, int]:
    """HOST:PORT, HOST or PORT. The host is loopback unless it is given."""
    try:
        parts = urlsplit(f"//:{text}" if text.isdigit() else f"//{text}")
        port = default_port if parts.port is None else parts.port
        if not port or parts.path or parts.username:
            raise ValueError
    except ValueError:
        shown = public(text) if re.search("[@/?]", text) else text
        raise DancebeatError(
            f"{shown!r} is not an address. Write HOST:PORT, such as 127.0.0.1:9000."
        ) from None
    return parts.hostname or "127.0.0.1", port


def resolve(host: str, port: int) -> tuple[int, tuple[str, int]]:
    """The socket family and numeric address, IPv4 first: few show programs listen on IPv6."""
    import socket

    try:
        family, *_, address = min(socket.getaddrinfo(host, port), key=lambda found: found[0])
    except OSError, UnicodeError:
        raise DancebeatError(
            f"Cannot find the host {host!r}. Check the name, or give its IP address."
        ) from None
    return family, (str(address[0]), port)
