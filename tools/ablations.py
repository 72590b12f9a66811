"""Weigh each idea in the pose recipe by a run with one change. Four training dancers are held out."""

from dataclasses import replace
from pathlib import Path

from benchmarks import LIVE, benchmark_clips, measure, parser_for, print_table, projected_clips
from dancebeat_models.data.sets import read_data_set
from dancebeat_models.recipes import RECIPES
from dancebeat_models.training import train

BASE = replace(RECIPES["pose"], held_out=("d09", "d12", "d21", "d30"), twin=False, teaching=0)
RUNS = {
    "all": BASE,
    "no-amateurs": replace(BASE, mix=replace(BASE.mix, amateurs=0)),
    "no-faults": replace(BASE, faults=0),
    "teacher": replace(BASE, twin=True, teaching=1),
    "no-tempogram": replace(BASE, shape=replace(BASE.shape, periodicity_after=0)),
    "no-recombining": replace(BASE, mix=replace(BASE.mix, recombined=0)),
    "adam": replace(BASE, optimizer="adam"),
    "periodicity-loss": replace(BASE, alpha=0.005),
}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--steps", type=int, default=BASE.steps)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    args = parser.parse_args()
    sequences = [s for name in ("cmu", "aistpp") for s in read_data_set(args.shared / "data" / name)]
    held_out = projected_clips([s for s in sequences if s.dancer in BASE.held_out])
    clips, rows = benchmark_clips(args.shared, "val") + held_out, {}
    for name in args.runs:
        folder = Path(f"runs/ablations/{name}-{args.steps}")
        model = train(replace(RUNS[name], steps=args.steps), sequences, folder)
        rows[name] = measure(clips, replace(LIVE, model=(model,)))
    print_table(rows, ("F", "CMLt"))


if __name__ == "__main__":
    main()
