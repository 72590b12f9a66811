"""Is the sound of a video in step with its dancer?

The dancer's phase and repeats are read against the music's beats. A tracker would have to find the tempo
first, and would pass its mistakes on.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dancebeat.core.grid import RATE
from dancebeat.core.timeline import wrap
from dancebeat.editing.phases import Phases, Repeat
from dancebeat.editing.warp import period
from dancebeat.tracking.evidence import FINE_TEMPI

IN_SYNC_MS, OUT_OF_SYNC_MS = 60, 120  # dancers are naturally some 50 ms off; between the two, nobody can say
MIN_BEATS = 5
OCTAVES = np.array([0.25, 0.5, 1, 2, 4])  # the sound's tracker may count at another pace than the dancer
OTHER_TEMPO = 0.04
TURNS = 2 ** np.linspace(-3, 3, 6 * 64 + 1)  # paces, in dancer's beats for each of the music's
PLACES = 16  # in a beat
SECTION_BEATS = 32  # a dancer at another tempo need keep it for no longer than this
FAINT = 0.15  # a strength; 1 is a phase that is certain, and turns evenly
LOST, KEPT = 0.45, 0.85  # the strength at the music's tempo, as a share of that at the strongest one
BLUR = 0.3  # beats by which the phase may be off, for each unit of strength that it lacks


@dataclass(frozen=True)
class SyncReport:
    verdict: str  # in_sync, out_of_sync or unsure
    reason: str
    offset_ms: int | None = None  # positive when the sound is late; known only within one beat
    ambiguity_ms: int | None = None  # that beat's length
    drift_ms_per_min: int | None = None
    dance_bpm: float | None = None
    music_bpm: float | None = None


class _Pace(NamedTuple):
    """The one at which the dancer's phase turns most evenly, in turns for each beat of the music."""

    turns: float
    strength: float
    octave: float  # the best of those that fit the music
    kept: float  # its share of that strength

    @property
    def slip(self) -> float:
        """Against the nearest octave of the music, in seconds a second."""
        return float(1 - 2 ** round(np.log2(self.turns)) / self.turns)


def compare(dance: Phases, music: np.ndarray) -> SyncReport:
    beat = period(music)
    extended = np.r_[music[0] - beat, music, music[-1] + beat]
    during = (extended[0] < dance.times) & (dance.times < extended[-1])
    if np.count_nonzero(during) / RATE < MIN_BEATS * beat:
        return SyncReport("unsure", "too little dancing with a clear beat")
    positions = np.interp(dance.times[during], extended, np.arange(len(extended)))
    phasors = dance.phasors[during] / len(positions)
    whole = _pace(*_spectrum(positions, phasors, len(extended)), beat)
    turns, sections = _spectrum(positions, phasors, SECTION_BEATS)
    in_sections = _pace(turns, sections, beat)
    # Networks can be sure of a wrong tempo in a dance that they do not know, so the repeats have a say.
    repeats = np.interp(turns, TURNS, _repeats_by_pace(dance.repeats, extended))
    repeating = _pace(turns, sections + repeats, beat)
    other_tempo = abs(repeating.slip) > OTHER_TEMPO and repeating.kept < LOST
    drifts = whole.kept < LOST and abs(whole.slip) <= OTHER_TEMPO
    pace = repeating if other_tempo else whole
    pulse_ms = 1000 * beat / max(pace.octave, 1)  # the quicker of the two
    lead = np.angle(phasors @ np.exp(-2j * np.pi * pace.octave * positions)) / 2 / np.pi
    offset_ms = wrap(1000 * beat * lead / pace.octave, pulse_ms)

    if pace.strength < FAINT:
        verdict, reason = "unsure", "the dancer's beat is too faint to judge by"
    elif other_tempo:
        verdict, reason = "out_of_sync", "the dancer keeps another tempo than the music"
    elif drifts and whole.strength > KEPT * in_sections.strength:  # evenly, not by a change of move
        verdict, reason = "out_of_sync", "the sound drifts against the picture"
    elif pace.kept < KEPT:
        verdict, reason = "unsure", "the dancer's beat wanders against the music"
    else:
        verdict, reason = _judge_offset(offset_ms, pulse_ms, pace.strength)
    return SyncReport(
        verdict,
        reason,
        round(offset_ms) if pace.kept >= KEPT else None,
        round(pulse_ms),
        round(60_000 * pace.slip),
        round(60 * pace.turns / beat, 1),
        round(60 / beat, 1),
    )


def _repeats_by_pace(repeats: tuple[Repeat, ...], music: np.ndarray) -> np.ndarray:
    """Their mean at each of TURNS, against the tempo that the music had in the four beats before."""
    tempi = np.interp([repeat.time for repeat in repeats], music[4:], 4 * 60 / (music[4:] - music[:-4]))
    total = np.zeros_like(TURNS)
    for repeat, bpm in zip(repeats, tempi):
        total += np.interp(TURNS * bpm, FINE_TEMPI, repeat.logits, 0, 0)
    return total / max(len(repeats), 1)


def _spectrum(
    positions: np.ndarray, phasors: np.ndarray, section_beats: int
) -> tuple[np.ndarray, np.ndarray]:
    """Paces, and the strength at each, over the music's beats. Sections add up, whatever their phases."""
    section, place = np.divmod(np.rint(positions * PLACES).astype(int), section_beats * PLACES)
    padded_beats = 8 * max(section_beats, 512 // (section[-1] + 1))  # for a fine choice of paces
    placed = np.zeros((section[-1] + 1, padded_beats * PLACES), complex)
    np.add.at(placed, (section, place), phasors)
    return np.arange(padded_beats * PLACES) / padded_beats, np.abs(np.fft.fft(placed)).sum(axis=0)


def _pace(turns: np.ndarray, spectrum: np.ndarray, beat_s: float) -> _Pace:
    danceable = (FINE_TEMPI[0] <= 60 * turns / beat_s) & (60 * turns / beat_s <= FINE_TEMPI[-1])
    strengths = spectrum.clip(1e-9) * danceable
    best, fitting = strengths.argmax(), strengths[turns.searchsorted(OCTAVES)]
    return _Pace(turns[best], strengths[best], OCTAVES[fitting.argmax()], fitting.max() / strengths[best])


def _judge_offset(offset_ms: float, beat_ms: float, strength: float) -> tuple[str, str]:
    distance, blur = abs(offset_ms), BLUR * (1 - strength) * beat_ms
    if distance <= IN_SYNC_MS:
        return "in_sync", "the dancer is on the music's beat"
    if distance < max(OUT_OF_SYNC_MS, IN_SYNC_MS + blur):
        return "unsure", "a dancer may be this far off by nature"
    if distance > beat_ms / 2 - blur:
        return "unsure", "half a beat apart, which may be a move that accents the off-beat"
    return "out_of_sync", f"the sound is {'late' if offset_ms > 0 else 'early'}"


def describe(report: SyncReport) -> str:
    text = f"{report.verdict} ({report.reason})"
    if report.offset_ms is not None:
        text += f"; offset {report.offset_ms:+} ms, give or take whole beats of {report.ambiguity_ms} ms"
    if report.drift_ms_per_min is not None:
        text += f"; drift {report.drift_ms_per_min:+} ms a minute"
    return text
