"""Compare beats with references. The first six measures are the paper's; all are in percent."""

import warnings
from collections.abc import Iterable

import numpy as np
from mir_eval import beat, util

PAPER_MEASURES = ("CMLc", "CMLt", "AMLc", "AMLt", "Cem", "F")
WINDOW_S, MARGIN_S = 0.07, 0.15
Scores = dict[str, float]


def within(reference: np.ndarray, estimate: np.ndarray) -> np.ndarray:
    """Beats outside the annotated span are neither right nor wrong."""
    return estimate[(estimate >= max(0, reference[0] - MARGIN_S)) & (estimate <= reference[-1] + MARGIN_S)]


def right_tempo(reference: np.ndarray, estimate: np.ndarray) -> bool:
    """Within 4%, up to one octave."""
    if len(estimate) < 3:
        return False
    ratio = np.median(np.diff(reference)) / np.median(np.diff(estimate))
    return bool(np.abs(ratio / np.array([0.5, 1, 2]) - 1).min() < 0.04)


def score(reference: np.ndarray, estimate: np.ndarray, skip: float = 0) -> Scores:
    reference = reference[reference >= skip]
    kept = within(reference, estimate)
    with warnings.catch_warnings(action="ignore"):  # mir_eval warns of every silent estimate
        values = (
            *beat.continuity(reference, kept),
            beat.cemgil(reference, kept)[0],
            beat.f_measure(reference, kept),
        )
    return dict(zip(PAPER_MEASURES, values)) | {
        "tempo": right_tempo(reference, kept),
        "precision": len(util.match_events(reference, kept, WINDOW_S)) / len(kept) if len(kept) else np.nan,
        "coverage": min(len(kept) / len(reference), 1),
    }


def average(clips: Iterable[Scores]) -> Scores:
    """Precision leaves silent clips out."""
    rows = list(clips)
    columns = {name: [row[name] for row in rows if not np.isnan(row[name])] for name in rows[0]}
    return {name: round(100 * float(np.mean(values or [0])), 1) for name, values in columns.items()}
