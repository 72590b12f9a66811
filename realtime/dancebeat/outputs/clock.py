"""The beat clock. It has a process of its own, so that it never waits for the tracker's hold on the GIL."""

import logging
import os
import pkgutil
import sys
import time
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection

from dancebeat.core.timeline import Timeline
from dancebeat.errors import DancebeatError, one_line
from dancebeat.outputs.output import Output
from dancebeat.outputs.registry import OUTPUTS
from dancebeat.outputs.runner import Runner
from dancebeat.outputs.spec import OutputSpec
from dancebeat.system.child import Child
from dancebeat.system.signals import leave_stopping_to_parent

RESTART_S = 1.0
log = logging.getLogger(__name__)


def open_output(spec: OutputSpec) -> Output:
    return pkgutil.resolve_name(OUTPUTS[spec.kind].implementation)(spec)


def _serve(pipe: Connection, specs: list[OutputSpec]) -> None:
    """Runs until the pipe closes, however the other process ended."""
    leave_stopping_to_parent()
    sys.setswitchinterval(1e-4)
    if sys.platform == "linux":
        with suppress(PermissionError):  # most audio set-ups allow this
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))
    runners = []
    for spec in specs:
        try:
            runners.append(Runner(open_output(spec)))
        except Exception as error:
            pipe.send(
                str(error) if isinstance(error, DancebeatError) else f"--{spec.kind}: {one_line(error)}."
            )
            return
    for runner in runners:
        runner.start()
    told = None
    with suppress(EOFError, OSError):
        while True:
            statuses = {
                runner.output.name: runner.status for runner in runners if runner.output.spec.kind != "lines"
            }
            if statuses != told:
                pipe.send(told := statuses)
            timeline, epoch = pipe.recv()
            for runner in runners:
                runner.output.epoch, runner.timeline = epoch, replace(timeline, time=timeline.time + epoch)
    deadline = time.perf_counter() + 1
    for runner in runners:
        runner.running = False
    for runner in runners:
        runner.join(max(deadline - time.perf_counter(), 0))


class Clock:
    def __init__(self, specs: list[OutputSpec]) -> None:
        self.specs = specs
        self.statuses: dict[str, str] = {}
        self._start()

    def _start(self) -> None:
        self.child, self.started = Child(_serve, self.specs), time.perf_counter()

    def wait_until_ready(self) -> None:
        try:
            answer = self.child.pipe.recv()
        except EOFError:
            answer = "The beat clock did not start. Try the outputs one at a time."
        if isinstance(answer, str):
            raise DancebeatError(answer)
        self.statuses = answer

    def publish(self, timeline: Timeline, epoch: float) -> None:
        """`epoch` is the perf_counter reading, which all processes share, at the Timeline's time 0."""
        try:
            self.child.pipe.send((timeline, epoch))
            while self.child.pipe.poll():
                answer = self.child.pipe.recv()
                self.statuses = answer if isinstance(answer, dict) else dict.fromkeys(self.statuses, answer)
        except (EOFError, OSError):
            if time.perf_counter() - self.started > RESTART_S:
                log.warning("The beat clock stopped; starting it again.")
                self.close()
                self._start()

    def close(self) -> None:
        self.child.close(wait_s=2)
