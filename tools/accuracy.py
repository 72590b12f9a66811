"""The studio benchmarks: live and offline, on the keypoints of unseen dancers."""

from dataclasses import replace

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
    default = replace(DEFAULT, model=live.model)
    print_table({"Live, defaults": measure(clips, default)}, ("coverage", "precision"))


if __name__ == "__main__":
    main()
