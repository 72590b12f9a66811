"""Trained networks, and what they say of themselves."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from dancebeat.errors import DancebeatError, reading
from dancebeat.system.onnx_session import open_session
from dancebeat.tracking.features import FEATURE_VERSION, FEATURES
from dancebeat.tracking.tuning import Tuning

FORMAT_VERSION = 1
WEIGHTS = Path(__file__).parent.parent / "weights"


class Model:
    """An ONNX file. Its metadata says what it reads and what it gives."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.session = open_session(path)
        metadata = self.session.get_modelmeta().custom_metadata_map
        if "dancebeat" not in metadata:
            raise DancebeatError(f"{path} is not a dancebeat model. A MoveNet file goes in --pose-model.")
        with reading(path, "a dancebeat model"):
            self.description: dict[str, Any] = json.loads(metadata["dancebeat"])
            if self.description["format"] > FORMAT_VERSION or self.description["features"] > FEATURE_VERSION:
                raise DancebeatError(f"{path} was made by a newer dancebeat. Upgrade dancebeat.")
            self.input: str = self.description["input"]
            self.output: str = self.description["output"]
            self.features = FEATURES[self.input]
            self.causal: bool = self.description["causal"]
            self.tuning = Tuning.described_by(self.description.get("tuning", {}))

    @property
    def streams(self) -> bool:
        """Whether it takes one step at a time, and so can run live."""
        return self.causal and self.output == "phase"


def tuning_of(models: dict[str, Model]) -> Tuning:
    """That of the first model that has its own."""
    return next((model.tuning for model in models.values() if model.tuning != Tuning()), Tuning())


def load_models(paths: tuple[Path, ...] = ()) -> dict[str, Model]:
    """The model for each kind of input: the shipped one, unless `paths` (files or folders) has another."""
    files = [file for path in paths for file in (sorted(path.glob("*.onnx")) or [path])]
    return _shipped_models() | {model.input: model for model in map(Model, files)}


@cache
def _shipped_models() -> dict[str, Model]:
    return {kind: Model(WEIGHTS / f"{kind}.onnx") for kind in ("pose", "motion")}
