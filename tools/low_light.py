"""Real video as a webcam would give it on a dark stage. Its codec has taken a file's own noise away."""

from itertools import tee
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks import DEFAULT, held_and_wrong, parser_for, print_table
from dancebeat.api import track_events
from dancebeat.core.frames import Frame
from dancebeat.formats.beat_files import read_beats
from dancebeat.options import Options
from dancebeat.sources.video import duration_of, video_frames
from dancebeat.vision.observer import Observer
from synthetic import grainy

STAGES = {"Dimmed to 40%": {"noise": 4, "light": 0.4}, "In a spotlight": {"noise": 2, "spotlit": True}}


def live_beats(path: Path, stage: dict) -> np.ndarray:
    timed, shown = tee(video_frames(path))
    pictures = grainy((frame.image for frame in shown), **stage)
    frames = map(Frame, (frame.time for frame in timed), pictures)
    return track_events(Observer(Options(vision="motion")).watch(frames), DEFAULT, causal=True).times


def main() -> None:
    shared = parser_for(__doc__).parse_args().shared
    rows = {}
    references, idle = (
        sorted(shared.glob("data/videos/*.beats")),
        sorted(shared.glob("data/videos/idle*.mp4")),
    )
    for name, stage in STAGES.items():
        videos = [path.with_suffix(".mp4") for path in references] + idle
        found = Parallel(-1)(delayed(live_beats)(video, stage) for video in videos)
        rows[name] = held_and_wrong(shared, map(read_beats, references), found[: len(references)])
        stray = sum(map(len, found[len(references) :]))
        rows[name]["idle beats a minute"] = round(60 * stray / sum(map(duration_of, idle)), 1)
    print_table(rows, ("held", "wrong", "idle beats a minute"))


if __name__ == "__main__":
    main()
