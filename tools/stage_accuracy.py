"""Real video as a webcam would give it on a stage, tracked live by motion."""

from dataclasses import replace
from itertools import tee
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

import stage
from benchmarks import DEFAULT, held_and_wrong, parser_for, print_table
from dancebeat.api import track_events
from dancebeat.core.frames import Frame
from dancebeat.formats.beat_files import read_beats
from dancebeat.options import Options
from dancebeat.sources.video import duration_of, video_frames
from dancebeat.vision.observer import Observer

STAGES = {
    "plain": {},
    "dimmed": {"noise": 4, "light": 0.4},
    "spotlight": {"spotlit": True},
    "flicker": {"trouble": stage.flicker},
    "haze": {"trouble": stage.haze},
    "afar": {"trouble": stage.afar},
    "spots": {"trouble": stage.roaming_spots},
    "gobos": {"trouble": stage.gobos},
    "beams": {"trouble": stage.beams},
    "screens": {"trouble": stage.video_wall},
}


def live_beats(path: Path, name: str, options: Options) -> np.ndarray:
    timed, shown = tee(video_frames(path))
    pictures = stage.on_stage((frame.image for frame in shown), **STAGES[name])
    frames = map(Frame, (frame.time for frame in timed), pictures)
    return track_events(Observer(Options(vision="motion")).watch(frames), options, causal=True).times


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=STAGES)
    args, rows = parser.parse_args(), {}
    options = replace(DEFAULT, model=tuple(args.model))
    references = sorted(args.shared.glob("data/videos/*.beats"))[1::2]  # the other half is for tuning
    idle = sorted(args.shared.glob("data/videos/idle*.mp4"))
    videos = [path.with_suffix(".mp4") for path in references] + idle
    for name in args.stages:
        found = Parallel(-1)(delayed(live_beats)(video, name, options) for video in videos)
        rows[name] = held_and_wrong(args.shared, map(read_beats, references), found[: len(references)])
        stray = sum(map(len, found[len(references) :]))
        rows[name]["idle beats a minute"] = round(60 * stray / sum(map(duration_of, idle)), 1)
    print_table(rows, ("held", "wrong", "idle beats a minute"))


if __name__ == "__main__":
    main()
