"""Run the real commands, and listen to them on real sockets."""

import json
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from pythonosc.osc_message_builder import build_msg
from pythonosc.osc_packet import OscPacket

from dancebeat import Options
from dancebeat.api import track_events
from dancebeat.core.frames import Observation
from dancebeat.tracking.evidence import FINE_TEMPI
from synthetic import drawn, drums, free_port, simple_move, write_media

BIN = Path(sys.executable).parent
# On Windows, only Ctrl-Break can be sent to another process, and only to a group of its own.
STOP = getattr(signal, "CTRL_BREAK_EVENT", signal.SIGTERM)
OWN_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's processes and signals")


def shortfall(*values, reason):
    """A case that is known to fail. Mending it fails the run, so that this mark is then removed."""
    return pytest.param(*values, marks=pytest.mark.xfail(strict=True, reason=reason))


def run(*words, program="dancebeat", status=0, **options):
    result = subprocess.run(
        [BIN / program, *map(str, words)], capture_output=True, text=True, timeout=600, **options
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert (result.returncode == 0) == (status == 0), result.stderr
    return result


def refusal(*words, program="dancebeat", **options):
    """The one line that a failing command ends with."""
    lines = run(*words, program=program, status=1, **options).stderr.splitlines()
    complaints = [line for line in lines if line.startswith("dancebeat")]
    assert complaints == lines[-1:], lines
    return lines[-1]


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def collect(stream):
    lines = []
    threading.Thread(target=lambda: [lines.append(line) for line in stream], daemon=True).start()
    return lines


class Live:
    def __init__(self, words, **options):
        self.port = free_port(socket.SOCK_DGRAM)
        command = [BIN / "dancebeat-live", *map(str, words), "--control", str(self.port)]
        self.process = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            creationflags=OWN_GROUP,
            **options,
        )
        self.lines, self.errors = collect(self.process.stdout), collect(self.process.stderr)

    @property
    def beats(self):
        return [json.loads(line) for line in self.lines]

    def says(self, text):
        return until(lambda: [line for line in self.errors if text in line])[0]

    def more_beats(self, count):
        start = len(self.lines)
        until(lambda: len(self.lines) >= start + count)
        return self.beats[start : start + count]

    def reaches(self, bpm, within=0.02):
        """Waits for a new beat at this tempo. A busy machine only makes that take longer."""
        start = len(self.lines)
        return until(lambda: any(abs(beat["bpm"] / bpm - 1) < within for beat in self.beats[start:]))

    def act(self, name, *values):
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.sendto(build_msg(f"/dancebeat/{name}", list(values)).dgram, ("127.0.0.1", self.port))


@contextmanager
def live(*words, **options):
    """dancebeat-live, which must end cleanly when told to. It sends only to where the test listens."""
    with OscListener() as sink:
        show = Live([*words, "--osc", sink.address], **options)
        show.osc = sink
        try:
            show.says(": sending")
            yield show
            show.process.send_signal(STOP)
            assert show.process.wait(60) == 0
            assert not any("Traceback" in line for line in show.errors)
        finally:
            show.process.kill()
            print("".join(show.errors))


class Heard:
    """A socket, and the OSC that has reached it."""

    def __init__(self):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.socket.getsockname()[1]}"
        self.messages, self.datagrams = [], []

    def hear(self, now, datagram):
        self.datagrams.append(datagram)
        self.messages += [(now, m.message.address, m.message.params) for m in OscPacket(datagram).messages]

    def values(self, address):
        return [values for _, to, values in self.messages if to == address]

    def times(self, address="/dancebeat/beat"):
        return np.array([at for at, to, _ in self.messages if to == address])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()


class OscListener(Heard):
    def __init__(self):
        super().__init__()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        with suppress(OSError):
            while datagram := self.socket.recv(4096):
                self.hear(time.perf_counter(), datagram)


def dancing(bpm, start, end, fps=30, **manner):
    times = np.arange(start, end, 1 / fps)
    return list(map(Observation, times, simple_move(times * bpm / 60, **manner)))


def nobody(start, end):
    return [Observation(time, np.zeros((17, 3))) for time in np.arange(start, end, 1 / 30)]


def beats_of(*events, **options):
    ordered = sorted((event for part in events for event in part), key=lambda event: event.time)
    return track_events(ordered, Options(**options), causal=True).times


def write_keypoints(path, bpm=120, seconds=12, fps=30, move="bounce"):
    times = np.arange(0, seconds, 1 / fps)
    np.savez(path, times=times, keypoints=simple_move(times * bpm / 60, move))
    return Path(path)


def write_nobody(path="nobody.npz", seconds=240):
    np.savez(path, times=np.arange(0, seconds, 1 / 30), keypoints=np.zeros((30 * seconds, 17, 3)))
    return path


def dance_pictures(bpm, seconds, size=(320, 240)):
    beats = np.arange(round(30 * seconds)) / 30 * bpm / 60
    return drawn(simple_move(beats) + simple_move(beats, "clap") - simple_move(0 * beats + 0.5), size)


def write_dance_video(path, bpm, seconds, sound_late=0.0, sound_bpm=None):
    sound = drums(np.arange(0, seconds, 60 / (sound_bpm or bpm)) + sound_late, seconds)
    return write_media(Path(path), dance_pictures(bpm, seconds), sound)


def peak_at(bpm):
    """Logits over the fine tempi that speak for this one."""
    return np.exp(-0.5 * (np.log(FINE_TEMPI / bpm) / 0.03) ** 2)


def tempo_of(times):
    return 60 / np.median(np.diff(times))


def errors_of(times, bpm):
    """Seconds from each time to the nearest beat of a pulse that starts at 0."""
    return ((np.asarray(times) * bpm / 60 + 0.5) % 1 - 0.5) * 60 / bpm


def probe(path):
    command = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", path]
    return {s["codec_type"]: s for s in json.loads(subprocess.check_output(command))["streams"]}


def ffmpeg(*words):
    subprocess.run(["ffmpeg", "-v", "error", *map(str, words)], check=True)
    return Path(words[-1])
