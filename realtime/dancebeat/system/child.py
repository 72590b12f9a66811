"""Work in a process of its own, at the other end of a pipe."""

import multiprocessing
from collections.abc import Callable


class Child:
    """Runs `serve(pipe, *arguments)`, which should return when its pipe closes."""

    def __init__(self, serve: Callable[..., None], *arguments: object) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(theirs, *arguments), daemon=True)
        self.process.start()
        theirs.close()

    def close(self, wait_s: float) -> None:
        self.pipe.close()
        self.process.join(wait_s)
        self.process.kill()
