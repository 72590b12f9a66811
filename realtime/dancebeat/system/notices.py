"""What the user is told while a command runs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from logging.handlers import QueueHandler, QueueListener
from queue import SimpleQueue

log = logging.getLogger(__name__)


@cache
def say_once(message: str, level: int) -> None:
    """For advice that is worth reading once in a run, not once for each file."""
    log.log(level, message)


@contextmanager
def logging_in_background() -> Iterator[None]:
    """A terminal that is paused, or a pipe that nobody reads, then holds up only the messages."""
    ours, waiting = logging.getLogger("dancebeat"), SimpleQueue[logging.LogRecord]()
    with QueueListener(waiting, *(direct := ours.handlers)):
        ours.handlers = [QueueHandler(waiting)]
        try:
            yield
        finally:
            ours.handlers = direct
