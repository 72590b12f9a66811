"""Drive one output from the newest Timeline."""

import math
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from dancebeat.core.timeline import GRACE_S, Schedule, Timeline
from dancebeat.errors import one_line
from dancebeat.outputs.output import LostLockPolicy, Output

POLL_S = 0.012  # only time.sleep is precise on every system, and nothing can wake it early
SPIN_S = 0.00008  # a sleeper wakes this late; a longer spin only keeps the other outputs from the GIL
GIVE_WAY_S = 0.002  # after a beat, the other outputs need the GIL to send the same one
REST_AFTER_FAULT_S = 0.25
FAULT_SHOWN_S = 3.0
MAX_URGENT = 4


def _wait_until(moment: float) -> None:
    """In halves, because macOS saves power by lengthening each sleep in proportion."""
    while (left := moment - time.perf_counter() - SPIN_S) > 0:
        time.sleep(left / 2 if left > 2 * SPIN_S else left)
    while time.perf_counter() < moment:
        pass


class Runner:
    def __init__(self, output: Output) -> None:
        self.output = output
        self.policy = LostLockPolicy(output.spec.lost, output.lost)
        self.schedule = Schedule(output.pulses_per_beat)
        self.timeline = Timeline(-math.inf)  # on the perf_counter clock
        self.urgent: queue.SimpleQueue[Callable[[float], None] | None] = queue.SimpleQueue()
        self.fault, self.fault_time = "", -math.inf

    @property
    def status(self) -> str:
        if time.perf_counter() - self.fault_time < FAULT_SHOWN_S:
            return f"failed: {self.fault}"
        return self.output.when_muted if self.timeline.muted else self.output.status

    def receive(self, timeline: Timeline, epoch: float) -> None:
        before, movement = self.timeline.movement, timeline.movement
        self.output.epoch, self.timeline = epoch, replace(timeline, time=timeline.time + epoch)
        if timeline.muted:
            return
        if movement.accent and movement.accent != before.accent:
            self.at_once(
                partial(self.output.accent, movement.accent._replace(time=movement.accent.time + epoch))
            )
        if movement.joints != before.joints:
            self.at_once(partial(self.output.pose, movement))

    def at_once(self, send: Callable[[float], None]) -> None:
        """For what cannot wait until the next turn. It is dropped if the output is stuck."""
        if self.urgent.qsize() < MAX_URGENT:
            self.urgent.put(send)

    def run(self, closing: threading.Event) -> None:
        threading.Thread(target=self._send_urgent, daemon=True).start()
        while not closing.is_set():
            self._guarded(self.turn)
        self.urgent.put(None)
        self._guarded(self.output.close)

    def _send_urgent(self) -> None:
        while send := self.urgent.get():
            self._guarded(partial(send, time.perf_counter()))

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # one output's trouble must stay its own
            self.fault, self.fault_time = one_line(error), time.perf_counter()
            time.sleep(REST_AFTER_FAULT_S)

    def turn(self) -> None:
        output, now = self.output, time.perf_counter()
        if now < (resumes := self.schedule.last + GIVE_WAY_S):
            time.sleep(resumes - now)
            return
        if math.isinf(self.timeline.time):
            time.sleep(POLL_S)
            return
        output.dancing = self.timeline.plays_at(now)
        timeline = self.policy.apply(self.timeline, now).delayed(output.spec.delay_s - output.lead_s)
        timeline = output.update(timeline, now)
        now = time.perf_counter()
        beat = self.schedule.upcoming(timeline, now)
        if beat is None or beat.time - now > 1.5 * POLL_S:
            time.sleep(POLL_S)
            return
        output.prepare(beat, timeline)
        _wait_until(beat.time)
        self.schedule.sent(beat, now := time.perf_counter())
        if now - beat.time < 2 * GRACE_S:  # after the machine has stalled, silence is better than a late beat
            output.send(beat, timeline)
