"""Reading text and writing files safely."""

import difflib
import os
import tomllib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dancebeat.errors import DancebeatError, one_line, reading

MAX_TEXT_BYTES = 16 << 20


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a temporary path, which becomes `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        raise DancebeatError(f"{path} is not a plain file. Give the name of a file to write.")
    temporary = path.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise DancebeatError(f"Cannot write {path}: {one_line(error)}.") from error


def write_text(path: Path, text: str) -> None:
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def protect_inputs(output: Path, inputs: Iterable[Path | None]) -> None:
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise DancebeatError(f"{output} is also an input. Choose another output.")


def protect_derived(outputs: Iterable[Path], overwrite: bool) -> None:
    """For files whose names the user did not type."""
    for output in outputs:
        if output.exists() and not overwrite:
            raise DancebeatError(f"{output} already exists. Add --overwrite to replace it, or change -o.")


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    with path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise DancebeatError(f"{path} is larger than {MAX_TEXT_BYTES >> 20} MB, the limit for a text file.")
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
        return tidy(tomllib.loads(read_text(path)))


def refuse_unknown(keys: Iterable[str], known: Collection[str], where: str) -> None:
    for key in keys:
        if key not in known:
            close = difflib.get_close_matches(key, known, 1)
            advice = f"Did you mean {close[0]!r}?" if close else f"It takes {', '.join(known)}."
            raise DancebeatError(f"Unknown key {key!r} in {where}. {advice}")
