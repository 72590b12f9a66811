"""The beats of a sound track, from librosa."""

from pathlib import Path

import numpy as np

from dancebeat.editing.compiled import using_librosa
from dancebeat.editing.sound import Tape, sound_blocks
from dancebeat.errors import DancebeatError
from dancebeat.sources.video import start_of

RATE, HOP, WINDOW, BANDS = 22050, 128, 1024, 40
FRAMES_AT_ONCE = 4096
TEMPO_SPAN = 20 * RATE // HOP  # frames that share one tempo estimate
MARGIN = 400  # silent frames on each side: librosa puts a beat near each end, and bends others to reach it
HALFWAY = 0.2  # weight of the onsets half a beat to each side, which a beat has and a syncopation lacks
MIN_BEATS = 4
MIN_CONTRAST = 1.8  # onsets on the beats against onsets anywhere; noise stays below it
RISE_S = 0.004  # a window hears an attack this long before it is centred on it


def music_beats(path: Path) -> np.ndarray:
    """Seconds on the container's timeline."""
    start = start_of(path, "audio")
    tape = Tape(sound_blocks(path, start, RATE, "mono"), channels=1)
    with using_librosa():
        onsets = _onset_strength(tape)
        frames = _beat_frames(onsets) if onsets.any() else np.zeros(0, int)
    if len(frames):
        audible = np.flatnonzero(onsets[frames] >= 0.2 * onsets[frames].mean())
        frames = frames[audible[0] : audible[-1] + 1]
    if len(frames) < MIN_BEATS or onsets[frames].mean() < MIN_CONTRAST * onsets.mean():
        raise DancebeatError(f"The sound of {path} has no clear beat.")
    return start + frames * HOP / RATE + RISE_S


def _onset_strength(tape: Tape) -> np.ndarray:
    """Rises in magnitude, leaning to the bass. In decibels, an off-beat hi-hat would outweigh the kick."""
    from librosa import feature, onset

    parts: list[np.ndarray] = []
    weights = np.arange(1, BANDS + 1, dtype=np.float32)[:, None] ** -0.1
    while not tape.ended:
        first = (len(parts) * FRAMES_AT_ONCE - 2) * HOP - WINDOW // 2
        samples = tape.read(first, (FRAMES_AT_ONCE + 1) * HOP + WINDOW)[0]
        power = feature.melspectrogram(
            y=samples, sr=RATE, n_fft=WINDOW, hop_length=HOP, n_mels=BANDS, center=False
        )
        parts.append(onset.onset_strength(S=weights * np.sqrt(power), lag=2, center=False)[2:])
    return np.concatenate(parts)[: (tape.first + tape.held.shape[1]) // HOP].astype(float)


def _beat_frames(onsets: np.ndarray) -> np.ndarray:
    from librosa.beat import beat_track

    pieces = np.array_split(onsets, max(1, len(onsets) // TEMPO_SPAN))
    bpm = np.pad(np.repeat(_tempi(pieces), [len(piece) for piece in pieces]), MARGIN, "edge")
    padded, index, half_beat = np.pad(onsets, MARGIN), np.arange(len(bpm)), 30 * RATE / HOP / bpm
    support = padded + HALFWAY * sum(np.interp(index + side * half_beat, index, padded) for side in (-1, 1))
    _, frames = beat_track(
        onset_envelope=support, sr=RATE, hop_length=HOP, bpm=bpm, tightness=400, trim=False
    )
    return frames[(frames >= MARGIN) & (frames < MARGIN + len(onsets))] - MARGIN


def _tempi(pieces: list[np.ndarray]) -> np.ndarray:
    """Dance music repeats after 2, 4 and 8 beats too. librosa looks at one, and falls for syncopation."""
    from librosa import autocorrelate

    bpm = np.geomspace(60, 185, 500)
    scores = []
    for piece in pieces:
        similarity, lags = autocorrelate(piece - piece.mean()), 60 * RATE / HOP / bpm
        echoes = [np.interp(lags * n, np.arange(len(piece)), similarity, right=0) for n in (0.5, 1, 2, 4, 8)]
        comb = np.dot([0.5, 1, 1, 1, 1], echoes)
        scores.append(comb * np.exp(-0.5 * np.log2(bpm / 108) ** 2))
    octaves = np.log2(bpm[np.argmax(scores, axis=1)] / (usual := bpm[np.sum(scores, axis=0).argmax()]))
    return usual * 2 ** (octaves - np.trunc(octaves * 1.1))  # one octave for the whole song
