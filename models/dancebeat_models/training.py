"""The training loop."""

from dataclasses import asdict
from pathlib import Path

import torch
from tqdm import tqdm

from dancebeat.errors import DancebeatError, reading
from dancebeat.formats.safe_writing import atomic, protect_inputs
from dancebeat.tracking import evidence
from dancebeat_models.data.clips import batches, clip_maker
from dancebeat_models.data.performances import ClipMaker
from dancebeat_models.data.sequence import Sequence
from dancebeat_models.export import export, load_network
from dancebeat_models.losses import activation_loss, periodicity_loss, phase_loss
from dancebeat_models.muon import Muon
from dancebeat_models.network import Network
from dancebeat_models.recipes import Recipe

CHECKPOINT_STEPS = 200
# Twice as quick where the CPU has it, and far slower where it is emulated.
NATIVE_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def model_path(recipe: Recipe, folder: Path) -> Path:
    return folder / f"{recipe.shape.input}.onnx"


def train(recipe: Recipe, sequences: list[Sequence], folder: Path, start: Path | None = None) -> Path:
    """Train from nothing or from the model `start`, or resume in `folder`. Returns the exported model."""
    protect_inputs(path := model_path(recipe, folder), [start])
    torch.manual_seed(recipe.seed)
    network = load_network(start) if start else Network(recipe.shape)
    if network.shape != recipe.shape:
        raise DancebeatError(f"{start} is not the kind of network that this recipe trains.")
    fit(network, recipe, clip_maker(recipe, sequences, folder), folder / "checkpoint.pt")
    export(network, path)
    return path


def fit(network: Network, recipe: Recipe, make: ClipMaker, checkpoint: Path | None = None) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.set_flush_denormal(True)
    optimizers = _optimizers(network.to(device).train(), recipe)
    groups = [(group, group["lr"]) for optimizer in optimizers for group in optimizer.param_groups]
    parts: list[Network | torch.optim.Optimizer] = [network, *optimizers]
    done = 0
    if checkpoint and checkpoint.exists():
        with reading(checkpoint, "a checkpoint"):
            saved = torch.load(checkpoint, map_location=device, weights_only=True)
        if saved["recipe"] != asdict(recipe):
            raise DancebeatError(f"{checkpoint} was made by another recipe. Choose a new folder with -o.")
        for part, state in zip(parts, saved["states"]):
            part.load_state_dict(state)
        done = saved["done"]
    steps = tqdm(range(done, recipe.steps), "training", recipe.steps, initial=done, mininterval=2)
    average = None
    for step, batch in zip(steps, batches(make, recipe, done)):
        if recipe.optimizer == "muon":
            for group, rate in groups:
                group["lr"] = rate * min((step + 1) / 40, 1, 1.5 * (1 - step / recipe.steps))
        loss = _loss(network, recipe, *(tensor.to(device) for tensor in batch))
        network.zero_grad()
        loss.backward()
        for optimizer in optimizers:
            optimizer.step()
        average = loss.item() if average is None else 0.99 * average + 0.01 * loss.item()
        steps.set_postfix(loss=average, refresh=False)
        if checkpoint and ((step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == recipe.steps):
            states = [part.state_dict() for part in parts]
            with atomic(checkpoint) as temporary:
                torch.save({"recipe": asdict(recipe), "done": step + 1, "states": states}, temporary)


def _optimizers(network: Network, recipe: Recipe) -> list[torch.optim.Optimizer]:
    if recipe.optimizer == "adam":
        return [torch.optim.Adam(network.parameters())]
    matrices = [weight for weight in network.blocks.parameters() if weight.ndim == 2]
    others = [weight for weight in network.parameters() if all(weight is not m for m in matrices)]
    return [
        Muon(matrices, lr=0.012 * recipe.pace, weight_decay=0.04),
        torch.optim.AdamW(others, lr=0.003 * recipe.pace, betas=(0.9, 0.98)),
    ]


def _loss(
    network: Network, recipe: Recipe, features: torch.Tensor, beats: torch.Tensor, bpm: torch.Tensor
) -> torch.Tensor:
    with torch.autocast("cpu", enabled=NATIVE_BFLOAT16):
        logits = network(features).float()
    if recipe.shape.output == "phase":
        loss, output = phase_loss(logits, beats, bpm), logits[..., evidence.PHASE].softmax(-1)
    else:
        loss, output = activation_loss(logits, beats), logits.sigmoid()
    if recipe.alpha:
        steady = bpm.std(dim=1) < 0.5
        intervals = 60 * recipe.shape.rate / bpm[steady, 0]
        loss = loss + recipe.alpha * periodicity_loss(output[steady], intervals, recipe.literal)
    return loss
