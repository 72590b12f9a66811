"""Every speed target, with its peer in the same run. Needs a quiet Linux machine, ffmpeg and madmom."""

import io
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import psutil
import torch

from benchmarks import LIVE, benchmark_clips, parser_for
from dancebeat.sources.video import video_frames
from dancebeat.system.onnx_session import open_session
from dancebeat.tracking.causal import CausalTracker
from dancebeat.tracking.features import MotionFeatures
from dancebeat.tracking.model import load_models
from dancebeat.vision.motion import MotionVision
from dancebeat_models.export import load_network
from live_timing import BIN, live_figures
from madmom_peer import online_tracker
from synthetic import drums, write_media

RUNS = 5
API = "import sys, dancebeat; dancebeat.track(sys.argv[1], dancebeat.Options(vision='motion'))"
PLAIN_LOOP = """
import sys, cv2, numpy, onnxruntime
capture, pose = cv2.VideoCapture(sys.argv[1]), onnxruntime.InferenceSession(sys.argv[2])
while (frame := capture.read()[1]) is not None:
    square = cv2.cvtColor(cv2.resize(frame, (192, 192)), cv2.COLOR_BGR2RGB)
    pose.run(None, {pose.get_inputs()[0].name: square[None].astype(numpy.int32)})
"""
VISBEAT = """
import sys, tempfile, visbeat3
visbeat3.SetAssetsDir(tempfile.mkdtemp() + "/")
visbeat3.PullVideo(name="clip", source_location=sys.argv[1], max_height=240).getVisualBeats()
"""


def wall_s(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), capture_output=True, check=True)
    return time.perf_counter() - start


def timed(*command: object) -> tuple[float, float]:
    """Seconds, and the peak memory of the process and its children in MB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while process.poll() is None:
        try:
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children())))
            process.wait(0.1)
        except psutil.Error:
            continue
    if process.wait():
        sys.exit(f"{command[:2]} failed: {process.stderr.read().decode()[-500:]}")
    return time.perf_counter() - start, peak / 1e6


def each_ms(step: Callable, items: list) -> float:
    """The median over stretches of 30 items, so that a busy neighbour does not decide it."""
    stretches = []
    for first in range(0, len(items) - 29, 30):
        start = time.perf_counter()
        for item in items[first : first + 30]:
            step(item)
        stretches.append(time.perf_counter() - start)
    return 1000 * float(np.median(stretches)) / 30


def looped(source: Path, path: Path, seconds: int, height: int) -> Path:
    words = f"-t {seconds} -vf fps=30,scale=-2:{height} -preset veryfast -c:a copy".split()
    subprocess.run(["ffmpeg", "-v", "error", "-stream_loop", "-1", "-i", source, *words, path], check=True)
    return path


def per_frame(shared: Path, video: Path, folder: Path) -> None:
    cv2.setNumThreads(0)
    observations = max(benchmark_clips(shared, "test"), key=lambda clip: len(clip.observations)).observations
    ours = np.median([each_ms(CausalTracker(load_models(), LIVE).push, observations) for _ in range(RUNS)])
    network = load_network(load_models()["pose"].path)
    network.periodicity = None  # its whole-clip form does not export; this flatters the peer
    window = torch.zeros(1, 2 * sum(network.shape.dilations) + 1, network.enter.in_features)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network, (window,), buffer := io.BytesIO(), input_names=["x"], dynamo=False, opset_version=20
        )
    (folder / "window.onnx").write_bytes(buffer.getvalue())
    session, hmm, inputs = open_session(folder / "window.onnx"), online_tracker(30), {"x": window.numpy()}
    activations = list(np.random.default_rng(0).random((500, 1)))

    def peer_step(activation: np.ndarray) -> None:
        session.run(None, inputs), hmm.process_online(activation, reset=False)

    peer = np.median([each_ms(peer_step, activations) for _ in range(RUNS)])
    print(f"Features, TCN and HMM: {ours:.3f} ms a frame; peer {peer:.3f} ms; {peer / ours:.1f}x")
    frames = [(frame.time, frame.image) for frame, _ in zip(video_frames(video), range(300))]
    vision, features = MotionVision(), MotionFeatures()
    cost = each_ms(lambda frame: (motion := vision.see(*frame)) is None or features.step(motion), frames)
    print(f"Motion from a decoded 720p picture: {cost:.2f} ms a frame")


def side_by_side(title: str, ours: tuple, peer: tuple) -> None:
    """The medians of five runs in turn."""
    times = np.array([[wall_s(*command) for command in (ours, peer)] for _ in range(RUNS)])
    print(f"{title}: {{:.2f}} s; peer {{:.2f}} s; ratio".format(*np.median(times, axis=0)), end=" ")
    print(f"{np.median(times[:, 0] / times[:, 1]):.2f}", flush=True)


def whole_files(video: Path, pose: Path, visbeat: Path | None, folder: Path) -> None:
    track = (BIN / "dancebeat", "track", video, "-o", folder, "--overwrite")
    side_by_side("track against ffmpeg", track, ("ffmpeg", "-nostdin", "-i", video, "-an", "-f", "null", "-"))
    side_by_side("With pose", (*track, "--pose-model", pose), (sys.executable, "-c", PLAIN_LOOP, video, pose))
    if visbeat:
        side_by_side("track against visbeat3", track, (visbeat, "-c", VISBEAT, video))
    for program in ("dancebeat", "dancebeat-live"):
        print(f"{program} --help: {wall_s(BIN / program, '--help'):.2f} s")


def scaling(source: Path, pose: Path, folder: Path) -> None:
    song = write_media(folder / "song.wav", None, drums(np.arange(0.3, 700, 0.66), 700))
    sizes = {"10 s, 360p": (10, 360), "10 min, 360p": (600, 360), "10 s, 4K": (10, 2160)}
    videos = [
        looped(source, folder / f"{seconds}-{height}.mp4", seconds, height)
        for seconds, height in sizes.values()
    ]
    command, motion, movie = BIN / "dancebeat", ("--vision", "motion"), ("-o", folder / "out.mp4")
    into, posed = ("-o", folder, "--overwrite"), ("--pose-model", pose)
    rows = {
        "`track`": lambda v: (command, "track", v, *into, *motion),
        "`track --causal --lead --format movement`": lambda v: (
            *(command, "track", v, *into, *motion),
            *("--causal", "--lead", "--format", "movement"),
        ),
        "`track --plot`, with pose": lambda v: (command, "track", v, *into, "--plot", *posed),
        "`dancebeat.track` in Python": lambda v: (sys.executable, "-c", API, v),
        "`keypoints`": lambda v: (command, "keypoints", v, *into, *posed),
        "`render`": lambda v: (command, "render", v, *movie, *motion),
        "`fit-music`": lambda v: (command, "fit-music", v, song, *movie, *motion),
        "`retime --bpm`": lambda v: (command, "retime", v, "--bpm", 150, *movie, *motion),
        "`retime --to TAKE`": lambda v: (command, "retime", v, "--to", v, *movie, *motion),
        "`check-sync`": lambda v: (command, "check-sync", v, *motion),
        "`label`": lambda v: (command, "label", v, *into, *motion),
    }
    print(f"\n| | {' | '.join(sizes)} |\n|---|---|---|---|")
    for name, words in rows.items():
        results = [timed(*words(video)) for video in videos]
        print(f"| {name} | {' | '.join(f'{s:.1f} s, {mb:.0f} MB' for s, mb in results)} |", flush=True)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--visbeat", type=Path, metavar="PYTHON", help="an interpreter that has visbeat3")
    parser.add_argument(
        "--parts",
        nargs="+",
        default=["frame", "files", "live"],
        choices=["frame", "files", "live", "scaling"],
    )
    args = parser.parse_args()
    source, pose = args.shared / "data/videos/studio01.mp4", args.shared / "models/movenet-lightning.onnx"
    with TemporaryDirectory() as scratch:
        video = looped(source, (folder := Path(scratch)) / "720p30.mp4", 60, 720)
        if "frame" in args.parts:
            per_frame(args.shared, video, folder)
        if "files" in args.parts:
            whole_files(video, pose, args.visbeat, folder)
        if "live" in args.parts:
            live_figures(video, pose, folder)
        if "scaling" in args.parts:
            scaling(source, pose, folder)


if __name__ == "__main__":
    main()
