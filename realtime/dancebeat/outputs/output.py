"""What every output is, and what it does when the lock is lost."""

import math
from dataclasses import replace

from dancebeat.core.movement import Accent, Movement
from dancebeat.core.timeline import Beat, Timeline
from dancebeat.outputs.spec import OutputSpec


class Output:
    """Lives on a thread of its own in the clock process, so it may block or raise."""

    pulses_per_beat = 1
    lost: str | float = "stop"
    lead_s = 0.0  # how far beats leave ahead of their time
    status = "sending"
    when_muted = "muted"
    epoch = 0.0  # the clock reading at which the show began
    dancing = False  # whether the tracker itself is locked, whatever the policy makes of that

    def __init__(self, spec: OutputSpec) -> None:
        self.spec = spec
        self.name = f"{spec.kind} {spec.target}".strip()

    def update(self, timeline: Timeline, now: float) -> Timeline:
        """Called many times a second. Returns the Timeline to send beats from."""
        return timeline

    def prepare(self, beat: Beat, timeline: Timeline) -> None:
        """Called a little before `send`, for whatever would make it late."""

    def send(self, beat: Beat, timeline: Timeline) -> None:
        """Called at the moment of each beat, or of each pulse."""

    def accent(self, accent: Accent, now: float) -> None:
        """Called at once, from a second thread, as are the next two."""

    def pose(self, movement: Movement, now: float) -> None:
        """Called for new joints."""

    def test(self, now: float) -> None:
        """Send one beat, so that the operator can see it arrive."""

    def close(self) -> None:
        """Let go of anything held."""

    def count_in_bar(self, beat: int, timeline: Timeline) -> int:
        return (beat - timeline.downbeat) % self.spec.beats_per_bar + 1


class LostLockPolicy:
    """Stop, keep going, or fall back to a tempo. On rejoining, the count in the bar goes on unbroken."""

    def __init__(self, chosen: str | float | None, default: str | float = "stop") -> None:
        self.chosen, self.default = chosen, default
        self.running: Timeline | None = None
        self.coasting = False
        self.extra = 0  # whole beats gained or lost at a fallback tempo

    def apply(self, timeline: Timeline, now: float) -> Timeline:
        lost = self.chosen or (
            "stop" if timeline.led else self.default
        )  # a freeze is meant to stop the music
        if lost == "stop" or timeline.muted:
            self.coasting = True
            return timeline
        if timeline.plays_at(now):
            if self.running and self.coasting and lost != "keep":
                self.extra = round(self.running.beat_at(now) - timeline.beat_at(now))
            if self.running and self.running.downbeat != timeline.downbeat:
                self.extra = 0
            first_beat = -math.inf if self.running else timeline.first_beat
            self.running = replace(
                timeline, beat=timeline.beat + self.extra, first_beat=first_beat, end_beat=math.inf
            )
            self.coasting = False
        elif self.running or lost != "keep":
            last = (self.running or Timeline(now)).at(now)
            bpm = last.bpm if lost == "keep" else float(lost)
            news = {name: getattr(timeline, name) for name in ("confidence", "state", "movement")}
            self.running, self.coasting = replace(last, bpm=bpm, locked=True, **news), True
        return self.running or timeline
