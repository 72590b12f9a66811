"""Drive an output on simulated time. Its sockets are real; only the clock is not."""

from contextlib import suppress
from itertools import pairwise

from dancebeat.outputs import osc, runner
from dancebeat.outputs.clock import open_output
from dancebeat.outputs.spec import parse_output
from harness import Heard


class Simulation(Heard):
    """Stands in for the `time` module, and for the receiver."""

    def __init__(self, monkeypatch):
        super().__init__()
        self.socket.setblocking(False)
        self.now, self.oversleep = 0.0, 0.0
        for module in (osc, runner):
            monkeypatch.setattr(module, "time", self)

    def perf_counter(self):
        self.now += 1e-5
        return self.now

    time = perf_counter

    def sleep(self, seconds):
        self.now += seconds * (1 + self.oversleep)

    def open(self, kind, text):
        self.runner = runner.Runner(open_output(parse_output(kind, text.format(self.address))))
        return self

    def play(self, timeline, until, each_turn=lambda: None):
        while self.now < until:
            self.runner.timeline = timeline.at(self.now)
            self.runner.turn()
            each_turn()
            with suppress(BlockingIOError):
                while datagram := self.socket.recv(4096):
                    self.hear(self.now, datagram)
        return self

    def follow(self, timelines, each_turn=lambda: None):
        """Each of a tracker's Timelines, from its own time on."""
        for timeline, following in pairwise(timelines):
            self.play(timeline, following.time, each_turn)
        return self
