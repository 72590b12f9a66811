"""Run the stages of a pipeline side by side."""

import queue
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any


def prefetch_in_batches[T](items: Iterable[T], size: int) -> Iterator[T]:
    """For small items, where waking the other thread for each one would cost more than making it."""
    remaining = iter(items)
    for batch in prefetch(iter(lambda: list(islice(remaining, size)), [])):
        yield from batch


def prefetch[T](items: Iterable[T], depth: int = 4) -> Generator[T]:
    """The same items, made ahead in another thread. Its exceptions surface here."""
    made: queue.Queue[tuple[bool, Any]] = queue.Queue(depth)
    abandoned = threading.Event()

    def make() -> None:
        try:
            for item in items:
                made.put((True, item))
                if abandoned.is_set():
                    return
            made.put((False, None))
        except BaseException as error:
            made.put((False, error))

    thread = threading.Thread(target=make, daemon=True)
    thread.start()
    try:
        while (entry := made.get())[0]:
            yield entry[1]
        if entry[1]:
            raise entry[1]
    finally:
        abandoned.set()
        with suppress(queue.Empty):
            while True:
                made.get_nowait()
        thread.join(2)  # native code that is still running when Python exits aborts the process
