"""Make training examples, and find those whose sound and picture are further apart than the others'."""

from pathlib import Path

import numpy as np

from dancebeat.core.frames import FIELDS, Observation
from dancebeat.core.grid import RATE, on_grid
from dancebeat.core.timeline import wrap
from dancebeat.editing.phases import Phases
from dancebeat.editing.sync import compare
from dancebeat.errors import DancebeatError
from dancebeat.formats.examples import Example, observations_in
from dancebeat.options import Options

MIN_CLIPS = 3  # of two that disagree, either may be right
SAME_DELAY_MS = 80


def make_example(video: Path, observations: list[Observation], beats: np.ndarray) -> Example:
    start, example = observations[0].time, {}
    for kind, field in FIELDS.items():
        seen = [(o.time - start, sample) for o in observations if (sample := getattr(o, field)) is not None]
        if any(sample.any() for _, sample in seen):
            times, samples = zip(*seen)
            example[kind] = on_grid(np.array(times), list(samples), RATE, keypoints=kind == "pose")
    if not example:
        raise DancebeatError(f"Nobody moves in {video}, so there is nothing to learn.")
    return example | {"beats": beats - start}


def stray_delays(examples: dict[Path, Example]) -> dict[Path, float]:
    """By how many milliseconds the sound of each odd one is later than most."""
    if len(examples) < MIN_CLIPS:
        return {}
    delays = {}
    for path, example in examples.items():
        report = compare(Phases.seen(observations_in(example), Options(min_confidence=0)), example["beats"])
        if report.offset_ms is not None and report.ambiguity_ms:
            delays[path] = report.offset_ms, report.ambiguity_ms
    if len(delays) < MIN_CLIPS:
        return {}

    def against(usual_ms: float) -> dict[Path, float]:
        return {path: wrap(delay_ms - usual_ms, beat_ms) for path, (delay_ms, beat_ms) in delays.items()}

    # A median, for values that are known only within one beat.
    apart = min((against(ms) for ms, _ in delays.values()), key=lambda found: sum(map(abs, found.values())))
    return {path: ms for path, ms in apart.items() if abs(ms) > SAME_DELAY_MS}
