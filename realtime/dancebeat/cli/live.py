"""dancebeat-live"""

import argparse
import logging
import math
import re
import sys
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import quote

from dancebeat.cli.common import (
    Parser,
    add_camera_options,
    add_tracking_options,
    between,
    options_from,
    path,
    run,
)
from dancebeat.cli.config import SOURCES, config_text, with_config
from dancebeat.core.actions import typed_values
from dancebeat.errors import DancebeatError
from dancebeat.options import Unchosen
from dancebeat.outputs.registry import OPTIONS
from dancebeat.outputs.spec import OutputSpec, parse_address, parse_output
from dancebeat.system.signals import on_stop

if TYPE_CHECKING:
    from dancebeat.live.show import Show

UI_PORT = 8765
log = logging.getLogger(__name__)


def build_parser() -> Parser:
    parser = Parser("dancebeat-live", description="Follow a dancer's beat live, and send it on.")
    add = parser.add_argument_group("input").add_mutually_exclusive_group().add_argument
    add("--camera", metavar="INDEX|NAME|URL")
    add("--replay", type=path, metavar="PATH", help="a video, keypoint file, OpenPose folder or recording")
    add("--demo", action="store_true", help="a drawn dancer; needs no camera, file or network")
    add_camera_options(parser)
    add_tracking_options(parser)
    about = "After a comma, each takes delay=MS and lost=stop|keep|BPM. With none: OSC to 127.0.0.1:9000."
    add = parser.add_argument_group("outputs", about).add_argument
    for name, kind in OPTIONS.items():
        action = "append" if kind.repeatable else "store"
        add(f"--{name}", action=action, nargs="?", const="", metavar=kind.metavar, help=kind.help)
    add("--beats-per-bar", type=between(1, 16, int), metavar="N", help="default: 4")
    add = parser.add_argument_group("control").add_argument
    add(
        "--ui",
        nargs="?",
        const="",
        metavar="[HOST:]PORT",
        help=f"the control page; default: 127.0.0.1:{UI_PORT}",
    )
    add("--ui-token", metavar="SECRET", help="needed when the page is open to the network")
    add(
        "--control",
        nargs="?",
        const="9001",
        metavar="[HOST:]PORT",
        help="take OSC actions; default port: 9001",
    )
    add("--midi-control", nargs="?", const="", metavar="PORT", help="take actions from a pedal or pad")
    add(
        "--midi-map",
        action="append",
        metavar="CONTROL=ACTION",
        help="such as note36=half; with none, all tap",
    )
    add = parser.add_argument_group("set-up").add_argument
    add("--config", type=path, metavar="FILE", help="a TOML file of these options")
    add("--record", type=path, metavar="FILE", help="keep a log that --replay can play")
    add("--duration", type=between(0, math.inf), metavar="S", help="stop after this long")
    return parser


def _outputs(args: argparse.Namespace) -> list[OutputSpec]:
    specs = []
    for name, kind in OPTIONS.items():
        if (given := getattr(args, name)) is not None:
            specs += [parse_output(name, text) for text in (given if kind.repeatable else [given])]
    specs = (specs or [OutputSpec("osc")]) + [OutputSpec("lines")] * (not sys.stdout.isatty())
    return [
        replace(spec, beats_per_bar=args.beats_per_bar or 4, beside_link=args.link is not None)
        for spec in specs
    ]


def _midi_mapping(entries: list[str]) -> dict[str, tuple[str, tuple[float, ...] | None]]:
    mapping = {}
    for entry in entries:
        if not (match := re.fullmatch(r"(note|cc) *(\d{1,3}) *= *([a-z]+):?(.*)", entry.strip().lower())):
            raise DancebeatError(f"Write --midi-map as note36=tap or cc64=nudge:10, not {entry!r}.")
        kind, number, name, values = match.groups()
        knob = kind == "cc" and not values and name in ("bpm", "latency", "threshold")
        mapping[f"{kind}{int(number)}"] = name, None if knob else typed_values(name, values)
    return mapping


def _open_show(args: argparse.Namespace, stack: ExitStack) -> "Show":
    from dancebeat.outputs.clock import Clock

    clock = stack.enter_context(
        closing(Clock(_outputs(args)))
    )  # first, so that it starts while the rest loads

    from dancebeat.formats.recording import Recorder
    from dancebeat.live.latency import camera_latency_ms
    from dancebeat.live.show import Show
    from dancebeat.sources import feeds, inputs
    from dancebeat.sources.camera import CameraSettings
    from dancebeat.tracking.causal import CausalTracker
    from dancebeat.tracking.model import load_models
    from dancebeat.vision.observer import Observer

    options, observer = options_from(args), None
    camera = CameraSettings(args.camera or "", args.size, args.rate, args.mjpg, args.exposure)
    if args.camera is not None and args.latency is None:
        options = replace(options, latency=camera_latency_ms(camera))
    elif args.demo and not (args.vision or args.pose_model):
        options = replace(options, vision="motion")
    elif args.replay:
        options = inputs.options_for(args.replay, options)
    tracker = CausalTracker(load_models(options.model), options)
    if not args.replay or inputs.is_video(args.replay):
        observer = stack.enter_context(closing(Observer(options)))
        log.info(f"Vision: {observer.name}")
    clock.wait_until_ready()
    feed: feeds.CameraFeed | feeds.ReplayFeed
    if args.camera is not None:
        feed = feeds.CameraFeed(camera)
    else:
        feed = feeds.ReplayFeed(inputs.events_to_replay(args.replay, options), options.latency_s)
    stack.callback(feed.close)
    recorder = stack.enter_context(closing(Recorder(args.record, options))) if args.record else None
    return Show(feed, observer, tracker, clock, recorder)


def _open_controls(args: argparse.Namespace, show: "Show", stack: ExitStack) -> None:
    from dancebeat.live.controls import MidiControl, OscControl
    from dancebeat.live.terminal import Terminal

    def saved() -> str:
        now = show.tracker.options
        region = show.observer.region if show.observer else now.region
        changed = {"latency": now.latency, "offset": now.offset, "bpm": now.bpm, "region": region}
        if not isinstance(now.min_confidence, Unchosen):
            changed["min_confidence"] = now.min_confidence
        return config_text(args, changed)

    if args.control is not None:
        stack.callback(OscControl(args.control, show.act).close)
    if args.midi_control is not None:
        stack.callback(MidiControl(args.midi_control, _midi_mapping(args.midi_map or []), show.act).close)
    if args.ui is not None:
        from dancebeat.live.page import ControlPage
        from dancebeat.live.server import PageServer

        page = ControlPage(show, args.beats_per_bar or 4, saved)
        server = PageServer("control.html", page.converse, parse_address(args.ui, UI_PORT), args.ui_token)
        token = quote(args.ui_token or "") if sys.stderr.isatty() else "YOUR-TOKEN"  # not into a log file
        log.info(f"Control page: {server.url}{f'#{token}' if args.ui_token else ''}")
    stack.callback(Terminal(show, args.beats_per_bar or 4).close)


def _live() -> None:
    parser = build_parser()
    args = parser.parse_args()
    if args.config:
        args = with_config(parser, args)
    if all(getattr(args, source) in (None, False) for source in SOURCES):
        parser.error("give --camera, --replay or --demo")
    with ExitStack() as stack:
        show = _open_show(args, stack)
        _open_controls(args, show, stack)
        on_stop(lambda *_: setattr(show, "running", False))
        show.run(math.inf if args.duration is None else args.duration)


def main() -> int:
    return run(_live)
