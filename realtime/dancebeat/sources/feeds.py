"""Live input. A feed gives each event when its time comes; show time is perf_counter minus its `epoch`."""

import time
from collections.abc import Iterable

from dancebeat.core.actions import Action
from dancebeat.core.frames import Frame, Observation
from dancebeat.core.grid import RESTART_S
from dancebeat.errors import DancebeatError
from dancebeat.sources.camera import Camera
from dancebeat.sources.capture import CameraSettings
from dancebeat.system.threads import prefetch

Event = Frame | Observation | Action
PATIENCE_S = 0.05  # the longest that a feed keeps the show waiting
MAX_PAUSE_S = 30.0  # a longer gap in a file is a jump of its timestamps


class NoFeed:
    """Until a camera is chosen on the page."""

    finished, problem = False, "No camera yet. Choose one under Set-up."

    def __init__(self, epoch: float = 0) -> None:
        self.epoch = epoch

    def start(self) -> None:
        self.epoch = time.perf_counter()

    def next_event(self) -> Event | None:
        time.sleep(PATIENCE_S)
        return None

    def close(self) -> None:
        pass


class CameraFeed:
    finished = False

    def __init__(self, settings: CameraSettings, epoch: float = 0) -> None:
        self.camera, self.epoch = Camera(settings), epoch

    @property
    def problem(self) -> str:
        return self.camera.problem

    def start(self) -> None:
        self.epoch = time.perf_counter()

    def next_event(self) -> Event | None:
        frame = self.camera.next_frame(PATIENCE_S)
        return frame and Frame(frame.time - self.epoch, frame.image)

    def close(self) -> None:
        self.camera.close()


class ReplayFeed:
    """A file at its own pace, with each event `latency_s` late. Nothing is dropped."""

    problem = ""

    def __init__(self, events: Iterable[Event], latency_s: float) -> None:
        self.events, self.latency_s = prefetch(events), latency_s
        self.finished = False
        self.upcoming = self._take()
        if self.upcoming is None:
            raise DancebeatError("There are no frames to replay.")
        self.start()

    def start(self) -> None:
        """Make the upcoming event due now."""
        self.epoch = time.perf_counter() - (self.upcoming.time if self.upcoming else 0)

    def _take(self) -> Event | None:
        event = next(self.events, None)
        if isinstance(event, Frame):
            event.time += self.latency_s
            return event
        return event and event._replace(time=event.time + self.latency_s)

    def next_event(self) -> Event | None:
        if self.upcoming is None:
            self.finished = True
            return None
        wait = self.epoch + self.upcoming.time - time.perf_counter()
        time.sleep(min(max(wait, 0), PATIENCE_S))
        if wait > PATIENCE_S:
            return None
        event, self.upcoming = self.upcoming, self._take()
        if self.upcoming and not -RESTART_S < self.upcoming.time - event.time < MAX_PAUSE_S:
            self.start()
        return event

    def close(self) -> None:
        self.events.close()


Feed = NoFeed | CameraFeed | ReplayFeed
