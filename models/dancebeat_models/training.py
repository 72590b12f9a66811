"""The training loop."""

import os
from copy import deepcopy
from dataclasses import asdict, replace
from pathlib import Path

import torch
from torch.utils.data import DataLoader
from tqdm import tqdm

from dancebeat.errors import DancebeatError, reading
from dancebeat.formats.safe_writing import atomic, protect_inputs
from dancebeat.tracking import evidence
from dancebeat.tracking.model import Model, file_name, strictest_licence
from dancebeat_models.data.clips import Batches, clip_maker, split_for
from dancebeat_models.data.performances import ClipMaker
from dancebeat_models.data.sequence import Sequence
from dancebeat_models.export import export, load_network
from dancebeat_models.losses import activation_loss, anchor_loss, periodicity_loss, phase_loss, pupil_loss
from dancebeat_models.muon import Muon
from dancebeat_models.network import Network
from dancebeat_models.recipes import Recipe
from dancebeat_models.shape import Shape
from dancebeat_models.side_tasks import SideTasks
from dancebeat_models.validation import Validation

CHECKPOINT_STEPS, VALIDATION_STEPS = 200, 1000
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# Twice as quick where the CPU has it, and far slower where it is emulated.
NATIVE_BFLOAT16 = DEVICE == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
DATA_WORKERS = min(os.cpu_count() or 1, 4) if DEVICE == "cuda" and os.name == "posix" else 0


def model_paths(recipe: Recipe, folder: Path) -> dict[Shape, Path]:
    shapes = [recipe.shape, replace(recipe.shape, causal=False)][: 1 + recipe.twin]
    return {s: folder / file_name(s.input, two_way=not s.causal and s.output == "phase") for s in shapes}


def train(recipe: Recipe, sequences: list[Sequence], folder: Path, start: Path | None = None) -> Path:
    """Train from nothing or from `start` and the twin beside it, or resume in `folder`."""
    if recipe.anchor and not start:
        raise DancebeatError("This recipe goes on from a trained model. Give it with --start.")
    paths = model_paths(recipe, folder)
    protect_inputs(paths[recipe.shape], [start])
    torch.manual_seed(recipe.seed)
    networks = [Network(shape) for shape in paths]
    training, held_out = split_for(recipe, sequences)
    licences = [sequence.licence for sequence in training]
    starts = [start, start.with_name(file_name(recipe.shape.input, two_way=True))] if start else []
    for index, (shape, path) in enumerate(zip(paths, starts)):
        if path == start or path.exists():
            networks[index] = load_network(path)
            licences.append(Model(path).licence)
            if replace(networks[index].shape, tempo_bins=shape.tempo_bins) != shape:
                raise DancebeatError(f"{path} is not the kind of network that this recipe trains.")
    make, validation = clip_maker(recipe, training, folder), Validation(recipe, held_out, folder)
    fit(networks, recipe, make, folder / "checkpoint.pt", validation)
    for network, path in zip(networks, paths.values()):
        export(network, path, strictest_licence(licences))
    return paths[recipe.shape]


def fit(
    networks: list[Network],
    recipe: Recipe,
    make: ClipMaker,
    checkpoint: Path | None = None,
    validation: Validation | None = None,
) -> None:
    torch.set_flush_denormal(True)
    side_tasks = [SideTasks(network.shape) for network in networks if recipe.side_tasks]
    together = torch.nn.ModuleList([*networks, *side_tasks]).to(DEVICE).train()
    start = deepcopy(networks[0]).requires_grad_(False)
    optimizers = _optimizers(together, recipe)
    groups = [(group, group["lr"]) for optimizer in optimizers for group in optimizer.param_groups]
    parts: list[torch.nn.Module | torch.optim.Optimizer] = [together, *optimizers]
    done = 0
    if checkpoint and checkpoint.exists():
        with reading(checkpoint, "a checkpoint"):
            saved = torch.load(checkpoint, map_location=DEVICE, weights_only=True)
        if saved["recipe"] != asdict(recipe):
            raise DancebeatError(f"{checkpoint} was made by another recipe. Choose a new folder with -o.")
        for part, state in zip(parts, saved["states"]):
            part.load_state_dict(state)
        done = saved["done"]
    steps = tqdm(range(done + 1, recipe.steps + 1), "training", recipe.steps, initial=done, mininterval=2)
    batches = DataLoader(
        Batches(make, recipe, done),
        batch_size=None,
        num_workers=DATA_WORKERS,
        prefetch_factor=16 if DATA_WORKERS else None,
        multiprocessing_context="fork" if DATA_WORKERS else None,
    )
    for step, batch in zip(steps, batches):
        if recipe.optimizer == "muon":
            for group, rate in groups:
                group["lr"] = rate * min(step / 40, 1, 1.5 * (1 - (step - 1) / recipe.steps))
        loss = _loss(networks, side_tasks, start, recipe, *(tensor.to(DEVICE) for tensor in batch))
        together.zero_grad()
        loss.backward()
        for optimizer in optimizers:
            optimizer.step()
        if checkpoint and (step % CHECKPOINT_STEPS == 0 or step == recipe.steps):
            steps.set_postfix(loss=loss.item(), refresh=False)
            states = [part.state_dict() for part in parts]
            with atomic(checkpoint) as temporary:
                torch.save({"recipe": asdict(recipe), "done": step, "states": states}, temporary)
        if validation and validation.batches and (step % VALIDATION_STEPS == 0 or step == recipe.steps):
            tqdm.write(f"step {step}, on the beat: {'; two-way: '.join(map(validation.report, networks))}")


def _optimizers(networks: torch.nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    if recipe.optimizer == "adam":
        return [torch.optim.Adam(networks.parameters())]
    named = dict(networks.named_parameters())
    matrices = [name for name, weight in named.items() if ".blocks." in name and weight.ndim == 2]
    others = [weight for name, weight in named.items() if name not in matrices]
    return [
        Muon([named[name] for name in matrices], lr=0.012 * recipe.pace, weight_decay=0.04),
        torch.optim.AdamW(others, lr=0.003 * recipe.pace, betas=(0.9, 0.98)),
    ]


def _loss(
    networks: list[Network],
    side_tasks: list[SideTasks],
    start: Network,
    recipe: Recipe,
    features: torch.Tensor,
    beats: torch.Tensor,
    bpm: torch.Tensor,
    moves: torch.Tensor | None = None,
) -> torch.Tensor:
    with torch.autocast("cpu", enabled=NATIVE_BFLOAT16):
        hidden = [network.hidden(features, recipe.dropout) for network in networks]
        logits = [network.logits(*own).float() for network, own in zip(networks, hidden)]
    if recipe.shape.output == "phase":
        tempi = [bpm.new_tensor(evidence.tempi_of(network.shape.tempo_bins)) for network in networks]
        loss = torch.stack([phase_loss(own, beats, bpm, grid) for own, grid in zip(logits, tempi)]).sum()
    else:
        loss = activation_loss(logits[0], beats)
    for tasks, (last, _) in zip(side_tasks, hidden):
        loss = loss + tasks(last.float(), features, beats, moves)
    if recipe.teaching:
        loss = loss + recipe.teaching * pupil_loss(*logits)
    if recipe.anchor:
        loss = loss + recipe.anchor * anchor_loss(logits[0], start(features), beats)
    if recipe.alpha:
        phase = recipe.shape.output == "phase"
        output = logits[0][..., evidence.PHASE].softmax(-1) if phase else logits[0].sigmoid()
        steady = bpm.std(dim=1) < 0.5
        intervals = 60 * recipe.shape.rate / bpm[steady, 0]
        loss = loss + recipe.alpha * periodicity_loss(output[steady], intervals, recipe.literal)
    return loss
