"""A running show: feed to observer to tracker to clock, with the operator's actions in between."""

import logging
import math
import queue
import time
from collections.abc import Iterator, Sequence

from dancebeat.core.actions import Action
from dancebeat.core.frames import Frame, Observation
from dancebeat.core.grid import RESTART_S
from dancebeat.core.timeline import BeatCollector, Timeline
from dancebeat.errors import one_line
from dancebeat.formats.recording import Recorder
from dancebeat.outputs.clock import Clock
from dancebeat.sources.feeds import CameraFeed, ReplayFeed
from dancebeat.tracking.causal import CausalTracker
from dancebeat.vision.observer import Observer

MAX_WAITING_ACTIONS = 64
log = logging.getLogger(__name__)


class Show:
    """Monitors on other threads read its attributes and call `act`."""

    def __init__(
        self,
        feed: CameraFeed | ReplayFeed,
        observer: Observer | None,
        tracker: CausalTracker,
        clock: Clock,
        recorder: Recorder | None,
    ) -> None:
        self.feed, self.observer, self.tracker, self.clock, self.recorder = (
            feed,
            observer,
            tracker,
            clock,
            recorder,
        )
        self.actions: queue.SimpleQueue[Action] = queue.SimpleQueue()
        self.beats = BeatCollector()
        self.timeline = Timeline()
        self.frame: Frame | None = None
        self.seen = Observation(0)
        self.frame_gap, self.frame_time = 1 / 30, math.nan
        self.running, self.vision_failed = True, False

    def now(self) -> float:
        return time.perf_counter() - self.feed.epoch

    @property
    def fps(self) -> float:
        return 1 / self.frame_gap if self.now() - self.frame_time < 1 else 0

    @property
    def state(self) -> str:
        return "muted" if self.timeline.muted else self.timeline.state

    def act(self, name: str, values: Sequence[object] = ()) -> None:
        action = self.tracker.action(self.now(), name, values)
        if self.actions.qsize() < MAX_WAITING_ACTIONS:
            self.actions.put(action)

    def run(self, duration: float) -> None:
        self.feed.start()
        end = time.perf_counter() + duration
        while self.running and not self.feed.finished and time.perf_counter() < end:
            event = self.feed.next_event()
            if isinstance(event, Frame | Observation) and not -RESTART_S < event.time - self.frame_time <= 0:
                if 0 < (gap := event.time - self.frame_time) < 1:
                    self.frame_gap += 0.05 * (gap - self.frame_gap)
                self.frame_time = event.time
            if event is None and not self.now() - self.frame_time < 0.2:
                event = Observation(self.now() - 0.1)  # time passes with no picture too
            if event is not None:
                for seen in self._see(event) if isinstance(event, Frame) else [event]:
                    self._track(seen)
            for _ in range(self.actions.qsize()):
                self._track(self.actions.get())

    def _see(self, frame: Frame) -> Iterator[Observation]:
        self.frame = frame
        try:
            yield from self.observer.see(frame) if self.observer else [Observation(frame.time)]
        except Exception as error:  # no single picture is worth the show
            if not self.vision_failed:
                log.warning(f"Skipping a frame that could not be analysed: {one_line(error)}")
            self.vision_failed = True
            yield Observation(frame.time)

    def _track(self, event: Observation | Action) -> None:
        self.timeline = self.tracker.push(event)
        self.clock.publish(self.timeline, self.feed.epoch)
        if isinstance(event, Observation):
            self.seen = event.over(self.seen)
        elif self.observer:
            self.observer.act(event)
        if self.recorder:
            for entry in (*self.beats.advance(self.timeline), event):
                self.recorder.add(entry)
