"""Every fitted number of the decoder. A model's metadata may replace any of them, under `tuning`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HmmTuning:
    """Successive steps are far from independent, so each logit counts for much less than 1."""

    phase: float = 0.09
    earlier_phase: float = 0.05
    tempo: float = 0.13
    drift: float = 0.002  # chance a step of moving to each neighbouring tempo
    jump: float = 1e-3  # chance a step of landing anywhere


@dataclass(frozen=True)
class Tuning:
    """The defaults are those of version 1 models."""

    live: HmmTuning = HmmTuning()
    offline: HmmTuning = HmmTuning(phase=0.03, earlier_phase=0.03, tempo=0.05, jump=1e-7)
    corrected_jump: float = 1e-9  # after a correction, only long and strong evidence may change the tempo
    fused_weight: float = (
        0.75  # streams watch the same dancer, so together they are worth less than their sum
    )
    video_weight: float = 0.3  # the networks learned from drawings, and are too sure of real video
    faint_motion: float = 0.006  # lamps and a shaking camera leave less than this behind, however rhythmic
    spectrum_memory_s: float = 6.0
    spectrum_weight: float = 5.0
    confidence: tuple[float, ...] = (-0.73, 1.0, 0.67)  # a logistic regression on `Confidence.signs`
    release: float = 0.8  # the lock holds until confidence falls below this share of the threshold

    @classmethod
    def described_by(cls, metadata: dict) -> "Tuning":
        parts: dict = {k: HmmTuning(**v) for k, v in metadata.items() if isinstance(v, dict)}
        return cls(**metadata | parts)
