"""The accuracy benchmarks: live and offline, on keypoints and on real video."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import (
    DEFAULT,
    LIVE,
    OFFLINE,
    Clip,
    benchmark_clips,
    measure,
    parser_for,
    print_table,
    video_clips,
)
from dancebeat.tracking.scoring import PAPER_MEASURES


def with_joints_dropped(clip: Clip, rng: np.random.Generator) -> Clip:
    """No knees or ankles, and each other joint missing in a tenth of the frames."""
    seen = (rng.random((len(clip.observations), 17, 1)) > 0.1) & (np.arange(17)[:, None] < 13)
    return replace(
        clip, observations=[o._replace(keypoints=o.keypoints * s) for o, s in zip(clip.observations, seen)]
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--split", choices=["val", "test"], default="val")
    parser.add_argument("--model", type=Path, action="append", default=[])
    args = parser.parse_args()
    live, offline = (replace(options, model=tuple(args.model)) for options in (LIVE, OFFLINE))
    clips, rng = benchmark_clips(args.shared, args.split), np.random.default_rng(0)
    free = [clip for clip in clips if "sFM" in clip.name]
    rows = {
        "Live": measure(clips, live),
        "Live, free choreography alone": measure(free, live),
        "Live, joints dropped": measure([with_joints_dropped(clip, rng) for clip in clips], live),
        "Offline": measure(clips, offline, causal=False),
        "Offline, free choreography alone": measure(free, offline, causal=False),
    }
    print_table(rows, (*PAPER_MEASURES, "tempo"))
    videos = [clip for clip in video_clips(args.shared) if len(clip.beats)]
    rows = {
        "Motion": measure([clip.keeping("motion") for clip in videos], live),
        "Pose": measure(video_clips(args.shared, "[cs]*", vision="movenet"), live),
        "Pose and motion": measure(videos, live),
        "Pose and motion, offline": measure(videos, offline, causal=False),
        "Pose and motion, default confidence": measure(videos, replace(DEFAULT, model=live.model)),
    }
    print_table(rows, ("tempo", "F_nudged", "F", "coverage"))


if __name__ == "__main__":
    main()
