"""The beats of a sound track."""

from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from dancebeat.editing.onsets import HOP, RATE, onset_strength
from dancebeat.editing.sound import Tape, sound_blocks
from dancebeat.errors import DancebeatError
from dancebeat.sources.video import start_of

FRAMES_A_MINUTE = 60 * RATE / HOP
TEMPO_SPAN = 20 * RATE // HOP  # frames that share one tempo estimate
HALFWAY = 0.2  # weight of the onsets half a beat to each side, which a beat has and a syncopation lacks
SPREAD = 1 / 32  # of a beat, by which an onset may miss it
TIGHTNESS = 400  # how dear a gap is that differs from the tempo's
MIN_BEATS = 4
MIN_CONTRAST = 1.8  # onsets on the beats against onsets anywhere; noise stays below it
RISE_S = 0.004  # a window hears an attack this long before it is centred on it


def music_beats(path: Path) -> np.ndarray:
    """Seconds on the container's timeline."""
    start = start_of(path, "audio")
    onsets = onset_strength(Tape(sound_blocks(path, start, RATE, "mono"), channels=1))
    frames = _beat_frames(onsets) if onsets.any() else np.zeros(0, int)
    if len(frames):
        audible = np.flatnonzero(onsets[frames] >= 0.2 * onsets[frames].mean())
        frames = frames[audible[0] : audible[-1] + 1]
    if len(frames) < MIN_BEATS or onsets[frames].mean() < MIN_CONTRAST * onsets.mean():
        raise DancebeatError(f"The sound of {path} has no clear beat.")
    return start + frames * HOP / RATE + RISE_S


def _beat_frames(onsets: np.ndarray) -> np.ndarray:
    pieces = np.array_split(onsets, max(1, len(onsets) // TEMPO_SPAN))
    periods = np.repeat(FRAMES_A_MINUTE / _tempi(pieces), [len(piece) for piece in pieces])
    index, spread = np.arange(len(onsets)), SPREAD * np.median(periods)
    halfway = sum(np.interp(index + side * periods / 2, index, onsets, 0, 0) for side in (-1, 1))
    support = onsets + HALFWAY * halfway
    near = gaussian_filter1d(support, spread, mode="constant") * spread * np.sqrt(2 * np.pi)
    return _best_chain(near / (support.std() + 1e-30), periods)


def _best_chain(rewards: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """The frames that gain most, less the cost of uneven gaps, by dynamic programming (Ellis 2007)."""
    gaps = np.arange(int(periods.min() / 2), int(2 * periods.max()))
    totals = np.zeros(len(rewards) + gaps[-1])  # the spare zeros are read as the time before the start
    before = np.zeros(len(rewards), int)
    for start in range(0, len(rewards), gaps[0]):  # frames nearer than any gap do not depend on each other
        frames = np.arange(start, min(start + gaps[0], len(rewards)))
        ways = totals[frames[:, None] - gaps] - TIGHTNESS * np.log(gaps / periods[frames, None]) ** 2
        totals[frames] = rewards[frames] + ways.max(axis=1)
        before[frames] = frames - gaps[ways.argmax(axis=1)]
    chain = [totals[: len(rewards)].argmax()]
    while before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return np.array(chain[::-1])


def _tempi(pieces: list[np.ndarray]) -> np.ndarray:
    """Dance music repeats after 2, 4 and 8 beats too. One beat alone would fall for syncopation."""
    bpm = np.geomspace(60, 185, 500)
    lags, scores = FRAMES_A_MINUTE / bpm, []
    for piece in pieces:
        similarity = np.correlate(centred := piece - piece.mean(), centred, "full")[len(piece) - 1 :]
        echoes = [np.interp(lags * n, np.arange(len(piece)), similarity, right=0) for n in (0.5, 1, 2, 4, 8)]
        comb = np.dot([0.5, 1, 1, 1, 1], echoes)
        scores.append(comb * np.exp(-0.5 * np.log2(bpm / 108) ** 2))
    octaves = np.log2(bpm[np.argmax(scores, axis=1)] / (usual := bpm[np.sum(scores, axis=0).argmax()]))
    return usual * 2 ** (octaves - np.trunc(octaves * 1.1))  # one octave for the whole song
