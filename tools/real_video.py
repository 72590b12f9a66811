"""How well a new user's defaults hold the beat on real video, with motion alone and with pose added."""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks import (
    DEFAULT,
    SKIP_S,
    Clip,
    held_and_wrong,
    parser_for,
    print_table,
    sets,
    video_clips,
    watched,
)
from dancebeat.api import Tracked, track_events
from dancebeat.options import Options

SAME_TEMPO, BEATS_IN_A_ROW, GAP_S = 0.05, 4, 1.6


def tempo_error(bpm: np.ndarray | float, other: float) -> np.ndarray:
    """As a share, up to an octave."""
    return np.abs(np.multiply.outer(bpm / other, [0.5, 1, 2]) - 1).min(axis=-1)


def is_same_tempo(bpm: np.ndarray | float, other: float) -> np.ndarray:
    return tempo_error(bpm, other) < SAME_TEMPO


def times_to_follow(clip: Clip, tracked: Tracked) -> list[float]:
    """From each change of song to the first of several beats in a row at the new tempo."""
    tempi, delays = 60 / np.diff(clip.beats), []
    for start, before, after in zip(clip.beats[1:], tempi, tempi[1:]):
        if not is_same_tempo(before, after):
            beats = [beat for beat in tracked.beats if beat.time > start]
            sent = np.array([beat.bpm for beat in beats])
            # The old tempo, running on a little off, may itself be near enough to the new one.
            right = is_same_tempo(sent, after) & (tempo_error(sent, after) < tempo_error(sent, before))
            runs = (k for k in range(len(beats)) if right[k : k + BEATS_IN_A_ROW].sum() == BEATS_IN_A_ROW)
            delays.append(next((beats[k].time - start for k in runs), np.inf))
    return delays


def jumps_and_gaps(tracked: Tracked) -> tuple[int, int]:
    """`held` hardly notices either, and an audience does. Half or double the tempo is a jump too."""
    changes = np.abs(np.diff(np.log([beat.bpm for beat in tracked.beats])))
    return np.count_nonzero(changes > SAME_TEMPO), np.count_nonzero(np.diff(tracked.times) > GAP_S)


def table(args: argparse.Namespace, pose: bool) -> dict[str, str]:
    shared = args.shared

    def follow(clip: Clip, causal: bool = True) -> Tracked:
        options = replace(DEFAULT if causal else Options(), model=tuple(args.model), bpm=args.bpm)
        return track_events((clip if pose else clip.keeping("motion")).observations, options, causal)

    def scored(clips: list[Clip], tracked: list[Tracked], skip: float = 0) -> str:
        scores = held_and_wrong(shared, (c.beats for c in clips), (found.times for found in tracked), skip)
        return "{held} / {wrong}".format_map(scores)

    (shows, idle), clips = sets(shared, args.seed, not args.no_pose), video_clips(shared)
    followed = [follow(show) for show in shows]
    things = watched(shared, [shared / "cases/beams.mp4", shared / "cases/pendulum.mp4"])
    minutes = idle.observations[-1].time / 60
    delays = [delay for show, tracked in zip(shows, followed) for delay in times_to_follow(show, tracked)]
    return {
        "Sets: held / wrong": scored(shows, followed),
        "Clips, live": scored(clips, [follow(clip) for clip in clips], SKIP_S),
        "Clips, offline": scored(clips, [follow(clip, causal=False) for clip in clips]),
        "Beats a minute where nobody dances": f"{len(follow(idle).beats) / minutes:.1f}",
        "The same, offline": f"{len(follow(idle, causal=False).beats) / minutes:.1f}",
        "Beats on moving beams, and on a pendulum": ", ".join(
            str(len(follow(clip).beats)) for clip in things
        ),
        "Median time to follow a change of song": f"{np.median(delays):.1f} s",
        f"The middle half of those {len(delays)} changes": "{:.1f}-{:.1f} s".format(
            *np.percentile(delays, [25, 75], method="nearest")
        ),
        "Jumps of tempo in a set, and gaps": "{:.1f}, {:.1f}".format(
            *np.mean([jumps_and_gaps(tracked) for tracked in followed], axis=0)
        ),
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--bpm", type=float, nargs=2, default=Options.bpm)
    parser.add_argument("--no-pose", action="store_true", help="leave out the second column")
    parser.add_argument("--seed", type=int, default=0, help="splice the clips into other sets")
    args = parser.parse_args()
    names = ("Motion", "With pose")[: 2 - args.no_pose]
    columns = {name: table(args, pose=name != "Motion") for name in names}
    print_table({row: {name: columns[name][row] for name in names} for row in columns["Motion"]}, names)


if __name__ == "__main__":
    main()
