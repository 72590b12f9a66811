"""Muon (Jordan et al. 2024) in float32. PyTorch's own works in bfloat16, which most CPUs emulate slowly."""

from collections.abc import Iterable

import torch
from torch import Tensor


class Muon(torch.optim.Optimizer):
    """Momentum whose update is made orthogonal, for weight matrices no taller than wide."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weights = group["params"]
            for shape in {weight.shape for weight in weights}:
                alike = [weight for weight in weights if weight.shape == shape]
                gradient = torch.stack([weight.grad for weight in alike])
                momentum = self.state[alike[0]].setdefault("momentum", torch.zeros_like(gradient))
                update = gradient.lerp(momentum.lerp_(gradient, 0.07), 0.93)
                update /= update.norm(dim=(1, 2), keepdim=True) + 1e-9
                for _ in range(5):  # Newton-Schulz
                    gram = update @ update.mT
                    update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
                torch._foreach_mul_(alike, 1 - group["lr"] * group["weight_decay"])
                torch._foreach_sub_(alike, update.unbind(), alpha=group["lr"])
