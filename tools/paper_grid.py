"""The paper's grid search over blocks, units and alpha, scored on its validation split. Needs madmom."""

from dataclasses import replace
from itertools import product

from benchmarks import parser_for, print_table, projected_clips
from dancebeat.tracking.scoring import PAPER_MEASURES
from dancebeat_models.data.aist import FPS, read_sequences
from dancebeat_models.data.clips import paper_split
from dancebeat_models.recipes import RECIPES, paper_shape
from dancebeat_models.training import train
from paper_table import RUNS, with_madmom


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--split", choices=["dancer", "music"], default="dancer")
    parser.add_argument("--blocks", type=int, nargs="+", default=[3, 5, 7, 9])
    parser.add_argument("--units", type=int, nargs="+", default=[32, 64, 128, 256])
    parser.add_argument("--alpha", type=float, nargs="+", default=[0, 0.01, 0.05, 0.1, 0.5])
    parser.add_argument("--steps", type=int, default=RECIPES["paper"].steps)
    args = parser.parse_args()
    sequences, rows = read_sequences(args.shared / "data/aistpp"), {}
    val = projected_clips(paper_split(sequences, args.split)["val"], FPS)
    for blocks, units, alpha in product(args.blocks, args.units, args.alpha):
        recipe = replace(
            RECIPES["paper-periodic"],
            shape=paper_shape(blocks, units),
            alpha=alpha,
            split=args.split,
            steps=args.steps,
        )
        model = train(recipe, sequences, RUNS / f"grid-{args.split}-{blocks}-{units}-{alpha}-{args.steps}")
        rows[f"{blocks} blocks, {units} units, alpha {alpha}"] = with_madmom(model, val)
    print_table(dict(sorted(rows.items(), key=lambda row: -row[1]["F"])), PAPER_MEASURES)


if __name__ == "__main__":
    main()
