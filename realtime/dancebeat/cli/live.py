"""dancebeat-live"""

import argparse
import logging
import math
import re
import sys
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from dancebeat.cli.common import (
    Parser,
    add_camera_options,
    add_leading_options,
    add_tracking_options,
    between,
    camera_from,
    options_from,
    path,
    run,
)
from dancebeat.cli.config import SOURCES, config_text, with_config
from dancebeat.core.actions import typed_values
from dancebeat.errors import DancebeatError
from dancebeat.outputs.registry import OPTIONS
from dancebeat.outputs.spec import OutputSpec, parse_address, parse_output, side_by_side
from dancebeat.system.notices import logging_in_background
from dancebeat.system.signals import on_stop

if TYPE_CHECKING:
    from dancebeat.live.set_up import SetUp
    from dancebeat.live.show import Show

UI_PORT = 8765
SAVED_ACTIONS = {"latency": "latency", "nudge": "offset", "range": "bpm", "region": "region", "lead": "lead"}
SAVED_ACTIONS |= {"threshold": "min_confidence"}
log = logging.getLogger(__name__)


def build_parser() -> Parser:
    parser = Parser("dancebeat-live", description="Follow a dancer's beat live, and send it on.")
    add = parser.add_argument_group("input").add_mutually_exclusive_group().add_argument
    add("--camera", metavar="INDEX|NAME|URL")
    add("--replay", type=path, metavar="PATH", help="a video, keypoint file, OpenPose folder or recording")
    add("--demo", action="store_true", help="a drawn dancer; needs no camera, file or network")
    add_camera_options(parser)
    add_tracking_options(parser)
    add_leading_options(parser)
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
    return side_by_side(specs, args.beats_per_bar or 4)


def _midi_mapping(entries: list[str]) -> dict[str, tuple[str, tuple[float, ...] | None]]:
    mapping = {}
    for entry in entries:
        if not (match := re.fullmatch(r"(note|cc) *(\d{1,3}) *= *([a-z]+):?(.*)", entry.strip().lower())):
            raise DancebeatError(f"Write --midi-map as note36=tap or cc64=nudge:10, not {entry!r}.")
        kind, number, name, values = match.groups()
        knob = kind == "cc" and not values and name in ("bpm", "latency", "threshold")
        mapping[f"{kind}{int(number)}"] = name, None if knob else typed_values(name, values)
    return mapping


def _open_show(args: argparse.Namespace, stack: ExitStack) -> Show:
    from dancebeat.outputs.clock import Clock

    clock = stack.enter_context(
        closing(Clock(_outputs(args)))
    )  # first, so that it starts while the rest loads

    from dancebeat.formats.recording import Recorder
    from dancebeat.live.latency import camera_latency_ms
    from dancebeat.live.show import Show
    from dancebeat.sources import feeds, inputs
    from dancebeat.system.awake import kept_awake
    from dancebeat.tracking.causal import CausalTracker
    from dancebeat.tracking.model import load_models
    from dancebeat.vision.observer import Observer

    stack.enter_context(kept_awake())
    options, observer, camera = options_from(args), None, camera_from(args, args.camera or "")
    if args.camera is not None and args.latency is None:
        options = replace(options, latency=camera_latency_ms(camera))
    elif args.demo and not (args.vision or args.pose_model):
        options = replace(options, vision="motion")
    elif args.replay:
        options = inputs.options_for(args.replay, options)
    tracker = CausalTracker(load_models(options.model), options)
    if not args.replay or inputs.is_video(args.replay):
        observer = Observer(options)
        log.info(f"Vision: {observer.name}")
    show = stack.enter_context(closing(Show(feeds.NoFeed(), observer, tracker, clock, None)))
    clock.wait_until_ready()
    if args.camera is not None:
        show.feed = feed = feeds.CameraFeed(camera)
        feed.camera.wait_for_picture()
    elif args.demo or args.replay:
        show.feed = feeds.ReplayFeed(inputs.events_to_replay(args.replay, options), options.latency_s)
    if args.record:
        show.recorder = stack.enter_context(closing(Recorder(args.record, options)))
    return show


def _changes(set_up: SetUp) -> dict[str, Any]:
    """What the operator has set since the start, as options."""
    show, changes = set_up.show, dict[str, Any]()
    now = (
        replace(show.tracker.options, region=show.observer.region) if show.observer else show.tracker.options
    )
    changes |= {
        option: getattr(now, option) for action, option in SAVED_ACTIONS.items() if action in show.used
    }
    if "camera" in set_up.changed:
        changes |= dict.fromkeys(SOURCES) | {"camera": set_up.camera.camera}
    if "vision" in set_up.changed:
        changes["vision"] = None
    if "outputs" in set_up.changed:
        for name, kind in OPTIONS.items():
            texts = [spec.text for spec in set_up.outputs if spec.kind == name]
            changes[name] = (texts or None) if kind.repeatable else next(iter(texts), None)
    return changes


def _open_controls(args: argparse.Namespace, show: Show, stack: ExitStack) -> None:
    from dancebeat.live.controls import MidiControl, OscControl
    from dancebeat.live.terminal import Terminal

    if args.control is not None:
        stack.callback(OscControl(args.control, show.act).close)
    if args.midi_control is not None:
        stack.callback(MidiControl(args.midi_control, _midi_mapping(args.midi_map or []), show.act).close)
    if args.ui is not None:
        from dancebeat.live.page import ControlPage
        from dancebeat.live.set_up import SetUp

        set_up = SetUp(show, camera_from(args, args.camera or ""), options_from(args))
        address = parse_address(args.ui, UI_PORT)
        page = ControlPage(set_up, lambda: config_text(args, _changes(set_up)), address, args.ui_token)
        stack.callback(page.server.close)
        token = quote(args.ui_token or "") if sys.stderr.isatty() else "YOUR-TOKEN"  # not into a log file
        log.info(f"Control page: {page.server.url}{f'#{token}' if args.ui_token else ''}")
    stack.callback(Terminal(show, args.beats_per_bar or 4).close)


def _live() -> None:
    parser = build_parser()
    args = parser.parse_args()
    if args.config:
        args = with_config(parser, args)
    if args.ui is None and all(getattr(args, source) in (None, False) for source in SOURCES):
        parser.error("give --camera, --replay or --demo, or --ui to choose on the page")
    with logging_in_background(), ExitStack() as stack:
        show = _open_show(args, stack)
        _open_controls(args, show, stack)
        on_stop(lambda *_: setattr(show, "running", False))
        show.run(math.inf if args.duration is None else args.duration)


def main() -> int:
    return run(_live)
