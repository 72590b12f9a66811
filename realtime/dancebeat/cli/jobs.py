"""Run a command over its inputs, and report on each."""

import argparse
import logging
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from dancebeat.cli.common import options_from, set_up_process
from dancebeat.errors import DancebeatError
from dancebeat.sources.inputs import VIDEO_SUFFIXES
from dancebeat.system.batch import each
from dancebeat.system.signals import stop_with_parent
from dancebeat.vision.observer import HOW_TO_ADD_POSE, lacks_pose

T = TypeVar("T")


def _set_up_worker() -> None:
    set_up_process()
    logging.getLogger("dancebeat").setLevel(logging.WARNING)  # advice is worth reading only once
    stop_with_parent()


def for_each(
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
        try:
            check(args, path)
            accepted.append(path)
        except DancebeatError as error:
            complain(path, error)
    has_video = any(path.suffix.lower() in VIDEO_SUFFIXES for path in accepted)
    if len(accepted) > 1 and has_video and lacks_pose(options_from(args)):
        print(HOW_TO_ADD_POSE, file=sys.stderr)
    for path, result in each(partial(work, args), accepted, _set_up_worker):
        complain(path, result) if isinstance(result, DancebeatError) else report(path, result)
    return int(bool(told))
