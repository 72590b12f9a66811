"""The beat clock. It has a process of its own, so that it never waits for the tracker's hold on the GIL."""

import logging
import os
import pkgutil
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from dancebeat.core.timeline import Timeline
from dancebeat.errors import DancebeatError, one_line
from dancebeat.outputs.output import Output
from dancebeat.outputs.registry import OUTPUTS
from dancebeat.outputs.runner import Runner
from dancebeat.outputs.spec import OutputSpec
from dancebeat.system.child import Child
from dancebeat.system.signals import leave_stopping_to_parent

RESTART_S, RETRY_S = 1.0, 3.0
log = logging.getLogger(__name__)


class Status(NamedTuple):
    spec: OutputSpec
    name: str
    text: str


def open_output(spec: OutputSpec) -> Output:
    try:
        return pkgutil.resolve_name(OUTPUTS[spec.kind].implementation)(spec)
    except DancebeatError:
        raise
    except Exception as error:
        raise DancebeatError(f"--{spec.kind}: {one_line(error)}.") from error


class _Slot:
    """An output on its own thread. It is tried again until it opens, and the others never wait for it."""

    def __init__(self, spec: OutputSpec) -> None:
        self.spec, self.problem = spec, "opening"
        self.runner: Runner | None = None
        self.tried, self.closing = threading.Event(), threading.Event()
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    def _run(self) -> None:
        while not self.runner and not self.closing.wait(RETRY_S * self.tried.is_set()):
            try:
                self.runner = Runner(open_output(self.spec))
            except DancebeatError as error:
                self.problem = str(error)
            self.tried.set()
        if self.runner:
            self.runner.run(self.closing)

    @property
    def status(self) -> Status:
        if self.runner:
            return Status(self.spec, self.runner.output.name, self.runner.status)
        return Status(self.spec, f"{self.spec.kind} {self.spec.target}".strip(), self.problem)


def _serve(pipe: Connection, specs: list[OutputSpec]) -> None:
    """Runs until the pipe closes, however the other process ended."""
    leave_stopping_to_parent()
    sys.setswitchinterval(1e-4)
    if sys.platform == "linux":
        with suppress(PermissionError):  # most audio set-ups allow this
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))
    slots = {spec: _Slot(spec) for spec in dict.fromkeys(specs)}
    with suppress(EOFError, OSError):
        pipe.send([slot.problem for slot in slots.values() if slot.tried.wait() and not slot.runner])
        told = None
        while True:
            if told != (statuses := [slot.status for spec, slot in slots.items() if spec.kind != "lines"]):
                pipe.send(told := statuses)
            match pipe.recv():
                case "timeline", timeline, epoch:
                    for slot in slots.values():
                        if slot.runner:
                            slot.runner.receive(timeline, epoch)
                case "test", spec if spec in slots and (runner := slots[spec].runner):
                    runner.at_once(runner.output.test)
                case "outputs", wanted:
                    _close([slot for spec, slot in slots.items() if spec not in wanted], wait_s=0.3)
                    slots = {spec: slots.get(spec) or _Slot(spec) for spec in dict.fromkeys(wanted)}
    _close(list(slots.values()), wait_s=1)


def _close(slots: list[_Slot], wait_s: float) -> None:
    deadline = time.perf_counter() + wait_s
    for slot in slots:
        slot.closing.set()
    for slot in slots:
        slot.thread.join(max(deadline - time.perf_counter(), 0))


class Clock:
    def __init__(self, specs: list[OutputSpec]) -> None:
        self.specs, self.sending = specs, threading.Lock()
        self.statuses: list[Status] = []
        self._start()

    def _start(self) -> None:
        self.child, self.started = Child(_serve, self.specs), time.perf_counter()

    def wait_until_ready(self) -> None:
        try:
            problems = self.child.pipe.recv()
        except EOFError:
            problems = ["The beat clock did not start. Try the outputs one at a time."]
        if problems:
            raise DancebeatError(problems[0])

    def publish(self, timeline: Timeline, epoch: float) -> None:
        """`epoch` is the perf_counter reading, which all processes share, at the Timeline's time 0."""
        self._tell("timeline", timeline, epoch)

    def set_outputs(self, specs: list[OutputSpec]) -> None:
        """Those that stay go on undisturbed."""
        self.specs = specs
        self._tell("outputs", specs)

    def test(self, spec: OutputSpec) -> None:
        self._tell("test", spec)

    def _tell(self, *message: Any) -> None:
        with self.sending:
            try:
                self.child.pipe.send(message)
                while self.child.pipe.poll():
                    self.statuses = [found for found in self.child.pipe.recv() if isinstance(found, Status)]
            except EOFError, OSError:
                if time.perf_counter() - self.started > RESTART_S:
                    log.warning("The beat clock stopped; starting it again.")
                    self.close()
                    self._start()

    def close(self) -> None:
        self.child.close(wait_s=2)
