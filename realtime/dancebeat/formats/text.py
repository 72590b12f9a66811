"""Read text and TOML as people save them."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from dancebeat.errors import DancebeatError, reading

MAX_TEXT_BYTES = 16 << 20
BACKSLASHES = r"Put a path with backslashes in single quotes, as in 'C:\takes\one.mp4'."
TOML_SLIPS = {  # signs of the cause in a line that cannot be read; TextEdit makes the first two by default
    r"^\{\\rtf": "It is rich text. Save it as plain text.",
    "[\u2018-\u201e]": "It has curly quotes. Type straight ones.",
    r"\\": BACKSLASHES,
    "": "Write key = value, with text in quotes, and true or false in lower case.",
}


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    from charset_normalizer import from_bytes

    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise DancebeatError(f"{path} is larger than {limit >> 20} MB, the limit for such a file.")
    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise DancebeatError(f"{path} is not text. Save it as UTF-8.")
    return str(text)


def read_toml(path: Path) -> dict[str, Any]:
    """Keys come back in lower case, with _ for -."""

    def tidy(value: Any) -> Any:
        if not isinstance(value, dict):
            return [tidy(item) for item in value] if isinstance(value, list) else value
        table = {key.lower().replace("-", "_"): tidy(item) for key, item in value.items()}
        if len(table) < len(value):
            raise ValueError("a key is there twice, spelled in two ways")
        return table

    with reading(path, "TOML"):
        try:
            return tidy(tomllib.loads(read_text(path)))
        except tomllib.TOMLDecodeError as error:
            line = error.doc.split("\n")[error.lineno - 1]
            advice = next(advice for sign, advice in TOML_SLIPS.items() if re.search(sign, line))
            raise DancebeatError(f"Cannot read {path} as TOML: {error}. {advice}") from error


def refuse_unknown(keys: Iterable[str], known: Collection[str], where: str) -> None:
    for key in keys:
        if key not in known:
            close = difflib.get_close_matches(key, known, 1)
            advice = f"Did you mean {close[0]!r}?" if close else f"It takes {', '.join(known)}."
            raise DancebeatError(f"Unknown key {key!r} in {where}. {advice}")
