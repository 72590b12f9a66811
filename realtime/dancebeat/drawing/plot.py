"""Draw confidence, tempo and beats against time."""

import warnings
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.ndimage import median_filter

from dancebeat.core.timeline import Timeline
from dancebeat.formats.safe_writing import atomic


def plot_tracking(
    timelines: list[Timeline],
    beat_times: np.ndarray,
    music: np.ndarray | None,
    weak: list[tuple[float, float]],
    title: str,
    threshold: float,
    path: Path,
) -> None:
    rows = [(t.time, t.bpm, t.likeliest_bpm or np.nan, t.confidence, t.locked) for t in timelines]
    times, bpm, likeliest, confidence, locked = np.reshape(rows, (-1, 5)).T
    figure = Figure(figsize=(10, 5), layout="constrained")
    tempo, sureness, beats = figure.subplots(3, sharex=True, height_ratios=[3, 3, 1])
    tempo.plot(times, np.where(locked, bpm, np.nan), color="tab:orange", label="dancer")
    tempo.plot(
        times, np.where(locked, np.nan, likeliest), ":", color="tab:orange", label="too unsure to play"
    )
    tempo.set(ylabel="BPM", ylim=(35, 225))
    tempo.set_title(title, parse_math=False)
    sureness.fill_between(times, confidence, color="tab:green", alpha=0.5)
    sureness.axhline(threshold, color="grey", linestyle=":")
    sureness.set(ylabel="confidence", ylim=(0, 1))
    beats.vlines(beat_times, 0, 1, linewidth=0.8, color="tab:orange")
    beats.set(xlabel="seconds", yticks=[0.5], yticklabels=["dancer"])
    if music is not None:
        tempo.plot(music[1:], median_filter(60 / np.diff(music), 5), linewidth=1, label="music")
        beats.vlines(music, -1, 0, linewidth=0.8)
        beats.set(yticks=[-0.5, 0.5], yticklabels=["music", "dancer"])
    for index, (start, end) in enumerate(weak):
        for axes in (tempo, sureness, beats):
            axes.axvspan(
                start,
                end,
                color="tab:red",
                alpha=0.12,
                linewidth=0,
                label=None if index else "weak: a best guess",
            )
    tempo.legend(loc="upper right", ncols=4)
    with atomic(path) as temporary, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # of a title in a script that the font lacks
        figure.savefig(temporary, dpi=110)
