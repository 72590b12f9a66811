"""track, keypoints and evaluate"""

import argparse
import json
import logging
from pathlib import Path

import numpy as np

from dancebeat import api
from dancebeat.cli.common import options_from
from dancebeat.cli.jobs import for_each
from dancebeat.core.frames import Observation
from dancebeat.errors import DancebeatError
from dancebeat.formats import movement_file
from dancebeat.formats.beat_files import FORMATS, read_beats, write_beats
from dancebeat.formats.keypoint_file import write_keypoints
from dancebeat.formats.safe_writing import check_writable, protect_inputs
from dancebeat.sources.inputs import check_names, find_inputs, is_video, name_of
from dancebeat.system.folders import files_in

MAX_SPANS_SHOWN = 6
SUFFIXES = {kind: suffix for kind, (suffix, _) in FORMATS.items()} | {"movement": movement_file.SUFFIX}


def track(args: argparse.Namespace) -> int:
    check_names(inputs := find_inputs(args.inputs))
    return for_each(_track_one, args, inputs, check=_check_track)


def _track_outputs(args: argparse.Namespace, path: Path) -> dict[str, Path]:
    suffixes = {kind: SUFFIXES[kind] for kind in ("beats", *(args.format or ()))}
    suffixes |= {"plot": ".png"} if args.plot else {}
    return {kind: args.output / (name_of(path) + suffix) for kind, suffix in suffixes.items()}


def _check_track(args: argparse.Namespace, path: Path) -> None:
    for output in _track_outputs(args, path).values():
        protect_inputs(output, [path])
        check_writable([output], args.overwrite)


def _track_one(args: argparse.Namespace, path: Path) -> str:
    options = options_from(args)
    tracked = api.track(path, options, args.causal, progress=True)
    weak = tracked.weak_stretches(options.min_confidence)
    for kind, output in _track_outputs(args, path).items():
        if kind == "plot":
            from dancebeat.drawing.plot import plot_tracking

            plot_tracking(
                tracked.timelines,
                tracked.times,
                _music_of(path),
                weak,
                name_of(path),
                options.min_confidence,
                output,
            )
        elif kind == "movement":
            movement_file.write_movement(output, tracked.movement)
        else:
            write_beats(output, tracked.beats, kind)
    if not tracked.beats and options.lead:
        return "no beats: nobody counts in"
    if not tracked.beats:
        return "no beats: nobody dances to a clear beat (--min-confidence 0 gives a best guess)"
    spans = [f"{start:.0f}-{end:.0f}" for start, end in weak]
    where = ", ".join(spans[:MAX_SPANS_SHOWN]) + " s" + " and later" * (len(spans) > MAX_SPANS_SHOWN)
    summary = f"{len(tracked.beats)} beats, {np.median([beat.bpm for beat in tracked.beats]):.1f} BPM"
    return f"{summary}; weak at {where}" if weak else summary


def _music_of(path: Path) -> np.ndarray | None:
    from dancebeat.editing.music import music_beats
    from dancebeat.editing.sound import has_sound

    try:
        return music_beats(path) if is_video(path) and has_sound(path) else None
    except DancebeatError as error:
        logging.getLogger(__name__).info(f"The plot shows no music. {error}")
        return None


def keypoints(args: argparse.Namespace) -> int:
    check_names(inputs := find_inputs(args.inputs))
    if args.vision == "motion":
        raise DancebeatError("Motion has no keypoints. Use --vision movenet or openpose.")
    if args.vision in (None, "auto"):
        args.vision = "openpose" if args.openpose_models else "movenet"
    if args.output.suffix == ".npz" and len(inputs) > 1:
        raise DancebeatError("Several inputs need a folder after -o.")
    return for_each(_keypoints_one, args, inputs, check=_check_keypoints)


def _keypoint_output(args: argparse.Namespace, path: Path) -> Path:
    return args.output if args.output.suffix == ".npz" else args.output / f"{name_of(path)}.npz"


def _check_keypoints(args: argparse.Namespace, path: Path) -> None:
    protect_inputs(output := _keypoint_output(args, path), [path])
    check_writable([output], args.overwrite or output == args.output)


def _keypoints_one(args: argparse.Namespace, path: Path) -> str:
    options, output = options_from(args), _keypoint_output(args, path)
    events = api.observe(path, options, progress=True, every_frame=True)
    write_keypoints(output, (event for event in events if isinstance(event, Observation)))
    return f"wrote {output}"


def evaluate(args: argparse.Namespace) -> None:
    from dancebeat.tracking.scoring import average, score

    references = files_in(args.references, ".beats") if args.references.is_dir() else [args.references]
    if (
        not references
        or not args.estimates.exists()
        or (args.references.is_dir() and args.estimates.is_file())
    ):
        raise DancebeatError("Give two beat files, or two folders with .beats files in them.")
    clips = []
    for path in references:
        reference = read_beats(path)
        if np.count_nonzero(reference >= args.skip) < 2:
            raise DancebeatError(f"{path} has fewer than two beats to score against.")
        estimate = args.estimates / path.name if args.estimates.is_dir() else args.estimates
        clips.append(score(reference, read_beats(estimate) if estimate.exists() else np.zeros(0), args.skip))
    scores = average(clips)
    print(
        json.dumps(scores)
        if args.json
        else "\n".join(f"{name:10}{value:6.1f}" for name, value in scores.items())
    )
