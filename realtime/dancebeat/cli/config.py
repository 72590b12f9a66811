"""show.toml: the options of dancebeat-live under their own names."""

import argparse
import logging
import os
import re
from pathlib import Path
from typing import Any

from dancebeat.core.actions import nearest_range, split_values
from dancebeat.core.addresses import is_address, public
from dancebeat.errors import DancebeatError
from dancebeat.formats.text import BACKSLASHES, read_toml, refuse_unknown
from dancebeat.options import SETS
from dancebeat.outputs.registry import OPTIONS

SOURCES = ("camera", "replay", "demo")
REPEATABLE = ("midi_map", "model", *(name for name, kind in OPTIONS.items() if kind.repeatable))
PATHS = ("replay", "record", "pose_model", "openpose_models", "model")
NOT_SAVED = ("config", "record", "duration", "ui_token")  # these belong to one run, or are secret
NO_SECRETS = """\
# The address of the camera, {}, is left out, because it may hold a password or a key.
# Give it each time: dancebeat-live --config show.toml --camera "ADDRESS"
"""
log = logging.getLogger(__name__)


def with_config(parser: argparse.ArgumentParser, given: argparse.Namespace) -> argparse.Namespace:
    """The file's options, wherever the command line is silent."""
    table = read_toml(given.config)
    defaults = vars(parser.parse_args([]))
    refuse_unknown(table, [key for key in defaults if key != "config"], str(given.config))
    words = [word for key, value in table.items() for word in _words(key, value, given.config)]
    parser.prog += f": in {given.config}"
    merged = vars(parser.parse_args(words))
    typed = {key: value for key, value in vars(given).items() if value != defaults[key]}
    if typed.keys() & SOURCES:
        merged |= {key: defaults[key] for key in SOURCES}
    return argparse.Namespace(**merged | typed)


def _words(key: str, value: Any, file: Path) -> list[str]:
    flag = "--" + key.replace("_", "-")
    if isinstance(value, bool):
        return [flag] * value
    if isinstance(value, list) and key in REPEATABLE:
        return [word for item in value for word in _words(key, item, file)]
    if isinstance(value, dict):
        raise DancebeatError(f"{key} in {file} must be a plain value, as on the command line, not a table.")
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    if key in PATHS and re.search(r"[\b\t\n\f\r\x1b]", text):  # as in "D:\takes"
        raise DancebeatError(f"{key} in {file} reads as {text!r}. {BACKSLASHES}")
    if key == "bpm" and list(usable := nearest_range(split_values(text))) != split_values(text):
        text = "-".join(map(str, usable))
        log.warning(f"The bpm in {file} goes beyond what can be tracked; using {text}.")
    elif key in PATHS and not text.startswith("~") and not (key == "model" and text.lower() in SETS):
        text = str(file.parent / text)
    elif key == "osc" and ".toml@" in text.lower():
        text = os.path.join(file.parent, text)  # noqa: PTH118 - the rest of the text is not a path
    return [f"{flag}={text}"]


def config_text(args: argparse.Namespace, changed: dict[str, Any]) -> str:
    import tomli_w

    def plain(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        if isinstance(value, str) and ".toml@" in value.lower():
            return os.path.join(Path.cwd(), value)  # noqa: PTH118
        if isinstance(value, Path) and str(value).lower() in SETS:
            return str(value)
        return str(value.absolute()) if isinstance(value, Path) else True if value == "" else value

    options = vars(args) | changed
    camera = options["camera"] or ""
    secret = is_address(camera) and public(camera) != camera
    left_out = (*NOT_SAVED, "camera") if secret else NOT_SAVED
    saved = {
        k: plain(v) for k, v in options.items() if v is not None and v is not False and k not in left_out
    }
    return NO_SECRETS.format(public(camera)) * secret + tomli_w.dumps(saved)
