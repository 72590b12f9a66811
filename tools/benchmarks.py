"""The clips that the tools measure on, and how they score them."""

import argparse
import runpy
import subprocess
import sys
import warnings
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from mir_eval.beat import f_measure

from dancebeat.api import observe, track_events
from dancebeat.core.frames import Observation
from dancebeat.formats.beat_files import read_beats
from dancebeat.formats.recording import Recorder
from dancebeat.options import Options
from dancebeat.tracking.scoring import Scores, average, score, within
from dancebeat_models.data.aist import FIRST_BEAT_S
from dancebeat_models.data.clips import frontal_keypoints
from dancebeat_models.data.sequence import Sequence

LIVE = Options(latency=100, min_confidence=0)
DEFAULT = Options(latency=100)
OFFLINE = Options(min_confidence=0)
SKIP_S = 3


@dataclass(frozen=True)
class Clip:
    name: str
    observations: list[Observation]
    beats: np.ndarray

    def keeping(self, kind: str) -> Clip:
        """With only "keypoints" or only "motion"."""
        return replace(
            self, observations=[Observation(o.time, **{kind: getattr(o, kind)}) for o in self.observations]
        )


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("shared", type=Path, help="the folder that holds data/ and models/")
    parser.add_argument("--model", type=Path, action="append", default=[], help="as in dancebeat")
    return parser


def benchmark_clips(shared: Path, split: str) -> list[Clip]:
    paths = sorted((shared / "data/benchmark" / split).glob("*.npz"))
    return [Clip(p.stem, list(observe(p, LIVE)), read_beats(p.with_suffix(".beats"))) for p in paths]


def with_joints_dropped(clip: Clip, rng: np.random.Generator) -> Clip:
    """No knees or ankles, and each other joint missing in a tenth of the frames."""
    seen = (rng.random((len(clip.observations), 17, 1)) > 0.1) & (np.arange(17)[:, None] < 13)
    return replace(
        clip, observations=[o._replace(keypoints=o.keypoints * s) for o, s in zip(clip.observations, seen)]
    )


def watched(shared: Path, paths: list[Path], pose: bool = True) -> list[Clip]:
    """What was seen is kept in runs/watched; delete that after changing `vision`."""
    options = (
        Options(pose_model=shared / "models/movenet-lightning.onnx") if pose else Options(vision="motion")
    )
    clips = []
    for path in paths:
        kept = Path("runs/watched", options.vision, path.parent.name, f"{path.stem}.rec")
        if not kept.exists():
            seen = list(observe(path, options))
            with closing(Recorder(kept, options)) as recorder:
                for observation in seen:
                    recorder.add(observation)
        beats = read_beats(file) if (file := path.with_suffix(".beats")).exists() else np.zeros(0)
        clips.append(Clip(path.stem, list(observe(kept, options)), beats))
    return clips


def video_clips(shared: Path) -> list[Clip]:
    """The real dances."""
    return watched(shared, [path.with_suffix(".mp4") for path in sorted(shared.glob("data/videos/*.beats"))])


def sets(shared: Path, seed: int = 0, pose: bool = True) -> tuple[list[Clip], Clip]:
    """Show-length splices of the real dances, and one of all the clips in which nobody dances."""
    if not (idle := Path(f"runs/sets-{seed}/idle.mp4")).exists():
        splice = [shared / "make_sets.py", shared / "data/videos", idle.parent, f"--seed={seed}"]
        subprocess.run([sys.executable, *splice], check=True)
    *dances, nobody = watched(shared, [*sorted(idle.parent.glob("set*.mp4")), idle], pose)
    return dances, nobody


def filmed(name: str, joints: np.ndarray, fps: float, beats: np.ndarray, rng: np.random.Generator) -> Clip:
    keypoints = frontal_keypoints(rng, joints, fps)
    return Clip(name, [Observation(i / fps, frame) for i, frame in enumerate(keypoints)], beats)


def cut_at_random(
    sequence: Sequence, rng: np.random.Generator, fps: float = 30
) -> tuple[np.ndarray, np.ndarray]:
    """Joints and beat times, with up to a beat cut from each end."""
    period, start = 60 / sequence.bpm, rng.random()
    length = (sequence.beats - start - rng.random()) * period - FIRST_BEAT_S
    joints = sequence.at(start + np.arange(0, length, 1 / fps) / period)
    return joints, np.arange((1 - start) * period, length, period)


def projected_clips(sequences: list[Sequence], fps: float = 30) -> list[Clip]:
    rng = np.random.default_rng(0)
    cuts = [cut_at_random(sequence, rng, fps) for sequence in sequences]
    return [filmed(s.name, joints, fps, beats, rng) for s, (joints, beats) in zip(sequences, cuts)]


def clip_scores(clip: Clip, estimate: np.ndarray, skip: float) -> Scores:
    """Adds F_nudged: F after the best constant shift of up to 200 ms, an upper bound."""
    reference = clip.beats[clip.beats >= skip]
    with warnings.catch_warnings(action="ignore"):
        nudged = max(
            f_measure(reference, within(reference, estimate + s)) for s in np.linspace(-0.2, 0.2, 21)
        )
    return score(clip.beats, estimate, skip) | {"F_nudged": nudged}


def measure(clips: list[Clip], options: Options, causal: bool = True) -> Scores:
    estimates = [track_events(clip.observations, options, causal).times for clip in clips]
    return average(clip_scores(clip, times, SKIP_S * causal) for clip, times in zip(clips, estimates))


def held_and_wrong(
    shared: Path, references: Iterable[np.ndarray], estimates: Iterable[np.ndarray], skip: float = SKIP_S
) -> Scores:
    """By the shared yardstick."""
    score_clip = runpy.run_path(str(shared / "score.py"))["score_clip"]
    scores = [score_clip(*pair, skip) for pair in zip(references, estimates, strict=True)]
    return {name: round(100 * np.mean([row[name] for row in scores]), 1) for name in ("held", "wrong")}


def print_table(rows: dict[str, Scores], columns: tuple[str, ...]) -> None:
    print(f"\n| | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    for name, scores in rows.items():
        print(f"| {name} | {' | '.join(str(scores.get(column, '')) for column in columns)} |", flush=True)
