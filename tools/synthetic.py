"""Synthetic dancers and drums with known beats, and a camera on loopback. The tests use these too."""

import socket
import threading
import time
from collections.abc import Iterable, Iterator
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import av
import cv2
import numpy as np
from scipy.interpolate import CubicSpline

from dancebeat.core.frames import Frame, Observation
from dancebeat.drawing.figure import Outfit, draw_figure
from dancebeat.options import Options
from dancebeat.vision.observer import Observer

STANDING = [
    (0, -160),
    (4, -164),
    (-4, -164),
    (9, -161),
    (-9, -161),
    (20, -138),
    (-20, -138),
    (26, -110),
    (-26, -110),
]
STANDING += [(27, -84), (-27, -84), (12, -88), (-12, -88), (13, -48), (-13, -48), (13, -6), (-13, -6)]
MOVES = ("bounce", "sway", "nod", "clap")
OUTFIT = Outfit(
    (150, 180, 220), (30, 30, 50), (60, 160, 220), (90, 60, 40), (240, 240, 240), marks=((0.4, 0.5),)
)
SOUND_RATE = 44100
RAMPS = [(0, 110), (12, 110), (24, 140), (32, 140), (44, 90), (52, 90)]
SUDDEN_STEP = [(0, 110), (16, 110), (17, 140), (32, 140), (33, 100), (48, 100)]


def simple_move(
    beats: np.ndarray, move: str = "bounce", seated: bool = False, seed: int = 0, jitter: float = 0.7
) -> np.ndarray:
    """Keypoints of a plain sinusoidal move, 640x480. It shares no code with training."""
    points = np.tile(np.array(STANDING, float), (len(beats), 1, 1))
    down = (0.5 + 0.5 * np.cos(2 * np.pi * beats))[:, None]
    if move == "bounce":
        points[:, :11, 1] += (3 if seated else 7) * down
        points[:, 11:15, 1] += (0 if seated else 7) * down * [1, 1, 0.5, 0.5]
    elif move == "sway":
        points[..., 0] += (
            0.07
            * np.cos(np.pi * beats)[:, None]
            * np.maximum(-points[..., 1] - 88 * seated, 0)
            * (1 + seated)
        )
    elif move == "step":  # on the spot; a foot lands on each beat
        lifted = np.clip(np.sin(np.pi * beats)[:, None] * [1, -1], 0, 1)
        points[:, 13:, 1] -= np.tile(lifted, 2) * [9, 9, 13, 13]
    elif move == "nod":
        points[:, :5, 1] += down * [6, 5.5, 5.5, 2.5, 2.5]
    else:
        points[:, 9:11] = [(2, -120), (-2, -120)]
        points[:, 9:11, 0] += (1 - down) * [16, -16]
        points[:, 7:9, 0] += down * [-4, 4]
    keypoints = np.dstack([points * 2.2 + [320, 440], np.full(points.shape[:2], 0.8)])
    keypoints[..., :2] += np.random.default_rng(seed).normal(0, jitter, points.shape)
    keypoints[:, 13 if seated else 17 :] = 0
    return keypoints.astype(np.float32)


def choreography(beats: np.ndarray, seed: int) -> np.ndarray:
    """A bounce, under arms and a trunk that take a new pose on every beat and never repeat themselves."""
    poses = np.random.default_rng(seed).uniform(-1, 1, (int(beats.max()) + 2, 3, 2))
    left, right, trunk = CubicSpline(np.arange(len(poses)), poses)(beats).swapaxes(0, 1)
    keypoints = simple_move(beats, jitter=0)
    for joints, reach in (([7, 9], np.add(left, [0.6, -0.6])), ([8, 10], right - 0.6)):
        keypoints[:, joints, :2] += reach[:, None] * [[30], [65]]
    keypoints[:, :13, 0] += 20 * trunk[:, :1]
    return keypoints


def drawn(
    keypoints: np.ndarray, size: tuple[int, int] = (320, 240), metre: float = 220, *others: np.ndarray
) -> Iterator[np.ndarray]:
    """Pictures of keypoints that were made for 640x480."""
    scale = size[1] / 480
    room = cv2.resize(
        np.random.default_rng(0).integers(110, 170, (9, 12, 3), np.uint8),
        size,
        interpolation=cv2.INTER_NEAREST,
    )
    for people in zip(keypoints, *others):
        image = room.copy()
        for joints in people:
            draw_figure(image, (joints - [320, 0, 0]) * scale + [size[0] / 2, 0, 0], metre * scale, OUTFIT)
        yield image


def watch(pictures: Iterable[np.ndarray]) -> list[Observation]:
    """The motion in pictures at 30 fps."""
    frames = (Frame(index / 30, picture) for index, picture in enumerate(pictures))
    return list(Observer(Options(vision="motion")).watch(frames))


def led_moves(
    plan: list[tuple[float, float]],
    move: str = "bounce",
    kind: str = "keypoints",
    sloppy_s: float = 0,
    seed: int = 0,
    held: float = 0,
    jitter: float = 0.7,
) -> tuple[list[Observation], np.ndarray]:
    """A dancer who stands, moves as `plan` says (beat, BPM) and freezes on a move; and each move's time.

    After each move they rest for the share `held` of a beat.
    """
    rng, (beats, bpm) = np.random.default_rng(seed), np.array(plan).T
    moves = 1.5 + rng.random() + np.cumsum(60 / np.interp(np.arange(beats[-1]), beats, bpm))
    moves += rng.normal(0, sloppy_s, len(moves))
    times = np.arange(0, moves[-1] + 3, 1 / 30)
    position = np.interp(times, np.r_[moves[0] - 30 / bpm[0], moves], np.r_[-0.5, : len(moves)])
    whole, part = np.divmod(position, 1)
    position = whole + ((part - held) / (1 - held)).clip(0)
    keypoints = simple_move(position, move, seed=seed, jitter=jitter * (kind == "keypoints"))
    return list(map(Observation, times, keypoints)) if kind == "keypoints" else watch(drawn(keypoints)), moves


def drums(times: np.ndarray, seconds: float) -> np.ndarray:
    """A hit at each time, over a steady 440 Hz tone."""
    clock = np.arange(round(seconds * SOUND_RATE)) / SOUND_RATE
    sound = 0.08 * np.sin(2 * np.pi * 440 * clock)
    hit = 0.25 * np.random.default_rng(0).normal(size=4000) * np.exp(-np.arange(4000) / 600)
    for start in np.rint(times[(times >= 0) & (times < seconds)] * SOUND_RATE).astype(int):
        sound[start : start + len(hit)] += hit[: len(sound) - start]
    return sound.astype(np.float32)


def write_media(
    path: Path, pictures: Iterable[np.ndarray] | None, sound: np.ndarray | None, fps: int = 30
) -> Path:
    with av.open(path, "w") as container:
        video = (
            None
            if pictures is None
            else container.add_stream("libx264", fps, options={"preset": "ultrafast", "crf": "20"})
        )
        audio = (
            None
            if sound is None
            else container.add_stream("aac" if video else "pcm_s16le", SOUND_RATE, layout="mono")
        )
        for index, image in enumerate(pictures or ()):
            if not index:
                video.codec_context.height, video.codec_context.width = image.shape[:2]
            container.mux(video.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        if audio:
            frame = av.AudioFrame.from_ndarray(sound[None], "fltp", "mono")
            frame.sample_rate, frame.pts, frame.time_base = SOUND_RATE, 0, Fraction(1, SOUND_RATE)
            container.mux(audio.encode(frame))
        for stream in filter(None, (video, audio)):
            container.mux(stream.encode(None))
    return path


def free_port(kind: int = socket.SOCK_STREAM) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def jpeg(image: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


class MjpegCamera:
    """Serves `pictures` in a loop, paced like a camera. Set `state` to "unplugged" or "stalled" at will."""

    def __init__(self, pictures: list[bytes], fps: float = 30, burst: int = 1) -> None:
        self.burst = burst  # frames that are held back and sent together
        self.pictures, self.fps, self.state, self.sent = pictures, fps, "on", 0
        camera = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                self.send_response(200)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
                try:
                    camera.stream(self.wfile.write)
                except OSError:
                    return

            def log_message(self, *_: object) -> None:
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/video"
        self.began = time.perf_counter()
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def stream(self, write) -> None:
        while self.state != "unplugged":
            index = (int((time.perf_counter() - self.began) * self.fps) // self.burst + 1) * self.burst
            time.sleep(max(self.began + index / self.fps - time.perf_counter(), 0))
            for taken in range(index - self.burst + 1, index + 1) if self.state == "on" else ():
                picture, self.sent = self.pictures[taken % len(self.pictures)], self.sent + 1
                write(b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(picture))
                write(picture + b"\r\n")

    def close(self) -> None:
        self.state = "unplugged"
        self.server.shutdown()
        self.server.server_close()
