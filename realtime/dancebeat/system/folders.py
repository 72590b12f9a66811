"""Find files as their owner sees them."""

import glob
from pathlib import Path


def files_in(folder: Path, *endings: str) -> list[Path]:
    """With one of these endings, in any letter case, or with any. What is no folder has none.

    Hidden ones are left out: on a memory stick, a Mac gives each file such a twin.
    """
    paths = folder.iterdir() if folder.is_dir() else ()
    return sorted(p for p in paths if p.name[0] != "." and p.name.lower().endswith(endings or ""))


def expanded(path: Path) -> list[Path]:
    """The shells of Windows leave * and ? to the program. Brackets are only part of a name."""
    pattern = str(path).replace("[", "[[]")
    matches = [] if path.exists() else glob.glob(pattern)  # noqa: PTH207 - Path.glob takes no absolute one
    return sorted(map(Path, matches)) or [path]
