"""Find files as their owner sees them."""

import glob
from pathlib import Path


def files_in(folder: Path, pattern: str) -> list[Path]:
    """In any letter case. Hidden ones are left out: on a memory stick, a Mac gives each file such a twin."""
    return sorted(path for path in folder.glob(pattern, case_sensitive=False) if path.name[0] != ".")


def expanded(path: Path) -> list[Path]:
    """The shells of Windows leave * and ? to the program. Brackets are only part of a name."""
    pattern = str(path).replace("[", "[[]")
    matches = [] if path.exists() else glob.glob(pattern)  # noqa: PTH207 - Path.glob takes no absolute one
    return sorted(map(Path, matches)) or [path]
