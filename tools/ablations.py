"""Weigh each idea in the pose recipe by a short run without it. Four training dancers are held out."""

from dataclasses import replace
from pathlib import Path

from benchmarks import LIVE, benchmark_clips, measure, parser_for, print_table, projected_clips, video_clips
from dancebeat_models.data.aist import read_sequences
from dancebeat_models.data.performances import Mix
from dancebeat_models.network import Shape
from dancebeat_models.recipes import Recipe
from dancebeat_models.training import train

HELD_OUT = ("d09", "d12", "d21", "d30")
SHORT = Recipe(steps=600)
RUNS = {
    "all": SHORT,
    "no-tempogram": replace(SHORT, shape=Shape(periodicity_after=0)),
    "no-recombining": replace(SHORT, mix=Mix(recombined=0)),
    "no-amateurs": replace(SHORT, mix=Mix(amateurs=0)),
    "no-faults": replace(SHORT, faults=0),
    "adam": replace(SHORT, optimizer="adam"),
    "periodicity-loss": replace(SHORT, alpha=0.005),
    "procedural": replace(SHORT, mix=Mix(amateurs=1)),
}


def main() -> None:
    shared = parser_for(__doc__).parse_args().shared
    sequences = read_sequences(shared / "data/aistpp")
    clips = benchmark_clips(shared, "val")[::2] + projected_clips(
        [s for s in sequences if s.dancer in HELD_OUT][::2]
    )
    videos, rows = [clip.keeping("keypoints") for clip in video_clips(shared, "[cs]*")], {}
    for name, recipe in RUNS.items():
        model = train(
            recipe, [s for s in sequences if s.dancer not in HELD_OUT], Path("runs/ablations", name)
        )
        options = replace(LIVE, model=(model,))
        rows[name] = measure(clips, options) | {f"video {k}": v for k, v in measure(videos, options).items()}
    print_table(rows, ("F", "CMLt", "video tempo", "video F_nudged"))


if __name__ == "__main__":
    main()
