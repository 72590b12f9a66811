"""The studio benchmarks: live and offline, on the keypoints of unseen dancers."""

from dataclasses import replace

import numpy as np

from benchmarks import (
    DEFAULT,
    LIVE,
    OFFLINE,
    benchmark_clips,
    measure,
    parser_for,
    print_table,
    with_joints_dropped,
)
from dancebeat.tracking.scoring import PAPER_MEASURES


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
