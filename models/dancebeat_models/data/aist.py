"""Read AIST++, packed (index.csv beside dNN.npz) or as officially released (keypoints3d/NAME.pkl)."""

import csv
import pickle
from pathlib import Path
from typing import Any

import numpy as np

from dancebeat.errors import DancebeatError, reading
from dancebeat.system.folders import files_in
from dancebeat_models.data.sequence import Sequence

FPS = 60
FIRST_BEAT_S = 0.024
FLOOR_M = 0.66
HELD_OUT = {"d17": "val", "d26": "val", "d08": "test", "d11": "test", "d20": "test", "d29": "test"}


def read_sequences(folder: Path) -> list[Sequence]:
    floor = np.array([0, FLOOR_M, 0], np.float32)
    with reading(folder, "AIST++ data"):
        metres = _read_packed(folder) if (folder / "index.csv").exists() else _read_official(folder)
        whole = [
            _sequence(name, joints - floor) for name, joints in metres.items() if np.isfinite(joints).all()
        ]
    if not metres:
        raise DancebeatError(f"{folder} has neither index.csv nor keypoints3d/*.pkl; give the AIST++ folder.")
    return whole


def _sequence(name: str, joints: np.ndarray) -> Sequence:
    """A name such as gBR_sBM_cAll_d04_mBR0_ch01 gives the dancer and the music, and so the tempo."""
    genre, situation, _, dancer, music, choreography = name.split("_")[:6]
    move = f"{genre} {choreography}" if situation == "sBM" else ""  # the others are each dancer's own
    bpm = 110 + 5 * int(music[-1]) if music.startswith("mHO") else 80 + 10 * int(music[-1])
    beat_times = FIRST_BEAT_S + np.arange(round(len(joints) / FPS * bpm / 60) + 1) * 60 / bpm
    return Sequence(name, joints, FPS, beat_times, dancer, music, HELD_OUT.get(dancer, "train"), move=move)


def _read_packed(folder: Path) -> dict[str, np.ndarray]:
    rows = list(csv.DictReader((folder / "index.csv").read_text().splitlines()))
    files = {dancer: np.load(folder / f"{dancer}.npz") for dancer in {row["dancer"] for row in rows}}
    return {row["sequence"]: files[row["dancer"]][row["sequence"]] / np.float32(1000) for row in rows}


def _read_official(folder: Path) -> dict[str, np.ndarray]:
    ignored = {name for path in folder.glob("ignore_list.txt") for name in path.read_text().split()}
    metres = {}
    for path in files_in(folder / "keypoints3d", ".pkl"):
        if path.stem not in ignored:
            with path.open("rb") as file:
                metres[path.stem] = np.float32(_ArraysOnly(file).load()["keypoints3d_optim"]) / 100
    return metres  # type: ignore[return-value]


class _ArraysOnly(pickle.Unpickler):
    """A pickle can run any code; this one can only rebuild NumPy arrays."""

    def find_class(self, module: str, name: str) -> Any:
        if module.split(".")[0] == "numpy" and name in ("ndarray", "dtype", "_reconstruct", "_frombuffer"):
            return super().find_class(module.replace("numpy.core", "numpy._core"), name)
        raise pickle.UnpicklingError(f"it asks to run {module}.{name}, which is not array data")
