"""How near `retime --to TAKE` comes to the same pose, and whether real dances come out whole."""

import logging
from collections.abc import Iterator
from itertools import combinations, groupby
from pathlib import Path

import cv2
import numpy as np

from benchmarks import parser_for
from dancebeat import DancebeatError, Options
from dancebeat.core.skeleton import HIPS
from dancebeat.editing.align import NoMatch, match_takes
from dancebeat.editing.dance import Take, read_dance
from dancebeat.editing.fit_music import fit_music
from dancebeat.editing.pairing import Target, pair_with
from dancebeat.editing.retime import retime
from dancebeat.editing.sound import sound_blocks
from dancebeat.editing.warp import NO_ANCHORS, warp
from dancebeat.sources.video import duration_of, video_frames
from dancebeat_models.data.aist import read_sequences
from dancebeat_models.data.filming import project
from dancebeat_models.data.sequence import Sequence
from synthetic import drawn, drums, write_media

RUNS = Path("runs/alignment")
Pair = tuple[Path, Path, np.ndarray]  # a take, its target, and for each frame of the target the take's time


def altered_copy(video: Path, rng: np.random.Generator) -> Pair:
    """Trimmed at both ends, slowed unevenly, reframed, and half of the time mirrored."""
    frames = [(frame.time, frame.image) for frame in video_frames(video)]
    times, clock = np.array([time for time, _ in frames]) - frames[0][0], np.arange(90 * 30) / 30
    speed = rng.uniform(0.8, 0.95) + 0.1 * np.sin(2 * np.pi * (clock / rng.uniform(4, 9) + rng.random()))
    moments = rng.uniform(0.5, 2) + np.cumsum(speed) / 30
    moments = moments[moments < times[-1] - rng.uniform(0.3, 1.5)]
    (height, width), side = frames[0][1].shape[:2], rng.choice([1, -1])
    matrix = cv2.getRotationMatrix2D(rng.uniform(0.3, 0.7, 2) * (width, height), 0, rng.uniform(0.75, 1.3))
    if not (copy := RUNS / f"{video.stem}-copy.mp4").exists():
        nearest = (frames[np.abs(times - moment).argmin()][1] for moment in moments)
        write_media(
            copy, (cv2.warpAffine(p, matrix, (width, height))[:, ::side].copy() for p in nearest), None
        )
    return video, copy, moments


def lag_in_beats(first: Sequence, second: Sequence) -> tuple[float, float]:
    """How far the first dancer's joints lag the second's, and how well they then correlate."""
    beats, shifts = np.arange(1.5, min(first.beats, second.beats) - 1.5, 0.05), np.arange(-1.4, 1.41, 0.025)

    def poses(dance: Sequence, shift: float) -> np.ndarray:
        joints = dance.at(beats + shift)
        joints = joints - joints[:, HIPS].mean(axis=1, keepdims=True) * [1, 0, 1]
        return (moved := joints - joints.mean(axis=0)).ravel() / np.linalg.norm(moved)

    likeness = [poses(first, shift) @ poses(second, 0) for shift in shifts]
    return shifts[np.argmax(likeness)], max(likeness)


def studio_pairs(sequences: list[Sequence], split: str, by_joints: bool) -> Iterator[Pair]:
    """Two dancers of one choreography, each to their own music, cut at random and framed differently.

    The same pose is at the same beat or, `by_joints`, where the 3D joints agree best. That leaves out
    pairs whose joints hardly agree anywhere.
    """

    def choreography(sequence: Sequence) -> str:
        return sequence.name[:7] + sequence.name[-4:]

    rng, sequences = np.random.default_rng(0), [s for s in sequences if s.split in ("train", split)]
    for _, group in groupby(sorted(sequences, key=choreography), choreography):
        pairs = [
            (a, b) for a, b in combinations(group, 2) if a.dancer != b.dancer and split in (a.split, b.split)
        ]
        if not pairs:
            continue
        paths, beats = [], []
        for dance in (pair := pairs[rng.integers(len(pairs))]):
            beats.append(np.arange(rng.random(), dance.beats - rng.random(), dance.bpm / 60 / 30))
            metre, across = rng.uniform(120, 200), rng.uniform(260, 380)
            keypoints = project(dance.at(beats[-1]), 4.5, 1.2) * [metre, metre, 1] + [across, 260, 0]
            paths.append(path := RUNS / split / f"{dance.name}.mp4")
            if not path.exists():
                write_media(path, drawn(keypoints, metre=metre), None)
        lag, likeness = lag_in_beats(*pair) if by_joints else (0, 1)
        if likeness > 0.5:
            yield *paths, np.interp(beats[1] + lag, beats[0], np.arange(len(beats[0])) / 30, np.nan, np.nan)


def report(name: str, pairs: list[Pair], options: Options) -> None:
    distances, takes = [], []
    for take, target, moments in pairs:
        takes.append(Take(take, options))
        try:
            found, _ = pair_with(takes[-1], None, Target(target, options, None), NO_ANCHORS)
        except DancebeatError:
            found = np.array([[0, 0], [1, 1]])
        errors = warp(found[:, 1], found[:, 0])(np.arange(len(moments)) / 30) - moments
        distances.append(1000 * np.nanmedian(np.abs(errors)))
    mistaken = 0
    for take, other in zip(takes, np.roll(takes, len(takes) // 3)):
        try:
            mistaken += bool(match_takes(take, other, NO_ANCHORS))
        except NoMatch:
            continue
    within = ", ".join(f"{np.count_nonzero(np.less_equal(distances, ms))} within {ms} ms" for ms in (70, 100))
    print(
        f"{name}: of {len(pairs)}, {within}; median {np.median(distances):.0f}, worst {max(distances):.0f} ms"
    )
    print(f"  {mistaken} pairs of different dances were taken for the same")


def longest_silence(path: Path) -> float:
    sound = np.hstack(list(sound_blocks(path, 0, 8000, "mono")))[0]
    return np.diff(np.r_[0, np.flatnonzero(np.abs(sound) > 0.003) / 8000, duration_of(path)]).max()


def whole_results(videos: list[Path], options: Options) -> None:
    song = write_media(RUNS / "song.wav", None, drums(np.arange(0.4, 90, 60 / 116), 90))
    target, output, fitted, retimed = Target(song, options, None), RUNS / "out.mp4", 0, 0
    for video in videos:
        try:
            fit_music(read_dance(take := Take(video, options), None), song, target.beats, output)
            fitted += longest_silence(output) < 1 and duration_of(output) > take.footage.duration - 0.5
            retime(take.footage, pairs := pair_with(take, None, target, NO_ANCHORS)[0], output, song)
            retimed += longest_silence(output) < 1 and warp(pairs[:, 1], pairs[:, 0])(np.array(0.0)) < 1
        except DancebeatError as error:
            print(error)
    print(f"Of {len(videos)} dances, fit-music gives {fitted} whole results and retime {retimed}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--part", choices=["real", "studio", "whole"], action="append")
    parser.add_argument("--split", choices=["train", "val", "test"], default="train")
    parser.add_argument("--first", type=int, default=0, help="of the real clips; every fourth is taken")
    parser.add_argument("--pose", action="store_true")
    args = parser.parse_args()
    pose_model = args.shared / "models/movenet-lightning.onnx"
    options = Options(pose_model=pose_model) if args.pose else Options(vision="motion")
    videos = [path.with_suffix(".mp4") for path in sorted(args.shared.glob("data/videos/*.beats"))]
    (RUNS / args.split).mkdir(parents=True, exist_ok=True)
    logging.disable()
    for part in args.part or ("real", "studio", "whole"):
        if part == "real":
            chosen = list(enumerate(videos))[args.first :: 4]
            report("Real clips", [altered_copy(v, np.random.default_rng(n)) for n, v in chosen], options)
        elif part == "studio":
            sequences = [s for s in read_sequences(args.shared / "data/aistpp") if "sBM" in s.name]
            for name, by_joints in (("by their joints", True), ("by the beat", False)):
                report(
                    f"Studio dancers, {name}", list(studio_pairs(sequences, args.split, by_joints)), options
                )
        else:
            whole_results(videos, options)


if __name__ == "__main__":
    main()
