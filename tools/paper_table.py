"""Rebuild the table of Pedersoli and Goto, then set their method beside ours. Needs madmom."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import (
    LIVE,
    OFFLINE,
    SKIP_S,
    Clip,
    benchmark_clips,
    measure,
    parser_for,
    print_table,
    projected_clips,
)
from dancebeat.tracking.activation import beat_activation
from dancebeat.tracking.model import Model
from dancebeat.tracking.scoring import PAPER_MEASURES, Scores, average, score
from dancebeat_models.data.aist import FPS, read_sequences
from dancebeat_models.data.clips import paper_split
from dancebeat_models.recipes import RECIPES
from dancebeat_models.training import train
from madmom_peer import offline_beats, online_tracker

RUNS = Path("runs/paper")
PUBLISHED = {
    ("dancer", 0): (44.28, 46.93, 47.27, 49.04, 52.92, 55.02),
    ("dancer", 0.05): (53.05, 54.30, 55.23, 57.64, 59.02, 61.20),
    ("music", 0): (40.14, 39.71, 44.84, 47.53, 47.43, 53.02),
    ("music", 0.1): (46.50, 48.33, 48.27, 50.87, 54.27, 58.25),
}


def activations(path: Path, clips: list[Clip]) -> list[np.ndarray]:
    model = Model(path)
    columns = ([np.array(column) for column in list(zip(*clip.observations))[:2]] for clip in clips)
    return [beat_activation(model, times, keypoints) for times, keypoints in columns]


def with_madmom(path: Path, clips: list[Clip]) -> Scores:
    return average(score(c.beats, offline_beats(a, FPS)) for c, a in zip(clips, activations(path, clips)))


def main() -> None:
    shared = parser_for(__doc__).parse_args().shared
    sequences, rows = read_sequences(shared / "data/aistpp"), {}

    def trained(split: str, alpha: float, literal: bool) -> Path:
        recipe = replace(RECIPES["paper"], split=split, alpha=alpha, literal=literal)
        return train(recipe, sequences, RUNS / f"{split}-{alpha}{'-literal' * literal}")

    for (split, alpha), published in PUBLISHED.items():
        model = trained(split, alpha, literal=alpha > 0)
        name = f"By {split}, Lce" + f" + {alpha} Lp" * bool(alpha)
        rows[f"{name}: published"] = dict(zip(PAPER_MEASURES, published))
        rows[f"{name}: rebuilt"] = with_madmom(
            model, projected_clips(paper_split(sequences, split)["test"], FPS)
        )
    print_table(rows, PAPER_MEASURES)

    val, rows = projected_clips(paper_split(sequences, "dancer")["val"], FPS), {}
    for name, alpha, literal in [("No Lp", 0, False), ("Sum of norms", 0.05, False), ("Literal", 0.05, True)]:
        rows[name] = with_madmom(trained("dancer", alpha, literal), val)
    print_table(rows, PAPER_MEASURES)

    clips = benchmark_clips(shared, "test")
    two_way, causal = (
        train(RECIPES[name], sequences, RUNS / name) for name in ("paper-periodic", "paper-causal")
    )
    online = [online_tracker(FPS).process_online(a) for a in activations(causal, clips)]
    rows = {
        "Offline: dancebeat": measure(clips, OFFLINE, causal=False),
        "Offline: the paper's method, madmom's HMM": with_madmom(two_way, clips),
        "Offline: the paper's method, our decoder": measure(
            clips, replace(OFFLINE, model=(two_way,)), causal=False
        ),
        "Live: dancebeat": measure(clips, LIVE),
        "Live: the paper's causal form, madmom's online HMM": average(
            score(clip.beats, beats + LIVE.latency_s, SKIP_S) for clip, beats in zip(clips, online)
        ),
        "The same with no camera delay": average(
            score(c.beats, beats, SKIP_S) for c, beats in zip(clips, online)
        ),
        "Live: a metronome at 120 BPM": average(score(c.beats, np.arange(0, 60, 0.5), SKIP_S) for c in clips),
    }
    print_table(rows, PAPER_MEASURES)


if __name__ == "__main__":
    main()
