"""doctor"""

import argparse
import importlib.util
import sys
import time
from contextlib import closing
from functools import partial

import onnxruntime

from dancebeat.cli.common import camera_from
from dancebeat.errors import DancebeatError
from dancebeat.live.latency import camera_latency_ms, measure_latency_ms
from dancebeat.sources.camera import Camera
from dancebeat.sources.capture import CameraSettings
from dancebeat.sources.devices import list_cameras
from dancebeat.system.midi_ports import midi_system
from dancebeat.vision.movenet import download_movenet, stored_movenet
from dancebeat.vision.openpose import find_openpose

WATCH_S = 2.0


def doctor(args: argparse.Namespace) -> None:
    settings = partial(camera_from, args)
    if args.get_pose:
        print(f"MoveNet is at {stored_movenet() or download_movenet()}")
    elif args.latency:
        camera = settings(args.camera or "0")
        print(f"Latency: {measure_latency_ms(camera, args.port):.0f} ms. Camera {camera.label} will use it.")
    else:
        cameras = {args.camera: ""} if args.camera else {i: d.name for i, d in list_cameras().items()}
        print("Cameras:" if cameras else "Cameras: none found")
        for index, name in cameras.items():
            print(f"  {settings(str(index)).label} {name}: {_examine(settings(str(index)))}")
        openpose = importlib.util.find_spec("pyopenpose" if sys.platform == "win32" else "openpose")
        print("Motion: ready")
        print(f"MoveNet: {stored_movenet() or 'not downloaded; run `dancebeat doctor --get-pose`'}")
        print(f"OpenPose: {'found' if openpose or find_openpose(None) else 'not on PYTHONPATH'}")
        print(f"Providers: {', '.join(onnxruntime.get_available_providers())}")
        print(f"Link: {'ready' if importlib.util.find_spec('link') else 'needs the `link` extra'}")
        print(_midi_ports())


def _examine(settings: CameraSettings) -> str:
    frames = []
    try:
        with closing(Camera(settings)) as camera:
            camera.wait_for_picture()
            end = time.perf_counter() + WATCH_S
            while time.perf_counter() < end:
                if frame := camera.next_frame(0.1):
                    frames.append((frame.time, frame.image.shape))
    except DancebeatError as error:
        return str(error).partition(" `dancebeat doctor`")[0]
    frames = frames[len(frames) // 4 :]  # the first ones come in a burst
    if len(frames) < 2:
        return "gave a picture, then stalled"
    fps, (height, width, _) = (len(frames) - 1) / (frames[-1][0] - frames[0][0]), frames[-1][1]
    return f"{width}x{height} at {fps:.0f} fps, latency taken as {camera_latency_ms(settings):.0f} ms"


def _midi_ports() -> str:
    try:
        with midi_system() as mido:
            inputs, outputs = (
                ", ".join(names) or "none" for names in (mido.get_input_names(), mido.get_output_names())
            )
    except DancebeatError as error:
        return f"MIDI: {error}"
    return f"MIDI in: {inputs}\nMIDI out: {outputs}"
