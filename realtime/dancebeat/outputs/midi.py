"""MIDI clock. A receiver counts every pulse, so this clock never jumps: it only bends its tempo."""

from dataclasses import replace

import mido

from dancebeat.core.tempo import bent
from dancebeat.core.timeline import Beat, Timeline, wrap
from dancebeat.outputs.output import Output
from dancebeat.outputs.spec import OutputSpec
from dancebeat.system.midi_ports import open_port

MAX_BEND, BEND_PER_BEAT = 0.08, 0.5
MAX_CATCH_UP = 3  # pulses
CLOCK = mido.Message("clock")


class MidiOutput(Output):
    pulses_per_beat = 24
    lost = "keep"

    def __init__(self, spec: OutputSpec) -> None:
        super().__init__(spec)
        self.port = open_port(spec.target, "output")
        self.wheel: Timeline | None = None
        self.last_pulse: int | None = None  # None while the receiver is stopped
        self.bar_pulses = 0  # how far into a bar the receiver is
        self.started = False

    def update(self, timeline: Timeline, now: float) -> Timeline:
        if not timeline.plays_at(now):
            self._stop()
            self.wheel = None
            return timeline
        if self.wheel and self.wheel.downbeat != timeline.downbeat:
            self._stop()
            self.started, self.bar_pulses, self.wheel = False, 0, None
        position = (self.wheel or timeline).beat_at(now)
        bpm = bent(timeline.bpm, wrap(timeline.beat_at(now) - position), BEND_PER_BEAT, MAX_BEND)
        self.wheel = replace(timeline, time=now, beat=position, bpm=bpm)
        return self.wheel

    def send(self, beat: Beat, timeline: Timeline) -> None:
        bar = self.pulses_per_beat * self.spec.beats_per_bar
        if self.last_pulse is None:
            if (beat.number - self.pulses_per_beat * timeline.downbeat) % bar != self.bar_pulses:
                return
            self._write(mido.Message("continue" if self.started else "start"))
            self.started, self.last_pulse = True, beat.number - 1
        for _ in range(min(beat.number - self.last_pulse, MAX_CATCH_UP)):
            self._write(CLOCK)
            self.last_pulse += 1
            self.bar_pulses = (self.bar_pulses + 1) % bar

    def _write(self, message: mido.Message) -> None:
        try:
            if self.port.closed:  # its cable was pulled
                self.port = open_port(self.spec.target, "output")
            self.port.send(message)
        except Exception:
            self.port.close()
            self.last_pulse = None
            raise

    def _stop(self) -> None:
        if self.last_pulse is not None:
            self.last_pulse = None
            self._write(mido.Message("stop"))

    def close(self) -> None:
        self._stop()
        self.port.close()
