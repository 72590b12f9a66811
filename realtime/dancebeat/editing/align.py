"""Match two takes of one choreography, pose for pose."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from dancebeat.core.frames import FIELDS
from dancebeat.core.grid import RATE, on_grid
from dancebeat.core.motion_layout import mirror_motion
from dancebeat.core.skeleton import MIRRORED, clean_keypoints
from dancebeat.editing.dance import Take
from dancebeat.editing.time_warping import best_path
from dancebeat.errors import DancebeatError
from dancebeat.tracking.features import features_of

JITTER_S, HABIT_S = 0.06, 1.0  # what is quicker is noise, and what is slower is the person or the framing
SMOOTH_S, KNOT_S = 0.25, 0.2
MIN_SHARED_S, MIN_SHARED = 2.5, 0.3  # of the shorter take
MIN_LIKENESS = 0.36


class NoMatch(DancebeatError):
    pass


@dataclass(frozen=True)
class Match:
    pairs: np.ndarray  # (n, 2): seconds into the take, and into the target
    likeness: float  # the mean correlation of the two movements, from 0 to 1
    mirrored: bool


def match_takes(take: Take, target: Take, anchors: np.ndarray) -> Match:
    match = closest_match(take, target, anchors)
    shorter = min(np.ptp([seen.time for seen in each.observations]) for each in (take, target))
    shared = np.ptp(match.pairs, axis=0).min() if len(match.pairs) else 0
    if match.likeness < MIN_LIKENESS or shared < max(MIN_SHARED_S, MIN_SHARED * shorter):
        raise NoMatch(f"{take.footage.path} and {target.footage.path} seem to be different dances.")
    return match


def closest_match(take: Take, target: Take, anchors: np.ndarray) -> Match:
    own, other = _samples(take), _samples(target)
    if not (kinds := sorted(own.keys() & other.keys())):
        return Match(np.zeros((0, 2)), 0, False)
    wanted, found = _describe({kind: other[kind] for kind in kinds}), []
    for mirrored in (False, True):
        moves = _describe({kind: _mirror(kind, own[kind]) if mirrored else own[kind] for kind in kinds})
        path = best_path(moves, wanted, np.rint(anchors * RATE).astype(int))
        found.append((np.einsum("ij,ij->i", moves[path[:, 0]], wanted[path[:, 1]]), path, mirrored))
    likeness, path, mirrored = max(found, key=lambda each: each[0].sum() * (1 - 0.03 * each[2]))
    return Match(_smooth(path) / RATE, float(likeness.sum() / max(len(path), 1)), mirrored)


def _samples(take: Take) -> dict[str, np.ndarray]:
    """On the grid, for each kind of input that shows somebody at least now and then."""
    samples = {}
    for kind, field in FIELDS.items():
        seen = [(o.time - take.footage.start, getattr(o, field)) for o in take.observations]
        seen = [(time, sample) for time, sample in seen if sample is not None]
        if 10 * sum(sample.any() for _, sample in seen) > len(seen) > 2:
            times, values = map(np.array, zip(*seen))
            samples[kind] = on_grid(
                times, clean_keypoints(values) if kind == "pose" else values, RATE, kind == "pose"
            )
    return samples


def _mirror(kind: str, samples: np.ndarray) -> np.ndarray:
    return (
        mirror_motion(samples)
        if kind == "motion"
        else samples[:, MIRRORED] * np.array([-1, 1, 1], np.float32)
    )


def _describe(samples: dict[str, np.ndarray]) -> np.ndarray:
    """A row a step, so that the product of two rows says how alike the movements are."""
    parts, steps = [], min(map(len, samples.values()))
    for kind, values in samples.items():
        features = gaussian_filter1d(features_of(kind, values[:steps]), JITTER_S * RATE, axis=0)
        features -= gaussian_filter1d(features, HABIT_S * RATE, axis=0)
        spread = features.std(axis=0)
        parts.append(_of_unit_length(features / (spread + 0.5 * spread.mean() + 1e-6)))
    return _of_unit_length(np.hstack(parts))


def _of_unit_length(rows: np.ndarray) -> np.ndarray:
    """Rows where little happens stay shorter, so that they match nothing well."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / (np.maximum(lengths, 0.5 * lengths.mean()) + 1e-6)


def _smooth(path: np.ndarray) -> np.ndarray:
    """Evenly spaced knots along the path, without its stairs."""
    if len(path) < 2:
        return path[:0]
    along, lead = path.sum(axis=1), path[:, 0] - path[:, 1]
    steps, reach = np.arange(along[0], along[-1] + 1), round(8 * SMOOTH_S * RATE)
    padded = np.pad(np.interp(steps, along, lead), reach, "reflect", reflect_type="odd")
    # Never quite still in either take, so that the warp can be read both ways.
    lead = 0.999 * gaussian_filter1d(padded, 2 * SMOOTH_S * RATE)[reach:-reach] + 0.001 * lead.mean()
    return np.column_stack([steps + lead, steps - lead])[:: round(2 * KNOT_S * RATE)] / 2
