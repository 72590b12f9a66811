"""Advice that is worth reading once in a run, not once for each file."""

import logging
from functools import cache

log = logging.getLogger(__name__)


@cache
def say_once(message: str, level: int) -> None:
    log.log(level, message)
