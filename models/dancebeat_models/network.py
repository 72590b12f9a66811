"""The TCN. `forward` reads whole clips (batch, time, channels); `step` reads one frame and its past."""

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, dropout, gelu, pad

from dancebeat.core.grid import RATE
from dancebeat.tracking import evidence
from dancebeat.tracking.features import FEATURES
from dancebeat_models.shape import Shape


class Block(nn.Module):
    """A residual block around one dilated convolution of kernel 3."""

    def __init__(self, units: int, dilation: int, causal: bool) -> None:
        super().__init__()
        self.dilation, self.causal = dilation, causal
        self.convolve = nn.Linear(3 * units, units)
        self.mix = nn.Linear(units, units)
        nn.init.zeros_(self.mix.weight)

    def forward(self, x: Tensor, dropped: float) -> Tensor:
        gap = self.dilation
        # As a channels-last picture one row high, the clip is convolved in place, with no copy.
        kernel = self.convolve.weight.unflatten(1, (1, 3, -1)).permute(0, 3, 1, 2)
        picture = x[:, None].permute(0, 3, 1, 2)
        padded = pad(picture, (2 * gap, 0) if self.causal else (gap, gap))
        convolved = conv2d(padded, kernel, self.convolve.bias, dilation=(1, gap))
        hidden = gelu(convolved.permute(0, 2, 3, 1).squeeze(1))
        if dropped:  # whole channels, because neighbouring frames would stand in for each other
            hidden = hidden * dropout(torch.ones_like(hidden[:, :1]), dropped)
        return x + self.mix(hidden)

    def step(self, x: Tensor, past: Tensor) -> Tensor:
        return x + self.mix(gelu(self.convolve(torch.cat([past.reshape(1, -1), x], dim=1))))


class Periodicity(nn.Module):
    """A tempogram from the self-similarity of learned channels. It finds the pulse of moves never seen."""

    LAGS, HEADS, CHANNELS = 96, 4, 8
    MULTIPLES = (0.25, 0.5, 1, 1.5, 2, 3, 4)
    combs: Tensor
    decay: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        units, tempi, self.causal = shape.units, evidence.tempi_of(shape.tempo_bins), shape.causal
        self.embed = nn.Linear(units, self.HEADS * self.CHANNELS)
        self.harmonics = nn.Parameter(torch.tensor([[0, 0.5, 1, 0, 0.5, 0, 0]]).repeat(self.HEADS, 1))
        self.inform = nn.Linear(len(tempi), units)
        lags = torch.arange(self.LAGS, 0, -1.0)
        cycles = torch.tensor(self.MULTIPLES)[:, None] * torch.tensor(tempi).float() / 60 / RATE
        window = torch.cos(torch.pi / 2 * lags / (self.LAGS + 24))[:, None]
        combs = torch.cos(2 * torch.pi * lags[:, None] * cycles[:, None]) * window
        combs = (combs - window * combs.sum(1, keepdim=True) / window.sum()) / 16
        self.register_buffer("combs", combs.flatten(1), persistent=False)
        self.register_buffer("decay", torch.exp(-1 / RATE / torch.tensor([1.5, 3, 3, 5])), persistent=False)

    def _resonate(self, now: Tensor, similarity: Tensor) -> Tensor:
        """Each head's response at every tempo, with its energy as a last column."""
        combs = (self.harmonics @ self.combs).reshape(self.HEADS, self.LAGS, -1)
        return torch.cat([similarity @ combs, (now * now).sum(-1, keepdim=True)], dim=-1)

    @staticmethod
    def _tempogram(sums: Tensor) -> Tensor:
        return (sums[..., :-1] / (sums[..., -1:] + 4)).sum(-3)

    def _similarity(self, now: Tensor) -> Tensor:
        """Each frame against the LAGS before it. Working in chunks keeps the cost linear in time."""
        (batch, heads, frames, channels), lags = now.shape, self.LAGS
        chunks = pad(now, (0, 0, lags, lags - frames % lags)).reshape(batch, heads, -1, lags, channels)
        pairs = chunks[:, :, 1:] @ torch.cat([chunks[:, :, :-1], chunks[:, :, 1:]], dim=3).transpose(3, 4)
        # Rows one longer shear each matrix, which turns its diagonals (the lags) into columns.
        return pad(pairs.flatten(3), (0, lags)).reshape(batch, heads, -1, 2 * lags + 1)[:, :, :frames, :lags]

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        frames = x.shape[1]
        now = torch.tanh(self.embed(x)).unflatten(-1, (self.HEADS, -1)).transpose(1, 2)
        similarity = self._similarity(now)
        responses, steps = self._resonate(now, similarity), torch.arange(frames, device=x.device)
        if self.causal:
            fading = (self.decay[:, None] ** steps)[..., None]
            sums = (responses / fading).cumsum(2) * fading
        else:  # each response describes the moments before it, so look a little ahead
            apart = (steps[:, None] + self.LAGS // 4 - steps).abs()
            sums = torch.einsum(
                "hts,bhsk->bhtk", torch.exp(self.decay.log()[:, None, None] * apart), responses
            )
        tempogram = self._tempogram(sums.float())
        return x + self.inform(tempogram), tempogram

    def step(self, x: Tensor, past: Tensor, sums: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Also gives the rows to remember: the embedding, then each head's running sums."""
        embedded = torch.tanh(self.embed(x))
        now = embedded.reshape(self.HEADS, 1, self.CHANNELS)
        earlier = past[:, : self.HEADS * self.CHANNELS].reshape(self.LAGS, self.HEADS, -1).permute(1, 2, 0)
        columns, units = self.inform.in_features + 1, self.embed.in_features
        sums = self.decay[:, None, None] * sums[:, None, :columns] + self._resonate(now, now @ earlier)
        tempogram = self._tempogram(sums)
        rows = [pad(embedded, (0, units - self.embed.out_features)), pad(sums[:, 0], (0, units - columns))]
        return x + self.inform(tempogram), tempogram, torch.cat(rows)


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.enter = nn.Linear(FEATURES[shape.input].size, shape.units)
        self.blocks = nn.ModuleList(Block(shape.units, gap, shape.causal) for gap in shape.dilations)
        self.periodicity = Periodicity(shape) if shape.periodicity_after else None
        phase_outputs = evidence.TEMPO.start + len(range(*shape.tempo_bins)) + 1
        self.leave = nn.Linear(shape.units, phase_outputs if shape.output == "phase" else 1)

    def logits(self, x: Tensor, tempogram: Tensor | None) -> Tensor:
        logits = self.leave(gelu(x))
        return logits if tempogram is None else logits + pad(tempogram, (evidence.TEMPO.start, 1))

    def forward(self, features: Tensor) -> Tensor:
        return self.logits(*self.hidden(features))

    def hidden(self, features: Tensor, dropped: float = 0) -> tuple[Tensor, Tensor | None]:
        """What `logits` reads: the last block's output, and the tempogram."""
        x, tempogram = self.enter(features), None
        for depth, block in enumerate(self.blocks, 1):
            x = block(x, dropped)
            if self.periodicity and depth == self.shape.periodicity_after:
                x, tempogram = self.periodicity(x)
        return x, tempogram

    def taps(self) -> list[tuple[int, int]]:
        """The (row, steps ago) of earlier `present` outputs that `step` wants as its `past`."""
        taps = [(row, ago) for row, gap in enumerate(self.shape.dilations) for ago in (2 * gap, gap)]
        if self.periodicity:
            row = len(self.blocks)
            taps += [(row, ago) for ago in range(Periodicity.LAGS, 0, -1)]
            taps += [(row + 1 + head, 1) for head in range(Periodicity.HEADS)]
        return taps

    def step(self, features: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        x, tempogram, present, remembered = self.enter(features), None, [], []
        sizes = [2] * len(self.blocks) + ([Periodicity.LAGS, Periodicity.HEADS] if self.periodicity else [])
        pasts = past.split(sizes)
        for depth, block in enumerate(self.blocks, 1):
            present.append(x)
            x = block.step(x, pasts[depth - 1])  # type: ignore[operator]
            if self.periodicity and depth == self.shape.periodicity_after:
                x, tempogram, rows = self.periodicity.step(x, *pasts[-2:])
                remembered.append(rows)
        return self.logits(x, tempogram), torch.cat(present + remembered)
