"""A running show: feed to observer to tracker to clock, with the operator's actions in between."""

import logging
import math
import queue
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from dancebeat.core.actions import Action
from dancebeat.core.frames import Frame, Observation
from dancebeat.core.grid import RESTART_S
from dancebeat.core.timeline import BeatCollector, Timeline
from dancebeat.errors import one_line
from dancebeat.formats.recording import Recorder
from dancebeat.outputs.clock import Clock
from dancebeat.sources.feeds import Feed
from dancebeat.tracking.causal import CausalTracker
from dancebeat.vision.observer import Observer

MAX_WAITING = 64
LATEST_FRAME_S = 1.1  # a stream may hold frames back this long
FAULTS_TOLD, FAULTS_FORGOTTEN_S = 5, 2.0
log = logging.getLogger(__name__)


@dataclass
class Show:
    """Monitors on other threads read its attributes, and call `act` and `soon`."""

    feed: Feed
    observer: Observer | None
    tracker: CausalTracker
    clock: Clock
    recorder: Recorder | None
    timeline: Timeline = field(default_factory=Timeline)
    frame: Frame | None = None
    seen: Observation = Observation(0)
    running: bool = True

    def __post_init__(self) -> None:
        self.waiting: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self.beats = BeatCollector()
        self.frame_gap, self.frame_time = 1 / 30, math.nan
        self.fault, self.faults, self.fault_time = "", 0, -math.inf
        self.used: set[str] = set()  # the operator's actions so far

    def now(self) -> float:
        return time.perf_counter() - self.feed.epoch

    @property
    def fps(self) -> float:
        return 1 / self.frame_gap if self.now() - self.frame_time < LATEST_FRAME_S else 0

    @property
    def state(self) -> str:
        return "muted" if self.timeline.muted else self.timeline.state

    @property
    def problem(self) -> str:
        failing = self.faults >= FAULTS_TOLD and time.perf_counter() - self.fault_time < FAULTS_FORGOTTEN_S
        pose_problem = self.observer.pose.problem if self.observer and self.observer.pose else ""
        return self.feed.problem or (f"Vision keeps failing: {self.fault}" if failing else pose_problem)

    def act(self, name: str, values: Sequence[object] = (), ago_s: float = 0) -> None:
        self.soon(partial(self.track, self.tracker.action(self.now() - ago_s, name, values)))
        self.used.add(name)

    def soon(self, work: Callable[[], None]) -> None:
        """Have it done between two frames, on the main thread."""
        if self.waiting.qsize() < MAX_WAITING:
            self.waiting.put(work)

    def run(self, duration: float) -> None:
        self.feed.start()
        end = time.perf_counter() + duration
        while self.running and not self.feed.finished and time.perf_counter() < end:
            event = self.feed.next_event()
            if isinstance(event, Frame | Observation) and not -RESTART_S < event.time - self.frame_time <= 0:
                if 0 < (gap := event.time - self.frame_time) < 1:
                    self.frame_gap += 0.05 * (gap - self.frame_gap)
                self.frame_time = event.time
            if event is None and not self.now() - self.frame_time < LATEST_FRAME_S:
                self.frame, self.seen = None, Observation(0)
                event = Observation(self.now() - LATEST_FRAME_S)  # time passes with no picture too
            if event is not None:
                for seen in self._see(event) if isinstance(event, Frame) else [event]:
                    self.track(seen)
            for _ in range(self.waiting.qsize()):
                self.waiting.get()()

    def _see(self, frame: Frame) -> Iterator[Observation]:
        self.frame = frame
        try:
            yield from self.observer.see(frame) if self.observer else [Observation(frame.time)]
        except Exception as error:  # no single picture is worth the show
            if not self.fault:
                log.warning(f"Skipping a frame that could not be analysed: {one_line(error)}")
            self.faults = 1 + self.faults * (time.perf_counter() - self.fault_time < FAULTS_FORGOTTEN_S)
            self.fault, self.fault_time = one_line(error), time.perf_counter()
            yield Observation(frame.time)

    def track(self, event: Observation | Action) -> None:
        self.timeline = self.tracker.push(event)
        self.clock.publish(self.timeline, self.feed.epoch)
        if isinstance(event, Observation):
            self.seen = event.over(self.seen)
        elif self.observer:
            self.observer.act(event)
        if self.recorder:
            for entry in (*self.beats.advance(self.timeline), event):
                self.recorder.add(entry)

    def close(self) -> None:
        self.feed.close()
        if self.observer:
            self.observer.close()
