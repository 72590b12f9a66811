"""Write a network as an ONNX file that describes itself, and read its weights back."""

import io
import json
import warnings
from dataclasses import asdict
from pathlib import Path

import onnx
import torch

from dancebeat.errors import reading
from dancebeat.formats.safe_writing import atomic
from dancebeat.tracking.features import FEATURE_VERSION
from dancebeat.tracking.model import FORMAT_VERSION, Model
from dancebeat_models.network import Network
from dancebeat_models.shape import Shape


class _Graph(torch.nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: torch.Tensor, *past: torch.Tensor) -> object:
        if past:
            return self.network.step(features, *past)
        logits = self.network(features)
        return logits.sigmoid() if self.network.shape.output == "activation" else logits


def export(network: Network, path: Path, licence: str, tuning: dict | None = None) -> None:
    """A causal phase network becomes a one-frame step; any other reads a whole clip."""
    shape, size = network.shape, network.enter.in_features
    description = {"format": FORMAT_VERSION, "features": FEATURE_VERSION, "licence": licence, **asdict(shape)}
    description["tuning"] = tuning or {}
    example: tuple[torch.Tensor, ...]
    if shape.causal and shape.output == "phase":
        description["taps"] = network.taps()
        example = torch.zeros(1, size), torch.zeros(len(network.taps()), shape.units)
        inputs, outputs, axes = ["features", "past"], ["evidence", "present"], {}
    else:
        example = (torch.zeros(1, 200, size),)
        inputs, outputs, axes = (
            ["features"],
            ["evidence" if shape.output == "phase" else "activation"],
            {"features": {1: "time"}},
        )
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Graph(network.cpu()).eval(),
            example,
            buffer,  # type: ignore[arg-type]
            input_names=inputs,
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=20,
            do_constant_folding=False,  # keeps the weights' names, so that fine-tuning finds them
            dynamo=False,
        )
    graph = onnx.load_from_string(buffer.getvalue())
    for node in graph.graph.node:
        node.doc_string = ""  # the tracer's stack traces hold local paths
    onnx.helper.set_model_props(graph, {"dancebeat": json.dumps(description)})
    with atomic(path) as temporary:
        temporary.write_bytes(graph.SerializeToString())


def load_network(path: Path) -> Network:
    model = Model(path)
    description = model.description | {
        "dilations": tuple(model.description["dilations"]),
        "tempo_bins": model.tempo_bins,
    }
    with reading(path, "a dancebeat model"):
        sizes: dict = {name: description[name] for name in asdict(Shape())}
        network = Network(Shape(**sizes))
        stored = {w.name: onnx.numpy_helper.to_array(w) for w in onnx.load(path).graph.initializer}
        network.load_state_dict(
            {name: torch.tensor(stored[f"network.{name}"]) for name in network.state_dict()}
        )
    return network
