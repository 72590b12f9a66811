"""render, fit-music, retime, check-sync and label"""

import argparse
import json
import logging
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np
from tqdm import tqdm

from dancebeat.cli.common import options_from
from dancebeat.cli.jobs import for_each
from dancebeat.editing import fit_music as fitting
from dancebeat.editing import render as rendering
from dancebeat.editing import retime as retiming
from dancebeat.editing import sync
from dancebeat.editing.dance import Take, beats_within, read_dance, read_phases
from dancebeat.editing.labelling import make_example, stray_delays
from dancebeat.editing.movie import SUFFIXES
from dancebeat.editing.music import music_beats
from dancebeat.editing.pairing import Target, describe_beats, pair_with
from dancebeat.editing.warp import period
from dancebeat.errors import DancebeatError
from dancebeat.formats import examples
from dancebeat.formats.beat_files import find_beat_file
from dancebeat.formats.safe_writing import check_writable, protect_inputs
from dancebeat.sources.inputs import check_names, find_inputs, name_of
from dancebeat.sources.video import has_picture
from dancebeat.system.folders import files_in

log = logging.getLogger(__name__)


def _beat_file(args: argparse.Namespace, video: Path) -> Path | None:
    """In a folder of corrections, a video that has none is tracked."""
    if not (args.beats and args.beats.is_dir()):
        return args.beats
    if not (found := find_beat_file(args.beats, name_of(video))):
        log.warning(f"{args.beats} has no beat file named {name_of(video)}, so its beats are found afresh.")
    return found


def _videos(args: argparse.Namespace, paths: list[Path]) -> list[Path]:
    videos = find_inputs(paths, videos_only=True)
    if len(videos) > 1 and args.beats and not args.beats.is_dir():
        raise DancebeatError("For several videos, --beats is a folder that holds NAME.beats.")
    return videos


def _take(args: argparse.Namespace, video: Path) -> Take:
    return Take(video, options_from(args))


def _output(args: argparse.Namespace, video: Path) -> Path:
    is_batch = video != args.video or args.output.is_dir()
    return args.output / f"{name_of(video)}.mp4" if is_batch else args.output


def _edit(
    work: Callable[[argparse.Namespace, Path], str], args: argparse.Namespace, *others: Path | None
) -> int:
    check_names(videos := _videos(args, [args.video]))
    for video in videos:
        protect_inputs(output := _output(args, video), [video, args.beats, *others])
        if output.suffix.lower() not in SUFFIXES:
            raise DancebeatError(f"{output} must end in one of {', '.join(SUFFIXES)}.")

    def report(video: Path, note: str) -> None:
        tqdm.write(f"{_output(args, video)}: {note}")

    return for_each(work, args, videos, report, check=_check_output)


def _check_output(args: argparse.Namespace, video: Path) -> None:
    check_writable([output := _output(args, video)], args.overwrite or output == args.output)


def render(args: argparse.Namespace) -> int:
    return _edit(_render_one, args)


def _render_one(args: argparse.Namespace, video: Path) -> str:
    dance = read_dance(take := _take(args, video), _beat_file(args, video))
    rendering.render(take, dance, _output(args, video), args.counts)
    return f"{len(dance.beats)} beats"


def fit_music(args: argparse.Namespace) -> int:
    args.heard = beats_within(args.music, args.music_beats) if args.music_beats else music_beats(args.music)
    return _edit(_fit_one, args, args.music, args.music_beats)


def _fit_one(args: argparse.Namespace, video: Path) -> str:
    dance = read_dance(_take(args, video), _beat_file(args, video))
    return fitting.fit_music(dance, args.music, args.heard, _output(args, video), args.music_start)


def retime(args: argparse.Namespace) -> int:
    if (args.to_beats or args.anchor or args.side_by_side) and not args.to:
        raise DancebeatError("--to-beats, --anchor and --side-by-side go with --to.")
    if args.side_by_side and not has_picture(args.to):
        raise DancebeatError(f"{args.to} has no picture to show side by side. Give a video after --to.")
    args.target = args.to and Target(args.to, options_from(args), args.to_beats)
    return _edit(_retime_one, args, args.to, args.to_beats)


def _retime_one(args: argparse.Namespace, video: Path) -> str:
    take, beat_file = _take(args, video), _beat_file(args, video)
    if args.target:
        pairs, note = pair_with(take, beat_file, args.target, np.reshape(sorted(args.anchor), (-1, 2)))
    else:
        pairs = retiming.at_tempo(read_dance(take, beat_file), args.target_bpm)
        note = describe_beats(pairs[:, 1])
    retiming.retime(
        take.footage, pairs, _output(args, video), args.target and args.target.media, args.side_by_side
    )
    return note


def check_sync(args: argparse.Namespace) -> int:
    args.model = args.model or [Path("research")]  # the free weights know the phase too roughly to judge by
    rows = []

    def report(video: Path, found: sync.SyncReport) -> None:
        rows.append({"video": str(video)} | asdict(found))
        if not args.json:
            tqdm.write(f"{video}: {sync.describe(found)}")

    def failed(video: Path, error: DancebeatError) -> None:
        rows.append({"video": str(video)} | asdict(sync.SyncReport("unsure", str(error))) | {"error": True})

    status = for_each(_check_one, args, _videos(args, args.videos), report, failed)
    if args.json:
        print(json.dumps(rows, indent=1))
    return status


def _check_one(args: argparse.Namespace, video: Path) -> sync.SyncReport:
    take = _take(args, video)  # first, or the stump of a sound track would be blamed for having no beat
    heard = music_beats(video)
    return sync.compare(read_phases(take, _beat_file(args, video)), heard)


def label(args: argparse.Namespace) -> int:
    check_names(videos := _videos(args, args.videos))
    outputs = {video: _example_path(args, video) for video in videos}
    others = set(files_in(args.output, examples.SUFFIX)) - set(outputs.values())
    earlier = {path: examples.read_example(path) for path in sorted(others)}
    made: dict[Path, examples.Example] = {}
    status = for_each(_label_one, args, videos, made.__setitem__, check=_check_example)
    strays = stray_delays(earlier | made)
    for video, example in made.items():
        if video in strays and not _beat_file(args, video):
            status = 1
            log.warning(
                f"dancebeat: Left out {video}: its sound and picture disagree with the other clips by "
                f"{strays[video]:+.0f} ms. To keep it, give its true beats with --beats."
            )
        else:
            examples.write_example(outputs[video], example)
            beats = example["beats"]
            print(f"{video}: wrote {outputs[video]}, {len(beats)} beats at {60 / period(beats):.0f} BPM")
    return status


def _example_path(args: argparse.Namespace, video: Path) -> Path:
    return args.output / (name_of(video) + examples.SUFFIX)


def _check_example(args: argparse.Namespace, video: Path) -> None:
    check_writable([_example_path(args, video)], args.overwrite)


def _label_one(args: argparse.Namespace, video: Path) -> examples.Example:
    take, beat_file = _take(args, video), _beat_file(args, video)
    beats = beats_within(take.footage, beat_file) if beat_file else music_beats(video)
    return make_example(video, take.observations, beats + take.options.offset_s)
