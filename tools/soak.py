"""Hours of simulated show through the tracker, the schedule and the recorder. Fails on drift or a leak."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from dancebeat.core.actions import Action
from dancebeat.core.frames import Observation
from dancebeat.core.timeline import BeatCollector, wrap
from dancebeat.formats.recording import Recorder
from dancebeat.options import Options
from dancebeat.tracking.causal import CausalTracker
from dancebeat.tracking.model import load_models
from synthetic import simple_move

TEMPI, SONG_S, PAUSE_S = (92, 128, 105, 140, 117, 84), 280, 20  # half an hour


def half_hour(
    start: float, tracker: CausalTracker, collector: BeatCollector, recorder: Recorder
) -> list[float]:
    """Each beat's error in milliseconds."""
    rng, errors = np.random.default_rng(round(start)), []
    for index, bpm in enumerate(TEMPI):
        began = start + index * (SONG_S + PAUSE_S)
        times = began + np.arange(0, SONG_S + PAUSE_S, 1 / 29.97)
        keypoints = (
            simple_move((times - began) * bpm / 60, seed=index) * (times < began + SONG_S)[:, None, None]
        )
        keypoints[rng.random(len(times)) < 0.002] = np.nan
        stamps = times + rng.normal(0, 0.003, len(times)) - 0.1 * (rng.random(len(times)) < 0.002)
        for event in (Action(began, "reset"), *map(Observation, stamps.tolist(), keypoints)):
            recorder.add(event)
            for beat in collector.advance(tracker.push(event)):
                if 10 < beat.time - began < SONG_S:
                    errors.append(wrap((beat.time - began) * bpm / 60) * 60_000 / bpm)
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=4)
    tracker, collector, rows = CausalTracker(load_models(), Options()), BeatCollector(), []
    with TemporaryDirectory() as scratch:
        recorder = Recorder(Path(scratch, "show.log"), Options())
        for start in np.arange(0, 3600 * parser.parse_args().hours, 1800).tolist():
            errors = half_hour(start, tracker, collector, recorder)
            rows.append((len(errors), np.median(errors), psutil.Process().memory_info().rss / 1e6))
            print(
                "{:.1f} h: {} beats, {:+.1f} ms off, {:.0f} MB".format(start / 3600 + 0.5, *rows[-1]),
                flush=True,
            )
    beats, drift, growth = np.ptp(rows, axis=0)
    sys.exit("It drifts, leaks or loses beats." if beats > 30 or drift > 3 or growth > 20 else None)


if __name__ == "__main__":
    main()
