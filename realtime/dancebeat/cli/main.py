"""dancebeat"""

import argparse
import importlib

from dancebeat.cli.common import (
    Parser,
    add_camera_options,
    add_leading_options,
    add_tracking_options,
    between,
    moment,
    path,
    run,
)


def _anchor(text: str) -> tuple[float, float]:
    if text.count("=") != 1:
        raise argparse.ArgumentTypeError(f"write TAKE_S=TARGET_S, such as 2.5=14, not {text!r}")
    take, target = map(moment, text.split("="))
    return take, target


def build_parser() -> Parser:
    parser = Parser(
        "dancebeat", description="Find the beats of recorded dance. For live use: dancebeat-live."
    )
    parser.add_argument("--version", action="store_true", help="show the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, module: str, about: str, tracks: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=about, description=about)
        sub.set_defaults(module=module)
        if tracks:
            add_tracking_options(sub)
        if module == "edit":
            sub.add_argument(
                "--beats", type=path, metavar="PATH", help="a corrected beat file, or a folder of them"
            )
        return sub

    def output(sub: argparse.ArgumentParser, metavar: str, default: str | None = None) -> None:
        about = f"default: {default}" if default else None
        sub.add_argument(
            "-o", "--output", type=path, required=not default, default=default, metavar=metavar, help=about
        )
        sub.add_argument("--overwrite", action="store_true", help="replace files that are already in DIR")

    sub = command("track", "analyse", "write the beats of videos, keypoints or recordings")
    sub.add_argument("inputs", type=path, nargs="+", metavar="INPUT")
    output(sub, "DIR")
    sub.add_argument("--causal", action="store_true", help="decide each beat as it would be decided live")
    add_leading_options(sub)
    formats = ["beats", "csv", "json", "audacity", "midi", "movement"]
    sub.add_argument("--format", type=str.lower, choices=formats, action="append", help="write this as well")
    sub.add_argument("--plot", action="store_true", help="also draw confidence, tempo and beats")

    sub = command("keypoints", "analyse", "write the dancer's keypoints as .npz")
    sub.add_argument("inputs", type=path, nargs="+", metavar="INPUT")
    output(sub, "DIR|FILE.npz")

    sub = command("evaluate", "analyse", "score beat files against references", tracks=False)
    sub.add_argument("references", type=path, help="a beat file, or a folder of them")
    sub.add_argument("estimates", type=path, help="likewise; a missing one scores zero")
    sub.add_argument(
        "--skip", type=between(0, 1e6), default=0, metavar="S", help="leave out the first seconds"
    )
    sub.add_argument("--json", action="store_true")

    sub = command("render", "edit", "draw the beats over a video and add a click")
    sub.add_argument("video", type=path, help="a video, or a folder of them")
    sub.add_argument("--counts", action="store_const", const=0.0, help="count the beats from 1 to 8")
    sub.add_argument(
        "--count-from", dest="counts", type=moment, metavar="S", help="the same, with a 1 at this time"
    )
    output(sub, "OUT.mp4|DIR")

    sub = command("fit-music", "edit", "stretch music onto the dancer's beats")
    sub.add_argument("video", type=path, help="a video, or a folder of them")
    sub.add_argument("music", type=path)
    sub.add_argument("--music-start", type=moment, metavar="S", help="begin at this place in the song")
    sub.add_argument(
        "--music-beats", type=path, metavar="FILE", help="the music's beats, in place of finding them"
    )
    output(sub, "OUT.mp4|DIR")

    sub = command("retime", "edit", "warp a video onto a tempo, a song or another take", tracks=False)
    add_tracking_options(sub, range_flag="--bpm-range")
    sub.add_argument("video", type=path, help="a video, or a folder of them")
    target = sub.add_mutually_exclusive_group(required=True).add_argument
    target("--bpm", dest="target_bpm", type=between(20, 400), metavar="N")
    target("--to", type=path, metavar="MUSIC_OR_VIDEO")
    sub.add_argument(
        "--to-beats", type=path, metavar="FILE", help="the beats of --to, in place of finding them"
    )
    sub.add_argument(
        "--anchor", type=_anchor, action="append", default=[], metavar="TAKE_S=TARGET_S", help="pin a moment"
    )
    sub.add_argument(
        "--side-by-side", action="store_true", help="show the target, then the take, in one picture"
    )
    output(sub, "OUT.mp4|DIR")

    sub = command("check-sync", "edit", "find videos whose sound is out of step with the dancer")
    sub.add_argument("videos", type=path, nargs="+", metavar="VIDEO")
    sub.add_argument("--json", action="store_true")

    sub = command("label", "edit", "turn rehearsal videos with music into training examples")
    sub.add_argument("videos", type=path, nargs="+", metavar="VIDEO")
    output(sub, "DIR", "examples")

    sub = command("train", "train", "train a model, or adapt the shipped ones to your dancer", tracks=False)
    sub.add_argument("data", type=path, nargs="*", help="the AIST++ folder, the CMU folder or both")
    output(sub, "DIR", "runs/model")
    sub.add_argument(
        "--recipe", default="pose", help="pose (default), motion, free-pose, free-motion and others"
    )
    sub.add_argument("--start", type=path, metavar="MODEL", help="begin from these weights")
    sub.add_argument("--steps", type=between(1, 1e8, int))
    sub.add_argument("--scenes", type=between(1, 1e6, int), help="how many to draw for the motion recipe")
    sub.add_argument("--finetune", type=path, nargs="?", const=True, metavar="EXAMPLES", help="from `label`")

    sub = command("doctor", "doctor", "list cameras, pose back ends and MIDI ports", tracks=False)
    sub.add_argument("--camera", metavar="INDEX|NAME|URL", help="examine this one")
    sub.add_argument("--latency", action="store_true", help="measure the camera's delay, and remember it")
    sub.add_argument("--port", type=between(0, 65535, int), default=0, help="for the flashing page")
    sub.add_argument("--get-pose", action="store_true", help="download MoveNet (9 MB), once")
    add_camera_options(sub)
    return parser


def _dispatch() -> int | None:
    parser = build_parser()
    args = parser.parse_args()
    if args.version:
        from importlib.metadata import version

        print(version("dancebeat"))
        return 0
    if not args.command:
        parser.print_help()
        return 2
    module = importlib.import_module(f"dancebeat.cli.{args.module}")
    return getattr(module, args.command.replace("-", "_"))(args)


def main() -> int:
    return run(_dispatch)
