"""Lead mode with 100 ms of latency: plain moves, real dances whose speed varies, and nobody dancing."""

import runpy
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks import DEFAULT, Clip, held_and_wrong, parser_for, print_table, sets, watched
from dancebeat.api import track_events
from dancebeat.formats.beat_files import read_beats
from dancebeat.sources.video import duration_of
from dancebeat.tracking.scoring import score
from synthetic import RAMPS, SUDDEN_STEP, led_moves

LEAD = replace(DEFAULT, lead=True)
CYCLE_BEATS = 40


def plain_moves() -> dict[str, dict]:
    rows = {}
    for move, kind, plan in product(("bounce", "step", "clap"), ("keypoints", "video"), (RAMPS, SUDDEN_STEP)):
        seen, moves = led_moves(plan, move, kind)
        beats = track_events(seen, LEAD, causal=True).times
        rows[f"{move}, {kind}, {'ramps' if plan is RAMPS else 'sudden step'}"] = {
            "F": round(100 * score(moves[4:], beats)["F"], 1),
            "First beat on move": np.abs(moves - beats[0]).argmin() + 1,
            "Beats after the freeze": np.count_nonzero(beats > moves[-1] + 0.07),
        }
    return rows


def varied_clips(shared: Path, depth: float) -> list[Clip]:
    """Each real dance, with a speed that swings by the share `depth` to each side."""
    splice, paths = runpy.run_path(str(shared / "make_sets.py"))["splice"], []
    for index, file in enumerate(sorted(shared.glob("data/videos/*.beats"))):
        paths.append(path := Path("runs/varied", f"{file.stem}-{depth}.mp4"))
        if not path.with_suffix(".beats").exists():
            beats = (beats := read_beats(file))[beats < duration_of(file.with_suffix(".mp4"))]
            cycles = np.arange(len(beats) - 1) / CYCLE_BEATS + np.random.default_rng(index).random()
            targets = np.r_[0, np.cumsum(np.diff(beats) / (1 + depth * np.sin(2 * np.pi * cycles)))]
            path.parent.mkdir(parents=True, exist_ok=True)
            splice([(file.with_suffix(".mp4"), beats, targets)], path)
            np.savetxt(path.with_suffix(".beats"), targets, "%.3f")
    return watched(shared, paths, pose=False)


def main() -> None:
    shared = parser_for(__doc__).parse_args().shared
    print_table(plain_moves(), ("F", "First beat on move", "Beats after the freeze"))
    rows = {}
    for depth, options in product((0.15, 0.075), (LEAD, DEFAULT)):
        clips = varied_clips(shared, depth)
        found = (track_events(clip.observations, options, True).times for clip in clips)
        name = f"{depth:.1%} to each side, {'leading' if options.lead else 'following'}"
        rows[name] = held_and_wrong(shared, (clip.beats for clip in clips), found)
    print_table(rows, ("held", "wrong"))
    idle = sets(shared)[1].keeping("motion").observations
    per_minute = 60 * len(track_events(idle, LEAD, True).beats) / idle[-1].time
    print(f"\nBeats a minute where nobody dances: {per_minute:.1f}")


if __name__ == "__main__":
    main()
