"""Work through many inputs at once. One bad file does not stop the rest."""

import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from logging.handlers import BufferingHandler
from multiprocessing import active_children, get_context
from pathlib import Path

from tqdm import tqdm

from dancebeat.errors import DancebeatError, one_line
from dancebeat.system.notices import say_once

MAX_WORKERS = 4  # each one holds its own models and decoder


def each[T](
    work: Callable[[Path], T], inputs: list[Path], set_up: Callable[[], None]
) -> Iterator[tuple[Path, T | DancebeatError]]:
    """Each input's result, or its error, in order."""
    if len(inputs) <= 1:
        yield from ((path, attempt(work, path)) for path in inputs)
        return
    workers = min(os.process_cpu_count() or 1, MAX_WORKERS, len(inputs))
    pool = ProcessPoolExecutor(workers, get_context("spawn"), set_up)
    try:
        futures = [pool.submit(_attempt_quietly, work, path) for path in inputs]
        for path, future in zip(inputs, tqdm(futures, unit="file", disable=None, leave=False)):
            if isinstance(future.exception(), BrokenProcessPool):  # a decoder crashed; was it on this file?
                with ProcessPoolExecutor(1, get_context("spawn"), set_up) as alone:
                    future = alone.submit(_attempt_quietly, work, path)
            if isinstance(future.exception(), BrokenProcessPool):
                yield path, DancebeatError(f"{path} crashed its worker.")
                continue
            result, notices = future.result()
            for notice in notices:
                say_once(*notice)
            yield path, result
    except BaseException:
        for child in active_children():
            child.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _attempt_quietly[T](
    work: Callable[[Path], T], path: Path
) -> tuple[T | DancebeatError, list[tuple[str, int]]]:
    """With what it logged, so that the parent can leave out what another worker has said."""
    logging.getLogger("dancebeat").handlers = [held := BufferingHandler(capacity=1000)]
    return attempt(work, path), [(record.getMessage(), record.levelno) for record in held.buffer]


def attempt[T](work: Callable[[Path], T], path: Path) -> T | DancebeatError:
    try:
        return work(path)
    except DancebeatError as error:
        return error
    except OSError as error:
        return DancebeatError(f"{error.filename or path}: {one_line(error)}.")
    except Exception as error:
        return DancebeatError(f"{path} failed with {type(error).__name__}: {one_line(error)}.")
    except SystemExit:  # a worker was told to stop; the pool would hand it the next file
        os._exit(130)  # the stack has unwound, so no half-written file is left
