"""Is the sound of a video in step with its dancer?"""

from dataclasses import dataclass

import numpy as np

from dancebeat.core.timeline import Beat
from dancebeat.editing.warp import period

IN_SYNC_MS, OUT_OF_SYNC_MS = 60, 120  # dancers are naturally some 50 ms off; between the two, nobody can say
MIN_BEATS, MIN_CONFIDENCE = 6, 0.65
MIN_PHASE_CERTAINTY = 0.15
BLUR = 0.2  # beats by which a tracked phase may be off, for each unit of certainty that it lacks
STEADY, SCATTERED = 0.92, 0.5  # length of the mean phase vector
SAME_TEMPO, OTHER_TEMPO = 0.02, 0.04


@dataclass(frozen=True)
class SyncReport:
    verdict: str  # in_sync, out_of_sync or unsure
    reason: str
    offset_ms: int | None = None  # positive when the sound is late; known only within one beat
    ambiguity_ms: int | None = None  # that beat's length
    drift_ms_per_min: int | None = None
    dance_bpm: float | None = None
    music_bpm: float | None = None


def compare(dance: list[Beat], music: np.ndarray, phase_certainty: float = 1) -> SyncReport:
    dance = [beat for beat in dance if music[0] - 0.3 <= beat.time <= music[-1] + 0.3]
    if len(dance) < MIN_BEATS:
        return SyncReport("unsure", "too little dancing with a clear beat")
    times, beat = np.array([beat.time for beat in dance]), period(music)
    # The sound's tracker may count at half or twice the dancer's pace; compare at the quicker one.
    parts = 2 ** max(round(np.log2(beat / period(times))), 0)
    pulse, extended = beat / parts, np.r_[music[0] - beat, music, music[-1] + beat]
    lateness = np.exp(-2j * np.pi * parts * np.interp(times, extended, np.arange(len(extended))))
    steadiness, offset = abs(lateness.mean()), 1000 * pulse * np.angle(lateness.mean()) / 2 / np.pi
    slip = np.polyfit(times, np.unwrap(np.angle(lateness)), 1)[0] * pulse / 2 / np.pi  # seconds a second
    confidence = float(np.mean([beat.confidence for beat in dance]))

    if confidence < MIN_CONFIDENCE or phase_certainty < MIN_PHASE_CERTAINTY:
        verdict, reason = "unsure", "the dancer's beat is too faint to judge by"
    elif abs(slip) > OTHER_TEMPO and steadiness < STEADY:
        verdict, reason = "out_of_sync", "the dancer keeps another tempo than the music"
    elif steadiness < SCATTERED and _is_steady_after(lateness, times, slip / pulse):
        verdict, reason = "out_of_sync", "the sound drifts against the picture"
    elif steadiness < STEADY or abs(slip) > SAME_TEMPO:
        verdict, reason = "unsure", "the dancer's beat wanders against the music"
    else:
        verdict, reason = _judge_offset(offset, 1000 * pulse, phase_certainty)
    return SyncReport(
        verdict,
        reason,
        round(offset) if steadiness >= SCATTERED else None,
        round(1000 * pulse),
        round(60_000 * slip),
        round(60 / period(times), 1),
        round(60 / beat, 1),
    )


def _judge_offset(offset_ms: float, beat_ms: float, certainty: float) -> tuple[str, str]:
    distance, blur = abs(offset_ms), BLUR * (1 - certainty) * beat_ms
    if distance <= IN_SYNC_MS:
        return "in_sync", "the dancer is on the music's beat"
    if distance < max(OUT_OF_SYNC_MS, IN_SYNC_MS + blur):
        return "unsure", "a dancer may be this far off by nature"
    if distance > beat_ms / 2 - blur:
        return "unsure", "half a beat apart, which may be a move that accents the off-beat"
    return "out_of_sync", f"the sound is {'late' if offset_ms > 0 else 'early'}"


def _is_steady_after(lateness: np.ndarray, times: np.ndarray, cycles_per_second: float) -> bool:
    return abs((lateness * np.exp(-2j * np.pi * cycles_per_second * times)).mean()) >= STEADY


def describe(report: SyncReport) -> str:
    text = f"{report.verdict} ({report.reason})"
    if report.offset_ms is not None:
        text += f"; offset {report.offset_ms:+} ms, give or take whole beats of {report.ambiguity_ms} ms"
    if report.drift_ms_per_min is not None:
        text += f"; drift {report.drift_ms_per_min:+} ms a minute"
    return text
