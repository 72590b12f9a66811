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
from dancebeat.editing import sync
from dancebeat.editing.dance import Dance, NobodyDances, beats_within, find_dance, read_dance, watch
from dancebeat.editing.labelling import make_example, stray_delays
from dancebeat.editing.movie import SUFFIXES
from dancebeat.editing.music import music_beats
from dancebeat.editing.retime import retime_to_beats, retime_to_tempo
from dancebeat.editing.sound import has_sound, sound_blocks
from dancebeat.editing.warp import period
from dancebeat.errors import DancebeatError
from dancebeat.formats import examples
from dancebeat.formats.beat_files import find_beat_file
from dancebeat.formats.safe_writing import protect_derived, protect_inputs
from dancebeat.sources.inputs import check_names, find_inputs
from dancebeat.sources.video import check_whole, has_picture, start_of

log = logging.getLogger(__name__)


def _beat_file(args: argparse.Namespace, video: Path) -> Path | None:
    """In a folder of corrections, a video that has none is tracked."""
    if not (args.beats and args.beats.is_dir()):
        return args.beats
    if not (found := find_beat_file(args.beats, video.stem)):
        log.warning(f"{args.beats} has no beat file named {video.stem}, so its beats are found afresh.")
    return found


def _videos(args: argparse.Namespace, paths: list[Path]) -> list[Path]:
    videos = find_inputs(paths, videos_only=True)
    if len(videos) > 1 and args.beats and not args.beats.is_dir():
        raise DancebeatError("For several videos, --beats is a folder that holds NAME.beats.")
    return videos


def _dance(args: argparse.Namespace, video: Path, look: bool = False) -> Dance:
    return read_dance(video, options_from(args), _beat_file(args, video), look)


def _output(args: argparse.Namespace, video: Path) -> Path:
    return args.output / f"{video.stem}.mp4" if args.video.is_dir() or args.output.is_dir() else args.output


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
    protect_derived([output := _output(args, video)], args.overwrite or output == args.output)


def render(args: argparse.Namespace) -> int:
    return _edit(_render_one, args)


def _render_one(args: argparse.Namespace, video: Path) -> str:
    dance = _dance(args, video, look=True)
    rendering.render(dance, _output(args, video))
    return f"{len(dance.beats)} beats"


def fit_music(args: argparse.Namespace) -> int:
    args.heard = beats_within(args.music, args.music_beats) if args.music_beats else music_beats(args.music)
    return _edit(_fit_one, args, args.music, args.music_beats)


def _fit_one(args: argparse.Namespace, video: Path) -> str:
    return fitting.fit_music(_dance(args, video), args.music, args.heard, _output(args, video))


def retime(args: argparse.Namespace) -> int:
    if args.to_beats and not args.to:
        raise DancebeatError("--to-beats goes with --to.")
    if args.to:
        args.targets = beats_within(args.to, args.to_beats) if args.to_beats else _target_beats(args)
    return _edit(_retime_one, args, args.to, args.to_beats)


def _target_beats(args: argparse.Namespace) -> np.ndarray:
    """A take's beats are its dancer's. A video in which nobody dances is a song."""
    if not has_picture(args.to):
        return music_beats(args.to)
    try:
        return read_dance(args.to, options_from(args), None).times
    except NobodyDances:
        if not has_sound(args.to):
            raise
        log.warning(f"Nobody dances in {args.to}, so its music gives the beats.")
        return music_beats(args.to)


def _retime_one(args: argparse.Namespace, video: Path) -> str:
    dance, output = _dance(args, video), _output(args, video)
    if args.to:
        start = start_of(args.to, "video" if has_picture(args.to) else "audio")
        sound = sound_blocks(args.to, start) if has_sound(args.to) else None
        beats = retime_to_beats(dance, args.targets - start, sound, output)
    else:
        beats = retime_to_tempo(dance, args.target_bpm, output)
    return f"{len(beats)} beats at {60 / period(beats):.1f} BPM, the first at {beats[0]:.3f} s"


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
    check_whole(video)  # first, or the stump of a sound track would be blamed for having no beat
    heard = music_beats(video)
    dance = find_dance(video, options_from(args), _beat_file(args, video))
    return sync.compare(dance.beats, heard, dance.phase_certainty)


def label(args: argparse.Namespace) -> int:
    check_names(videos := _videos(args, args.videos))
    outputs = {video: _example_path(args, video) for video in videos}
    others = set(args.output.glob(f"*{examples.SUFFIX}")) - set(outputs.values())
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
    return args.output / (video.stem + examples.SUFFIX)


def _check_example(args: argparse.Namespace, video: Path) -> None:
    protect_derived([_example_path(args, video)], args.overwrite)


def _label_one(args: argparse.Namespace, video: Path) -> examples.Example:
    check_whole(video)
    options, beat_file = options_from(args), _beat_file(args, video)
    beats = beats_within(video, beat_file) if beat_file else music_beats(video)
    return make_example(video, watch(video, options), beats + options.offset_s)
