"""Run a command over its inputs, and report on each."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tqdm import tqdm

from dancebeat.cli.common import set_up_process
from dancebeat.errors import DancebeatError
from dancebeat.system.batch import attempt, each
from dancebeat.system.signals import stop_with_parent


def _set_up_worker() -> None:
    set_up_process()
    stop_with_parent()


def for_each[T](
    work: Callable[[argparse.Namespace, Path], T],
    args: argparse.Namespace,
    inputs: list[Path],
    report: Callable[[Path, T], None] = lambda path, result: tqdm.write(f"{path}: {result}"),
    failed: Callable[[Path, DancebeatError], None] = lambda path, error: None,
    check: Callable[[argparse.Namespace, Path], None] = lambda args, path: None,
) -> int:
    """The exit status: 1 if any input failed. Every input is checked before work starts on any."""
    told = set()

    def complain(path: Path, error: DancebeatError) -> None:
        failed(path, error)
        if str(error) not in told:  # a wrong model would say the same of every input
            told.add(str(error))
            tqdm.write(f"dancebeat: {error}", file=sys.stderr)

    accepted = []
    for path in inputs:
        error = attempt(partial(check, args), path)
        complain(path, error) if error else accepted.append(path)
    for path, result in each(partial(work, args), accepted, _set_up_worker):
        complain(path, result) if isinstance(result, DancebeatError) else report(path, result)
    return int(bool(told))
