"""Every fitted number of the decoder. A model's metadata may replace any of them, under `tuning`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple


@dataclass(frozen=True)
class Tuning:
    """The defaults are for live motion."""

    # Levels of motion, in box heights a second.
    usual_motion: float = 0.03  # of dancing
    faint_motion: float = 0.003  # lamps and a shaking camera leave less than this behind, however rhythmic
    still_share: float = 0.05  # a dancer has stopped whose latest steps have this share of their level

    # The rest is taken from the leading stream: motion, where there is any.
    # Evidence of tempo, in logits for each update.
    repeat_weights: tuple[float, ...] = (10.0, 5.6, 11.0, 7.2)  # of a move after 1, 2, 4 and 8 beats
    network_weight: float = 0.034
    strongest_evidence: float = 0.97  # one striking repeat may be chance, so it cannot overturn a song
    coherence_weight: float = 0.0  # of how steadily the networks' phase turns at a tempo
    no_beat_evidence: float = -0.27
    octave_weight: float = 0.7  # of two octaves, the one nearer the middle of the range is preferred
    second_octave_weight: float = 0.0  # and the one at which the phase of pose beside motion is steadier

    # Belief in a tempo. The chances are for each update.
    drift: float = 0.033  # to each neighbouring tempo
    jump: float = 0.042  # to any tempo
    corrected_jump: float = 1e-9  # after the operator's word, only long and strong evidence changes it
    to_no_beat: float = 0.0082
    from_no_beat: float = 0.041
    loyalty: float = 200.0  # how much likelier than the tempo being sent its half or double must be

    # Phase.
    phase_memory_s: float = 2.2  # any longer, and a tempo between two of FINE_TEMPI pulls the phase aside
    second_memory_s: float = 1.8  # of pose beside motion
    second_phase_share: float = 0.35
    hindsight: float = 0.15  # share of the phase that comes from half a second ago
    gain: float = 2.5  # share of an error that is made up in a beat, when the phase is certain
    bend: float = 0.016  # the most that a beat is stretched for that
    certain_bend: float = 0.07  # and how much more when the phase is certain
    trim_rate: float = 0.02  # how fast the tempo takes on the pace of a certain phase, as a share in a second
    tempo_smoothing_s: float = 4.1

    # Whether anybody dances. Votes fill and drain a store, which is measured in logit-seconds.
    dancing_bias: float = 1.5  # the logit that speaks neither for dancing nor against it
    vigour_weight: float = 1.1  # of the log of the motion's level: people who do not dance move less
    steady_vote: float = 3.0  # added live for a phase that turns very steadily, however small the move
    steady_coherence: tuple[float, float] = (0.56, 0.76)  # where that begins to count, and counts in full
    dancing_start: float = 0.32
    dancing_full: float = 1.2
    benefit_of_doubt: float = 1.2  # added to each vote once somebody has danced
    dancing_rates: tuple[float, float] = (-6.0, 2.5)  # the most that one second takes and gives

    # Confidence.
    support_weight: float = 0.37  # of the latest evidence, against the belief, which lets go slowly
    support_updates: float = 1  # over which that evidence is averaged
    steady_phase_weight: float = 0.0  # real video has no true phase, so calibration cannot find this one
    # For each set of streams, a logistic regression on `confidence.signs`. tools/calibrate.py fits them.
    confidence: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    offline_confidence: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    usual_confidence: tuple[float, ...] = (0.5, 0.9, 1.5)  # for a set that has none


_POSE = Tuning(
    repeat_weights=(2.8, 2.8, 3.5, 1.6),
    network_weight=0.095,
    strongest_evidence=3.0,
    coherence_weight=3.4,
    no_beat_evidence=0.5,
    octave_weight=0.25,
    drift=0.0045,
    jump=0.04,
    to_no_beat=0.03,
    from_no_beat=0.003,
    phase_memory_s=0.22,
    gain=3.0,
    certain_bend=0.5,
    trim_rate=0.4,
    tempo_smoothing_s=4.5,
    dancing_bias=2.0,
    steady_vote=0.0,
    dancing_start=0.6,
    dancing_full=2.0,
    support_weight=0.0,
    steady_phase_weight=18.0,
    usual_confidence=(-0.3, 0.11, 0.0),
)
_OFFLINE = Tuning(
    repeat_weights=(3.0, 3.6, 4.8, 2.9),
    network_weight=0.015,
    strongest_evidence=1.16,
    no_beat_evidence=-0.22,
    octave_weight=0.1,
    second_octave_weight=0.7,
    drift=0.017,
    jump=2e-5,
    to_no_beat=2.5e-4,
    from_no_beat=0.01,
    phase_memory_s=1.5,
    second_memory_s=3.0,
    hindsight=0.3,
    tempo_smoothing_s=1.0,
    support_weight=25.0,
    support_updates=5,
    usual_confidence=(0.3, 0.1, 2.0),
    dancing_bias=-0.5,
    vigour_weight=0.5,
    dancing_start=0.8,
    dancing_full=2.2,
    benefit_of_doubt=0.85,
)
_OFFLINE_POSE = replace(
    _OFFLINE,
    repeat_weights=(2.1, 2.1, 2.6, 1.2),
    network_weight=0.05,
    strongest_evidence=2.3,
    coherence_weight=1.7,
    no_beat_evidence=0.0,
    octave_weight=0.2,
    phase_memory_s=2.0,
    hindsight=0.4,
    gain=3.3,
    certain_bend=0.4,
    trim_rate=0.15,
    tempo_smoothing_s=2.0,
    dancing_bias=1.5,
    dancing_start=1.3,
    dancing_full=4.0,
    benefit_of_doubt=1.5,
    support_weight=5.0,
)


class Gliding(NamedTuple):
    """For a leading dancer whose moves cannot be counted."""

    repeat_weights: tuple[float, ...] = (12.0, 15.0, 16.0, 18.0)
    strongest_evidence: float = 8.0
    glide_cost: float = 0.14  # a logit, so that a steady tempo is preferred
    turn: float = 0.12  # the chance that the tempo's change becomes a little quicker, or slower
    drift: float = 0.04
    jump: float = 3e-3


LEADING = Gliding()
# Those models carry no tuning. They learned from danced music, so their word counts for more,
# but the motion ones are quick to take anybody for a dancer.
VERSION_1 = {
    "pose": {"network_weight": 0.3, "certain_bend": 0.3},
    "motion": {"network_weight": 0.1, "certain_bend": 0.3, "dancing_bias": 3.5, "steady_vote": 0.0},
}


def described_tuning(kind: str, offline: bool, metadata: dict) -> Tuning:
    live, both_ways = (Tuning(), _OFFLINE) if kind == "motion" else (_POSE, _OFFLINE_POSE)
    return replace(both_ways if offline else live, **metadata)
