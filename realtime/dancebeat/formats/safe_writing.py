"""Write a file whole or not at all, and never over one that the user wants to keep."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dancebeat.errors import DancebeatError, one_line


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


def check_writable(outputs: Iterable[Path], overwrite: bool) -> None:
    """Before any work is spent on them: each needs a folder, and replaces a file only if told to."""
    for output in outputs:
        if not (nearest := next(filter(Path.exists, output.parents), Path())).is_dir():
            raise DancebeatError(f"Cannot write {output}: {nearest} is a file, not a folder. Change -o.")
        if output.exists() and not overwrite:
            raise DancebeatError(f"{output} already exists. Add --overwrite to replace it, or change -o.")
