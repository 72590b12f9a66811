"""Accuracy by genre and situation, lock and re-lock times, tempo bias and calibration."""

from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks import (
    DEFAULT,
    LIVE,
    SKIP_S,
    Clip,
    benchmark_clips,
    cut_at_random,
    filmed,
    parser_for,
    print_table,
)
from dancebeat.api import Tracked, track_events
from dancebeat.core.frames import Observation
from dancebeat.tracking.scoring import average, right_tempo, score, within
from dancebeat_models.data.aist import read_sequences
from dancebeat_models.data.sequence import Sequence
from real_video import is_same_tempo
from synthetic import MOVES, simple_move

AWAY_S = 6


def follow(clip: Clip) -> Tracked:
    return track_events(clip.observations, DEFAULT, causal=True)


def by_kind(clips: list[Clip], guesses: list[Tracked]) -> dict[str, dict[str, float]]:
    scores = {clip.name: score(clip.beats, guess.times, SKIP_S) for clip, guess in zip(clips, guesses)}
    kinds = sorted({part for name in scores for part in name.split("_")[:2]})
    return {kind: average(row for name, row in scores.items() if kind in name) for kind in kinds}


def calibration(clips: list[Clip], guesses: list[Tracked]) -> np.ndarray:
    """For each fifth of the scale: mean confidence, share of beats at the right tempo, number of beats."""
    pairs = [
        (beat.confidence, is_same_tempo(beat.bpm, 60 / np.diff(clip.beats).mean()))
        for clip, guess in zip(clips, guesses)
        for beat in guess.beats
    ]
    stated, right = np.array(pairs).T
    bands = (stated * 5).astype(int).clip(max=4)
    return np.array(
        [(stated[bands == b].mean(), right[bands == b].mean(), (bands == b).sum()) for b in np.unique(bands)]
    )


def long_performance(sequences: list[Sequence]) -> tuple[list[float], list[float]]:
    """Seconds to follow each change of tempo, and seconds until silence each time that the dancer leaves."""
    rng, observations, songs, exits = np.random.default_rng(0), [], [], []
    for index in rng.permutation(len(sequences)):
        joints, _ = cut_at_random(sequence := sequences[index], rng)
        start = len(observations) / 30
        frames = [o.keypoints for o in filmed("", joints, 30, np.zeros(0), rng).observations]
        songs.append((start, start + len(frames) / 30, sequence.bpm))
        if len(songs) % 4 == 0:
            exits.append(songs[-1][1])
            frames += [np.zeros((17, 3))] * (30 * AWAY_S)
        observations += [Observation(start + k / 30, frame) for k, frame in enumerate(frames)]
    tracked = follow(Clip("", observations, np.zeros(0)))
    delays = []
    for (_, last_end, last_bpm), (start, end, bpm) in zip(songs, songs[1:]):  # noqa: RUF007
        if start - last_end < 1 and abs(bpm / last_bpm - 1) > 0.06:
            beats = [beat for beat in tracked.beats if start < beat.time < end]
            good = [abs(beat.bpm / bpm - 1) < 0.04 for beat in beats]
            delays.append(
                next((beats[k].time - start for k in range(len(beats) - 3) if all(good[k : k + 4])), np.inf)
            )
    times = tracked.times
    return delays, [max(times[(times > left) & (times < left + AWAY_S)] - left, default=0) for left in exits]


def plain_moves() -> None:
    times, biases, others = np.arange(0, 25, 1 / 30), [], []
    for seed, (move, seated, bpm) in enumerate(product(MOVES, (False, True), range(70, 171, 10))):
        keypoints = simple_move(times * bpm / 60 + seed / 7, move, seated, seed)
        beats = [
            beat
            for beat in follow(Clip("", list(map(Observation, times, keypoints)), np.zeros(0))).beats
            if beat.time > 8
        ]
        ratio = np.mean([beat.bpm for beat in beats]) / bpm if len(beats) > 8 else np.nan
        if abs(ratio - 1) < 0.04:
            biases.append(100 * abs(ratio - 1))
        else:
            others.append(f"{move}{' seated' * seated} {bpm}: x{ratio:.3f}")
    print(f"Plain moves: {len(biases)} of {seed + 1} at their tempo")
    print(f"  Bias: median {np.median(biases):.2f}%, worst {max(biases):.2f}%")
    print("  Others (nan: silent):", "; ".join(others) or "none")


def plot(kinds: dict, locks: list[float], delays: list[float], bands: np.ndarray, path: Path) -> None:
    figure = Figure(figsize=(11, 3.3), layout="constrained")
    genre, timing, honesty = figure.subplots(1, 3)
    genre.bar(list(kinds), [row["F"] for row in kinds.values()])
    genre.set(title="Live F by genre and situation", ylim=(0, 100))
    timing.ecdf(locks, label="first lock, of clips that lock")
    timing.ecdf(np.minimum(delays, 99), label="after a change of tempo")
    timing.set(title="Time to lock", xlabel="seconds", ylabel="share", xlim=(0, 12))
    timing.legend(loc="lower right")
    honesty.plot([0, 1], [0, 1], ":", color="grey")
    honesty.plot(bands[:, 0], bands[:, 1], "o-")
    honesty.set(title="Calibration", xlabel="confidence", ylabel="share at the right tempo")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--split", choices=["val", "test"], default="val")
    parser.add_argument("--plot", type=Path, default=Path("runs/reliability.png"))
    args = parser.parse_args()
    clips = benchmark_clips(args.shared, args.split)
    guesses = [track_events(clip.observations, LIVE, causal=True) for clip in clips]
    print_table(kinds := by_kind(clips, guesses), ("F", "CMLt", "tempo"))
    print("\nConfidence, share right, beats:", (bands := calibration(clips, guesses)).round(2).tolist())

    sent = [(clip, follow(clip)) for clip in clips]
    locked = [(clip, tracked) for clip, tracked in sent if tracked.beats]
    locks = [next(t.time for t in tracked.timelines if t.locked) for _, tracked in locked]
    right = np.mean([right_tempo(clip.beats, within(clip.beats, tracked.times)) for clip, tracked in locked])
    print(f"{len(locked)} of {len(clips)} clips lock, in a median of {np.median(locks):.1f} s")
    print(f"  {right:.1%} of them have the right tempo")

    sequences = [
        s for s in read_sequences(args.shared / "data/aistpp") if s.split == args.split and "sFM" in s.name
    ]
    delays, silences = long_performance(sequences)
    print(f"{len(delays)} changes of tempo followed in a median of {np.median(delays):.1f} s")
    print(f"  {np.isinf(delays).sum()} were never followed")
    print(f"Silent at most {max(silences):.1f} s after each of {len(silences)} exits")
    plain_moves()
    args.plot.parent.mkdir(parents=True, exist_ok=True)
    plot(kinds, locks, delays, bands, args.plot)


if __name__ == "__main__":
    main()
