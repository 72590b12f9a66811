"""Keep the computer from sleeping, as a laptop does when nobody has touched it for some minutes."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from wakepy import keep

log = logging.getLogger(__name__)


@contextmanager
def kept_awake() -> Iterator[None]:
    """The screen too, because many Windows laptops go to standby when it goes dark."""
    request = keep.presenting(on_fail="pass").__enter__()
    if not request.active:
        log.info("Cannot keep this computer awake. Turn off its sleep before a show.")
    try:
        yield
    finally:
        with suppress(RuntimeError):  # the desktop has ended first, and the request with it
            request.__exit__(None, None, None)
