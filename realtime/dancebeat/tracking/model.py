"""Trained networks, and what they say of themselves."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from dancebeat.errors import DancebeatError, reading
from dancebeat.options import SETS, Options, Unchosen
from dancebeat.system.folders import files_in
from dancebeat.system.onnx_session import open_session
from dancebeat.tracking.evidence import TEMPO_BINS, VERSION_1_BINS, tempi_of
from dancebeat.tracking.features import FEATURE_VERSION, FEATURES
from dancebeat.tracking.tuning import VERSION_1, described_tuning

FORMAT_VERSION = 2
RESEARCH_ONLY = "AIST Dance Video Database terms"
DEFAULT_SETS = {"pose": "research", "motion": "free"}
WEIGHTS = Path(__file__).parent.parent / "weights"


class Model:
    """An ONNX file. Its metadata says what it reads and what it gives."""

    def __init__(self, path: Path, offline: bool = False) -> None:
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
            self.licence: str = self.description.get("licence", RESEARCH_ONLY)
            first, stop = self.description.get("tempo_bins", VERSION_1_BINS)
            if not TEMPO_BINS[0] <= first < stop <= TEMPO_BINS[1]:
                raise ValueError(f"its tempo_bins lie outside {TEMPO_BINS}")
            self.tempo_bins: tuple[int, int] = first, stop
            assumed = VERSION_1.get(self.input, {}) if self.description["format"] == 1 else {}
            self.own_tuning = assumed | self.description.get("tuning", {})
            self.tuning = described_tuning(self.input, offline, self.own_tuning)

    @property
    def streams(self) -> bool:
        """Whether it takes one step at a time, and so can run live."""
        return self.causal and self.output == "phase"


def within_reach(models: dict[str, Model], options: Options) -> Options:
    """A version 1 model knows fewer tempi. The default range shrinks to fit it, and a chosen one must fit."""
    low, high = options.bpm
    for model in models.values():
        slowest, *_, fastest = tempi_of(model.tempo_bins).round(3).tolist()
        if (low < slowest or high > fastest) and not isinstance(options.bpm, Unchosen):
            raise DancebeatError(
                f"With {model.path.name}, only {slowest:.0f}-{fastest:.0f} BPM is trackable."
            )
        low, high = max(low, slowest), min(high, fastest)
    return options if (low, high) == options.bpm else replace(options, bpm=(low, high))


def file_name(kind: str, two_way: bool = False) -> str:
    return f"{kind}{'-two-way' * two_way}.onnx"


def strictest_licence(licences: Iterable[str]) -> str:
    return next((licence for licence in licences if licence != "MIT"), "MIT")


def load_models(chosen: Iterable[Path | str] = (), offline: bool = False) -> dict[str, Model]:
    """The model for each kind of input. Each choice, a set, a file or a folder, replaces those before."""
    models = {kind: _shipped(name, kind, offline) for kind, name in DEFAULT_SETS.items()}
    for choice in map(Path, chosen):
        if str(choice).lower() in SETS:
            models = {kind: _shipped(str(choice).lower(), kind, offline) for kind in DEFAULT_SETS}
        else:
            found = [Model(path, offline) for path in files_in(choice, ".onnx") or [choice]]
            models |= {model.input: model for model in sorted(found, key=lambda m: m.causal != offline)}
    return models


def shipped_path(set_name: str, kind: str, two_way: bool = False) -> Path:
    return WEIGHTS / set_name / file_name(kind, two_way)


@cache
def _shipped(set_name: str, kind: str, offline: bool) -> Model:
    return Model(shipped_path(set_name, kind, offline), offline)
