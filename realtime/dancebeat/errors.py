"""Faults that the user can put right."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dancebeat.core.addresses import without_secrets


class DancebeatError(Exception):
    """Its message is one line that names the cause and says what to do."""

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))


def one_line(error: BaseException) -> str:
    return " ".join(str(getattr(error, "strerror", None) or error).split())[:300] or type(error).__name__


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Parsers fail in many ways on a damaged file; to the user they all mean the same."""
    try:
        yield
    except DancebeatError:
        raise
    except Exception as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else one_line(error)
        raise DancebeatError(f"Cannot read {path} as {kind}: {cause}. Check the path and file.") from error


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        advice = f'In dancebeat\'s folder, run: pip install ".[{extra}]"'
        raise DancebeatError(f"This needs the `{extra}` extra ({one_line(error)}). {advice}") from error
