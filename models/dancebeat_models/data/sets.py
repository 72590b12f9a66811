"""Tell which data set a folder holds."""

from pathlib import Path

from dancebeat_models.data import aist, cmu
from dancebeat_models.data.sequence import Sequence


def read_data_set(folder: Path) -> list[Sequence]:
    return cmu.read_cmu(folder) if cmu.is_cmu(folder) else aist.read_sequences(folder)
