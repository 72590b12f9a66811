"""The whole live program, with a camera stream, pose, the page and every output. Fails on a leak or a gap.

It runs in a network namespace of its own, because Link multicasts.
"""

import asyncio
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import link
import numpy as np
import psutil

from benchmarks import parser_for
from live_timing import BIN, browse, received, stamping_receiver
from synthetic import MjpegCamera, drawn, jpeg, simple_move

BPM, SETTLING_S, MAX_GROWTH_MB = 120, 60, 10
STANDINS = Path(__file__).parents[1] / "tests/standins"
PRIVATE = 'ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo && exec "$@"'
OS2L_PORT, ABLETON_PORT, PAGE_PORT = 9100, 11000, 9101


def hear_os2l(beats: list[float]) -> None:
    connection, _ = socket.create_server(("127.0.0.1", OS2L_PORT)).accept()
    while data := connection.recv(4096):
        beats += [time.time()] * data.count(b'"beat"')


def soak(shared: Path, minutes: float) -> bool:
    sys.path.append(str(STANDINS))
    from ableton import AbletonOsc

    osc, midi, peer, ableton = (
        stamping_receiver(),
        stamping_receiver(),
        link.Link(77),
        AbletonOsc(ABLETON_PORT, 11001),
    )
    beats: dict[str, list[float]] = {"OSC": [], "OS2L": [], "MIDI clock": []}
    pictures = [jpeg(picture) for picture in drawn(simple_move(np.arange(120) / 30 * BPM / 60), (1280, 720))]
    peer.enabled, memory, port = True, [], osc.getsockname()[1]
    threading.Thread(target=hear_os2l, args=[beats["OS2L"]], daemon=True).start()
    with closing(MjpegCamera(pictures)) as camera:
        words = [
            "--camera",
            camera.url,
            "--pose-model",
            shared / "models/movenet-lightning.onnx",
            "--ui",
            PAGE_PORT,
        ]
        words += ["--osc", port, "--osc", f"poseosc@{port}", "--os2l", OS2L_PORT, "--ableton", "transport"]
        wiring = {
            "MIDO_BACKEND": "midi_cable",
            "PYTHONPATH": str(STANDINS),
            "MIDI_OUT": str(midi.getsockname()[1]),
        }
        command = [BIN / "dancebeat-live", *map(str, words), "--link", "--midi", "cable"]
        show = psutil.Popen(command, env=os.environ | wiring, stdout=subprocess.DEVNULL)
        time.sleep(10)
        seconds, start = SETTLING_S + 60 * minutes, time.time()
        page = threading.Thread(target=asyncio.run, args=[browse(PAGE_PORT, seconds)])
        page.start()
        while time.time() < start + seconds:
            time.sleep(0.5)
            ableton.read()
            beats["OSC"] += [at for at, data in received(osc) if data.startswith(b"/dancebeat/beat\0")]
            beats["MIDI clock"] += [at for at, data in received(midi) if data == b"\xf8"]
            memory.append(sum(process.memory_info().rss for process in (show, *show.children())) / 1e6)
        page.join()
        print(f"Link is at {peer.captureAppSessionState().tempo():.1f} BPM and Ableton at {ableton.bpm:.1f}")
        show.terminate()
    beats["MIDI clock"], missed = beats["MIDI clock"][::24], 0
    for name, times in beats.items():
        gaps = np.diff(np.clip([start, *times, np.inf], start + SETTLING_S, start + seconds)) * BPM / 60
        missed += np.count_nonzero(gaps > 1.5)
        print(f"{name}: {np.count_nonzero(gaps) - 1} beats; the longest gap is {gaps.max():.2f} beats")
    levels = [np.median(part) for part in np.array_split(memory[2 * SETTLING_S :], 6)]
    print("Memory in MB, by sixths:", np.round(levels))
    return show.wait() == 0 and not missed and np.ptp(levels) < MAX_GROWTH_MB


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    args = parser.parse_args()
    if not os.environ.get("SOAK_IS_PRIVATE"):
        command = ["unshare", "-rn", "sh", "-c", PRIVATE, "sh", sys.executable, *sys.argv]
        os.execvpe(command[0], command, os.environ | {"SOAK_IS_PRIVATE": "1"})
    sys.exit(None if soak(args.shared, args.minutes) else "It leaks, misses beats or did not end cleanly.")


if __name__ == "__main__":
    main()
