"""Where in the beat a dancer is, at each step of the dancing, and at which tempi their moves come again."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from dancebeat.core.frames import Observation
from dancebeat.core.grid import RATE
from dancebeat.options import Options
from dancebeat.tracking.evidence import FINE_TEMPI
from dancebeat.tracking.model import load_models, within_reach
from dancebeat.tracking.offline import decode_both_ways, stretches

LONGEST_BEAT_S = 60 / FINE_TEMPI[0]  # a longer gap is a pause


class Repeat(NamedTuple):
    time: float
    logits: np.ndarray  # over FINE_TEMPI


class Phases(NamedTuple):
    times: np.ndarray
    phasors: np.ndarray  # the angle is the phase, and the length, from 0 to 1, how sure that is
    repeats: tuple[Repeat, ...] = ()

    @classmethod
    def seen(cls, observations: Iterable[Observation], options: Options) -> Self:
        """What the networks see, whatever tempo the tracker takes from it."""
        models = load_models(options.model, offline=True)
        options, times, phasors, repeats = within_reach(models, options), [], [], []
        for origin, steps in stretches(observations, models):
            for step, (evidence, decoder) in enumerate(zip(steps, decode_both_ways(steps, models, options))):
                if evidence and decoder.playing:
                    times.append(time := origin + step / RATE + options.offset_s)
                    phasor = sum(found.phasor for found in evidence) / len(evidence)
                    phasors.append(decoder.confidence * phasor)
                    repeats += [Repeat(time, found.tempo) for found in evidence if found.tempo is not None]
        return cls(np.array(times), np.array(phasors), tuple(repeats))

    @classmethod
    def given(cls, beats: np.ndarray) -> Self:
        times = np.arange(beats[0], beats[-1], 1 / RATE)
        times = times[np.diff(beats)[beats[1:-1].searchsorted(times, "right")] <= LONGEST_BEAT_S]
        return cls(times, np.exp(2j * np.pi * np.interp(times, beats, np.arange(len(beats)))))
