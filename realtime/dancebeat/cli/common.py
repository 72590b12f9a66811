"""What both commands share: the tracking options, and how errors reach the user."""

import argparse
import logging
import os
import re
import signal
import sys
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from dancebeat.core.actions import typed_values
from dancebeat.core.addresses import without_secrets
from dancebeat.errors import DancebeatError, one_line
from dancebeat.options import CHOICES, LIMITS, Options
from dancebeat.system.signals import on_stop

if TYPE_CHECKING:
    from dancebeat.sources.capture import CameraSettings


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {without_secrets(message).rstrip('.')}. See --help.\n")


def checked[T](convert: Callable[[str], T]) -> Callable[[str], T]:
    """An argparse type that shows our own message."""

    def parse(text: str) -> T:
        try:
            return convert(text)
        except DancebeatError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse


def between(low: float, high: float, kind: type = float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not from {low:g} to {high:g}")
        return kind(text)

    return number


def moment(text: str) -> float:
    """Seconds, or minutes and seconds as a player shows them."""
    if not (match := re.fullmatch(r"\s*(?:(\d{1,4}):)?(\d{0,6}[.,]?\d+)\s*s?\s*", text)):
        raise argparse.ArgumentTypeError(f"write a time such as 12.5 or 1:02, not {text!r}")
    return 60 * int(match[1] or 0) + float(match[2].replace(",", "."))


def path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path.expanduser raises on an unknown ~name


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{2,4})\s*[xX,]\s*(\d{2,4})", text)):
        raise argparse.ArgumentTypeError(f"write WIDTHxHEIGHT, such as 1280x720, not {text!r}")
    return int(match[1]), int(match[2])


def add_camera_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("camera").add_argument
    add("--size", type=_size, metavar="WxH", help="picture size to ask for")
    add("--rate", type=between(1, 240), metavar="FPS", help="frame rate to ask for")
    add("--mjpg", action="store_true", help="ask for MJPG, which many webcams need for 30 fps")
    add("--exposure", type=float, metavar="X", help="fixed exposure, in the driver's units")


def camera_from(args: argparse.Namespace, camera: str) -> CameraSettings:
    from dancebeat.sources.capture import CameraSettings

    return CameraSettings(camera, args.size, args.rate, args.mjpg, args.exposure)


def add_tracking_options(parser: argparse.ArgumentParser, range_flag: str = "--bpm") -> None:
    add = parser.add_argument_group("tracking").add_argument
    add("--vision", type=str.lower, choices=CHOICES["vision"], help="default: auto")
    add("--pose-model", type=path, metavar="FILE", help="a MoveNet SinglePose ONNX file")
    add("--openpose-models", type=path, metavar="DIR", help="OpenPose's models folder")
    add("--openpose-pose", type=str.upper, choices=CHOICES["openpose_pose"], help="default: BODY_25")
    add("--device", type=str.lower, choices=CHOICES["device"], help="where MoveNet runs; default: auto")
    region, tempi = (checked(partial(typed_values, name)) for name in ("region", "range"))
    add("--region", type=region, metavar="L,T,W,H", help="look only here; shares of the picture, from 0 to 1")
    add("--fps", type=between(*LIMITS["fps"]), help="frame rate of JSON keypoints and pictures; default: 30")
    add(
        "--model",
        type=path,
        action="append",
        metavar="PATH",
        help="free, research, a trained model, or a folder of them",
    )
    add(
        "--min-confidence",
        type=between(*LIMITS["min_confidence"]),
        metavar="X",
        help=f"silent below it; default: {Options.min_confidence}",
    )
    add(
        "--coast",
        type=between(*LIMITS["coast"]),
        metavar="BARS",
        help=f"go on while unsure; default: {Options.coast:g}",
    )
    add(
        "--latency", type=between(*LIMITS["latency"]), metavar="MS", help="how old a frame is when it arrives"
    )
    add("--offset", type=between(*LIMITS["offset"]), metavar="MS", help="move every beat; positive is later")
    add(range_flag, dest="bpm", type=tempi, metavar="MIN-MAX", help="within 40-220; default: 60-180")


def add_leading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("leading").add_argument
    add("--lead", action="store_true", default=None, help="the dancer counts in, sets the tempo and stops it")
    add("--count-in", type=between(*LIMITS["count_in"], int), metavar="N", help="steady moves; default: 4")


def options_from(args: argparse.Namespace) -> Options:
    given = {
        field.name: value
        for field in fields(Options)
        if (value := getattr(args, field.name, None)) is not None
    }
    given["model"] = tuple(args.model or ())
    return Options(**given)


def set_up_process() -> None:
    """Call before NumPy or OpenCV loads."""
    quiet = {"OPENCV_LOG_LEVEL": "OFF", "OPENCV_FFMPEG_LOGLEVEL": "-8", "OPENBLAS_NUM_THREADS": "1"}
    # By default FFmpeg reads five seconds of a stream before it gives a frame. Any option here
    # replaces OpenCV's own, which keeps RTSP on TCP.
    quiet["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = "analyzeduration;100000|probesize;65536|rtsp_flags;prefer_tcp"
    os.environ.update(quiet | dict(os.environ))
    if isinstance(sys.stdout, TextIOWrapper):  # redirected on Windows, it cannot spell every name
        sys.stdout.reconfigure(errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("\r%(message)-79s" if sys.stderr.isatty() else "%(message)s"))
    logging.raiseExceptions = False  # a closed pipe is no reason to stop
    logging.getLogger("dancebeat").handlers = [handler]
    logging.getLogger("dancebeat").setLevel(logging.INFO)
    on_stop(signal.default_int_handler)  # so that half-written files are cleared away


def run(command: Callable[[], int | None]) -> int:
    set_up_process()
    try:
        return command() or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except DancebeatError as error:
        print(f"dancebeat: {error}", file=sys.stderr)
    except OSError as error:
        cause = without_secrets(f"{error.filename or 'system error'}: {one_line(error)}")
        print(f"dancebeat: {cause}.", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
