"""train. The only door from the product to the training package, and so to torch."""

import argparse
from dataclasses import replace
from pathlib import Path

from dancebeat.errors import DancebeatError, needs_extra
from dancebeat.formats.safe_writing import protect_derived


def train(args: argparse.Namespace) -> None:
    with needs_extra("train"):
        from dancebeat_models import finetuning, recipes, training
        from dancebeat_models.data import aist

    if args.finetune:
        folder = args.finetune if isinstance(args.finetune, Path) else args.data or Path("examples")
        for result in finetuning.finetune(folder, args.output, args.steps, args.overwrite):
            print(result)
        return
    if not args.data:
        raise DancebeatError("Give the AIST++ folder, or --finetune EXAMPLES.")
    if args.recipe not in recipes.RECIPES:
        raise DancebeatError(f"There is no recipe {args.recipe!r}. Choose from {', '.join(recipes.RECIPES)}.")
    changes = {name: value for name in ("steps", "scenes") if (value := getattr(args, name))}
    recipe = replace(recipes.RECIPES[args.recipe], **changes)
    protect_derived([training.model_path(recipe, args.output)], args.overwrite)
    path = training.train(recipe, aist.read_sequences(args.data), args.output, args.start)
    print(f"Wrote {path}. Load it with --model.")
