"""Changing a tempo gently."""


def bent(bpm: float, behind_beats: float, gain: float, limit: float) -> float:
    """Makes up `gain` of a lag with each beat, but changes the tempo by at most the share `limit`."""
    return bpm * (1 + max(-limit, min(gain * behind_beats, limit)))


def smoothed(bpm: float, towards: float, share: float, real_change: float) -> float:
    """Moves by `share` of a wobble, but takes a difference beyond the share `real_change` at once."""
    change = towards - bpm
    return towards if abs(change) > real_change * towards else bpm + share * change
