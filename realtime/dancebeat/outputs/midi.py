"""MIDI clock, which always runs, and movement as controllers and notes.

A receiver counts every pulse, so while it plays this clock never jumps: it only bends its tempo.
"""

import math
import threading

import mido

from dancebeat.core.movement import Accent
from dancebeat.core.tempo import bent
from dancebeat.core.timeline import Beat, Timeline, wrap
from dancebeat.outputs.output import Output
from dancebeat.outputs.spec import OutputSpec
from dancebeat.system.midi_ports import open_port

MAX_BEND, BEND_PER_BEAT = 0.08, 0.5
MAX_ERROR = 0.75  # beats; beyond it the receiver pauses until the bar has come round
MAX_CATCH_UP = 3  # pulses
NOTE_S, CONTROL_GAP_S = 0.08, 1 / 30
TEST_NOTE = 76  # a wood block
CLOCK = mido.Message("clock")


class MidiOutput(Output):
    pulses_per_beat = 24
    lost = "keep"

    def __init__(self, spec: OutputSpec) -> None:
        super().__init__(spec)
        self.port, self.writing = open_port(spec.target, "output"), threading.Lock()
        self.wheel: Timeline | None = None
        self.wanted: Timeline | None = None  # None while nothing should play
        self.last_pulse: int | None = None  # None while the receiver is stopped
        self.bar_pulses = 0  # how far into a bar the receiver is
        self.downbeat: int | None = None  # the one that it was started on
        self.numbers, self.channel = dict(spec.numbers), dict(spec.numbers).get("channel", 1) - 1
        self.levels: dict[str, int] = {}
        self.levels_at = -math.inf
        self.sounding: dict[int, float] = {}  # when each note ends

    def update(self, timeline: Timeline, now: float) -> Timeline:
        self._send_movement(timeline, now)
        self.wanted = timeline if timeline.plays_at(now) else None
        position, bpm = (self.wheel or timeline).beat_at(now), timeline.bpm
        error = wrap(timeline.beat_at(now) - position, self.spec.beats_per_bar)
        if not self.wanted or timeline.downbeat != self.downbeat or abs(error) > MAX_ERROR:
            self._stop()
        if self.last_pulse is not None:
            bpm = bent(bpm, error, BEND_PER_BEAT, MAX_BEND)
        elif self.wanted:
            position = timeline.beat_at(now)
        self.wheel = Timeline(now, position, bpm, locked=True)
        return self.wheel

    def send(self, beat: Beat, timeline: Timeline) -> None:
        if self.wanted and beat.number >= self.pulses_per_beat * self.wanted.end_beat:
            self._stop()
        elif self.wanted and self.last_pulse is None:
            self._start_if_due(beat.number, self.wanted)
        if self.last_pulse is None:
            self._write(CLOCK)
            return
        for _ in range(min(beat.number - self.last_pulse, MAX_CATCH_UP)):
            self._write(CLOCK)
            self.last_pulse += 1
            self.bar_pulses = (self.bar_pulses + 1) % (self.pulses_per_beat * self.spec.beats_per_bar)

    def _start_if_due(self, pulse: int, wanted: Timeline) -> None:
        """A pulse or two that were missed are caught up."""
        afresh, beat = wanted.downbeat != self.downbeat, self.pulses_per_beat
        place = 0 if afresh else self.bar_pulses
        late = (pulse - beat * wanted.downbeat - place) % (beat * self.spec.beats_per_bar)
        if late < MAX_CATCH_UP and pulse >= beat * (wanted.first_beat - (not afresh) / 2):
            self._write(mido.Message("start" if afresh else "continue"))
            self.downbeat, self.bar_pulses, self.last_pulse = wanted.downbeat, place, pulse - late - 1

    def _send_movement(self, timeline: Timeline, now: float) -> None:
        self._end_notes(now)
        if timeline.muted or now - self.levels_at < CONTROL_GAP_S:
            return
        self.levels_at = now
        for name in self.numbers.keys() & {"energy", "x", "y"}:
            if (level := round(127 * getattr(timeline.movement, name))) != self.levels.get(name):
                self.levels[name] = level
                control = self.numbers[name]
                self._write(
                    mido.Message("control_change", channel=self.channel, control=control, value=level)
                )

    def accent(self, accent: Accent, now: float) -> None:
        if "accent" in self.numbers:
            self._play(self.numbers["accent"], max(round(127 * accent.strength), 1), now)

    def test(self, now: float) -> None:
        self._play(self.numbers.get("accent", TEST_NOTE), 100, now)

    def _play(self, note: int, velocity: int, now: float) -> None:
        self._write(mido.Message("note_on", channel=self.channel, note=note, velocity=velocity))
        self.sounding[note] = now + NOTE_S

    def _end_notes(self, now: float) -> None:
        for note, end in list(self.sounding.items()):
            if end <= now:
                del self.sounding[note]
                self._write(mido.Message("note_off", channel=self.channel, note=note))

    def _write(self, message: mido.Message) -> None:
        with self.writing:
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
        self._end_notes(math.inf)
        self._stop()
        self.port.close()
