"""Drive one output from the newest Timeline."""

import math
import threading
import time

from dancebeat.core.timeline import GRACE_S, Schedule, Timeline
from dancebeat.errors import one_line
from dancebeat.outputs.output import LostLockPolicy, Output

POLL_S = 0.012  # only time.sleep is precise on every system, and nothing can wake it early
SPIN_S = 0.0004  # a sleeper wakes late by about this much
REST_AFTER_FAULT_S = 0.25
FAULT_SHOWN_S = 3.0


class Runner(threading.Thread):
    def __init__(self, output: Output) -> None:
        super().__init__(daemon=True)
        self.output = output
        self.policy = LostLockPolicy(output.spec.lost or output.lost)
        self.schedule = Schedule(output.pulses_per_beat)
        self.timeline = Timeline(-math.inf)  # on the perf_counter clock; replaced from outside
        self.running = True
        self.fault, self.fault_time = "", -math.inf

    @property
    def status(self) -> str:
        if time.perf_counter() - self.fault_time < FAULT_SHOWN_S:
            return f"failed: {self.fault}"
        return self.output.when_muted if self.timeline.muted else self.output.status

    def run(self) -> None:
        while True:
            stopping = not self.running
            try:
                self.output.close() if stopping else self.turn()
            except Exception as error:  # one output's trouble must stay its own
                self.fault, self.fault_time = one_line(error), time.perf_counter()
                time.sleep(REST_AFTER_FAULT_S)
            if stopping:
                return

    def turn(self) -> None:
        output, now = self.output, time.perf_counter()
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
        time.sleep(max(beat.time - time.perf_counter() - SPIN_S, 0))
        while (now := time.perf_counter()) < beat.time:
            pass
        self.schedule.last = now
        if now - beat.time < 2 * GRACE_S:  # after the machine has stalled, silence is better than a late beat
            output.send(beat, timeline)
