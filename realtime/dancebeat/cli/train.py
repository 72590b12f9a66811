"""train. The only door from the product to the training package, and so to torch."""

import argparse
from dataclasses import replace
from pathlib import Path

from dancebeat.errors import DancebeatError, needs_extra
from dancebeat.formats.safe_writing import check_writable


def train(args: argparse.Namespace) -> None:
    _finetune(args) if args.finetune else _follow_recipe(args)


def _finetune(args: argparse.Namespace) -> None:
    with needs_extra("train"):
        from dancebeat_models.finetuning import finetune

    folder = args.finetune if isinstance(args.finetune, Path) else (*args.data, Path("examples"))[0]
    for result in finetune(folder, args.output, args.steps, args.overwrite):
        print(result)


def _follow_recipe(args: argparse.Namespace) -> None:
    from dancebeat_models.data.sets import read_data_set
    from dancebeat_models.recipes import RECIPES

    if not args.data:
        raise DancebeatError("Give the AIST++ folder, the CMU folder or both, or --finetune EXAMPLES.")
    if args.recipe not in RECIPES:
        raise DancebeatError(f"There is no recipe {args.recipe!r}. Choose from {', '.join(RECIPES)}.")
    changes = {name: value for name in ("steps", "scenes") if (value := getattr(args, name))}
    recipe = replace(RECIPES[args.recipe], **changes)
    sequences = [sequence for folder in args.data for sequence in read_data_set(folder)]
    with needs_extra("train"):  # last, because PyTorch takes seconds to load
        from dancebeat_models import training

    check_writable(training.model_paths(recipe, args.output).values(), args.overwrite)
    print(f"Wrote {training.train(recipe, sequences, args.output, args.start)}. Load it with --model.")
