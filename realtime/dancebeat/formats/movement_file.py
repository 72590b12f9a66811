"""NAME.movement.csv: energy, position and accents, a row a frame."""

from pathlib import Path

from dancebeat.core.movement import Movement
from dancebeat.formats.safe_writing import write_text

SUFFIX = ".movement.csv"


def write_movement(path: Path, movement: list[tuple[float, Movement]]) -> None:
    rows, before = ["time,energy,x,y,accent,accent_time"], None
    for time, now in movement:
        accent = (
            f"{now.accent.strength:.3f},{now.accent.time:.4f}" if now.accent and now.accent != before else ","
        )
        rows.append(f"{time:.4f},{now.energy:.3f},{now.x:.3f},{now.y:.3f},{accent}")
        before = now.accent
    write_text(path, "\n".join(rows) + "\n")
