"""When to start, continue and stop a receiver that has its own clock, so that its bars are ours."""

from dancebeat.core.timeline import Timeline, wrap
from dancebeat.outputs.spec import OutputSpec

LATEST_S = 0.1  # a start that is later than this waits for the next bar


class Transport:
    def __init__(self, early_s: float = 0.0) -> None:
        self.early_s, self.running = early_s, False

    def cue(self, timeline: Timeline | None, now: float, spec: OutputSpec) -> str | None:
        """Which of "start", "continue" and "stop" is due. With no Timeline, nothing plays."""
        position = timeline.beat_at(now + self.early_s) if timeline else 0
        if not timeline or position >= timeline.end_beat:
            was_running, self.running = self.running, False
            return "stop" if was_running else None
        if self.running or position < timeline.first_beat:
            return None
        window = (self.early_s + LATEST_S) * timeline.bpm / 60
        resumes = position - timeline.first_beat < window and timeline.first_beat != timeline.downbeat
        self.running = resumes or 0 <= wrap(position - timeline.downbeat, spec.beats_per_bar) < window
        return ("continue" if resumes else "start") if self.running else None
