"""Lead mode: the dancer counts in, bends the tempo, and stops the beat with a freeze."""

import cmath
import math
from dataclasses import replace
from enum import Enum, auto

from dancebeat.core.tempo import bent
from dancebeat.core.timeline import State, Timeline, wrap
from dancebeat.options import Options
from dancebeat.tracking.count_in import CountIn
from dancebeat.tracking.decoder import Decoder
from dancebeat.tracking.evidence import Evidence
from dancebeat.tracking.gliding import GlidingTempo
from dancebeat.tracking.move_clock import MoveClock
from dancebeat.tracking.movement_meter import Stir

STILL, FREEZE_BEATS = 0.36, 0.7  # a freeze is this share of the dancer's usual speed, for this long
SHORT_HOLD_S = 4.0
RAGGED = 0.16  # when gaps differ from each other by this share, the moves are not the beat
LOST_BEATS = 2.7  # with no move
CLEAR_TEMPO = 0.25  # the mass that a tempo needs when there are no moves to count


class Cue(Enum):
    """For a start and a resume, the beat to enter on is the pulse's beat 0."""

    START = auto()
    RESUME = auto()
    STOP = auto()


class Leader:
    """Where moves can be counted, they are the beat. Otherwise it follows the pace of the whole movement."""

    def __init__(self) -> None:
        self.count_in, self.gliding = CountIn(), GlidingTempo()
        self.clock: MoveClock | None = None
        self.pulse = Timeline()
        self.playing = False
        self.speed = self.usual_speed = 0.0
        self.moved = self.stopped = self.last_move = -math.inf
        self.gap = self.raggedness = self.earlier_bpm = 0.0
        self.danced_beats = 0.0  # since the dancing began
        self.unsure_beats = 0.0  # since a tempo was last clear

    @property
    def counted(self) -> int:
        return 0 if self.playing else len(self.count_in.moves)

    @property
    def clear(self) -> bool:
        return bool(self.danced_beats) and self.gliding.peak.mass > CLEAR_TEMPO

    @property
    def state(self) -> State:
        if self.playing:
            return "coasting" if self.unsure_beats else "locked"
        return "searching" if self.counted or self.danced_beats else "idle"

    @property
    def confidence(self) -> float:
        return 1 - self.raggedness if self.clock else min(self.gliding.peak.mass, 1) * self.clear

    def hear(self, found: Evidence, options: Options) -> None:
        if found.repeats is not None:
            self.gliding.push(found.repeats, options.bpm)

    def step(self, stir: Stir, decoder: Decoder, options: Options) -> Cue | None:
        self.count_in.step(stir, options.bpm, int(options.count_in))
        self.speed += (stir.velocities.speed - self.speed) * min(stir.elapsed / 0.06, 1)
        if self.speed > STILL * self.usual_speed:
            self.moved = stir.time
        if self.moved == stir.time or not (self.playing or self._holds_at(stir.time)):
            self.usual_speed += (self.speed - self.usual_speed) * min(stir.elapsed / 1.5, 1)
        self.danced_beats += stir.elapsed * self.gliding.peak.bpm / 60
        self.danced_beats *= decoder.gate.open
        return self._play(stir, decoder, options) if self.playing else self._wait(stir, decoder, options)

    def _holds_at(self, time: float) -> bool:
        return time - self.stopped < SHORT_HOLD_S

    def _wait(self, stir: Stir, decoder: Decoder, options: Options) -> Cue | None:
        holding, moves = self._holds_at(stir.time), self.count_in.moves
        travels = self.count_in.travels_since
        if holding and stir.move and self.moved > self.stopped and not travels(self.stopped):
            self._count([stir.move.time - 60 / self.pulse.bpm, stir.move.time], 0)
        elif stir.move and len(moves) >= options.count_in:
            self._count([move.time for move in moves], 0)
        elif self.clear and self.danced_beats > options.count_in and not travels(stir.time - 2):
            phase = cmath.phase(decoder.phasor_at(self.gliding.peak.place)) / math.tau % 1
            self.pulse = Timeline(stir.time, phase - 1 - (phase > 0.6), self.gliding.peak.bpm)
        else:
            return None
        self.playing, self.moved, self.unsure_beats = True, stir.time, 0
        return Cue.RESUME if holding else Cue.START

    def _count(self, times: list[float], next_beat: int) -> None:
        self.clock, self.raggedness = MoveClock(times, next_beat), 0.0
        self.last_move, self.gap, self.pulse = times[-1], times[-1] - times[-2], self.clock.pulse()
        self.earlier_bpm = self.pulse.bpm

    def _play(self, stir: Stir, decoder: Decoder, options: Options) -> Cue | None:
        beat_s, moves = 60 / self.pulse.bpm, self.count_in.moves
        if stir.move and self.clock:
            gap, self.last_move = stir.move.time - self.last_move, stir.move.time
            self.raggedness += 0.25 * (min(abs(math.log(gap / self.gap)), 0.4) - self.raggedness)
            self.gap, self.earlier_bpm = gap, self.pulse.bpm
            self.clock.add(stir.move.time)
            if self.raggedness < RAGGED:
                self.pulse = self.clock.pulse()
            if self.raggedness < RAGGED / 3:
                self.gliding.suggest(self.pulse.bpm)
        elif stir.move and len(moves) >= options.count_in:
            self._count([move.time for move in moves], round(self.pulse.beat_at(stir.move.time)) + 1)
        if self.raggedness >= RAGGED or stir.time - self.last_move > LOST_BEATS * beat_s:
            self.clock = None
        if not self.clock and self.clear:
            self._glide(stir.time, decoder)
        self.unsure_beats = 0 if self.clock or self.clear else self.unsure_beats + stir.elapsed / beat_s
        frozen = stir.time - self.moved > FREEZE_BEATS * beat_s
        if not frozen and self.unsure_beats <= options.coast * options.beats_per_bar:
            return None
        if self.clock:  # a move that sinks into a freeze is often slower, and says nothing of the tempo
            self.pulse = replace(self.pulse, bpm=self.earlier_bpm)
        self.playing, self.clock, self.count_in.moves = False, None, []
        self.stopped = stir.time if frozen else -math.inf
        decoder.gate.close()
        return Cue.STOP

    def _glide(self, time: float, decoder: Decoder) -> None:
        peak, position = self.gliding.peak, self.pulse.beat_at(time)
        octave = 2.0 ** round(math.log2(self.pulse.bpm / peak.bpm))
        phasor = decoder.phasor_at(peak.place) * (octave == 1)
        behind = wrap(cmath.phase(phasor) / math.tau - position) * abs(phasor)
        bpm = peak.bpm * (octave if 40 <= octave * peak.bpm <= 220 else 1)
        self.pulse = Timeline(time, position, bent(bpm, behind, 0.3, 0.015))
