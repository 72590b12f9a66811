"""Draw confidence, tempo and beats against time."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from dancebeat.core.timeline import Timeline
from dancebeat.formats.safe_writing import atomic


def plot_tracking(
    timelines: list[Timeline],
    beat_times: np.ndarray,
    weak: list[tuple[float, float]],
    title: str,
    threshold: float,
    path: Path,
) -> None:
    times, bpm, confidence, locked = (
        np.array([(t.time, t.bpm, t.confidence, t.locked) for t in timelines]).reshape(-1, 4).T
    )
    figure = Figure(figsize=(10, 5), layout="constrained")
    tempo, sureness, beats = figure.subplots(3, sharex=True, height_ratios=[3, 3, 1])
    tempo.plot(times, np.where(locked, bpm, np.nan), color="tab:orange")
    tempo.set(ylabel="BPM", ylim=(35, 225))
    tempo.set_title(title, parse_math=False)
    sureness.fill_between(times, confidence, color="tab:green", alpha=0.5)
    sureness.axhline(threshold, color="grey", linestyle=":")
    sureness.set(ylabel="confidence", ylim=(0, 1))
    beats.vlines(beat_times, 0, 1, linewidth=0.8)
    beats.set(xlabel="seconds", ylabel="beats", yticks=[])
    for start, end in weak:
        for axes in (tempo, sureness, beats):
            shade = axes.axvspan(start, end, color="tab:red", alpha=0.12, linewidth=0)
        tempo.legend([shade], ["weak: a best guess"], loc="upper right")
    with atomic(path) as temporary:
        figure.savefig(temporary, dpi=110)
