"""Where in the beat a dancer is, at each step of the dancing, and at which tempi their moves come again."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from dancebeat.api import track_events
from dancebeat.core.frames import Observation
from dancebeat.core.grid import RATE
from dancebeat.options import Options
from dancebeat.tracking.activation import activation_model
from dancebeat.tracking.evidence import FINE_TEMPI
from dancebeat.tracking.model import load_models, within_reach
from dancebeat.tracking.offline import decoded_stretches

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
        if activation_model(models):  # which gives beats, and no phase
            return cls.given(track_events(observations, options).times)
        times, phasors, repeats = [], [], []
        for stretch in decoded_stretches(observations, models, within_reach(models, options)):
            for time, evidence, decoder in stretch:
                if evidence and decoder.playing:
                    times.append(time)
                    phasor = sum(found.phasor for found in evidence) / len(evidence)
                    phasors.append(decoder.confidence * phasor)
                    repeats += [Repeat(time, found.tempo) for found in evidence if found.tempo is not None]
        return cls(np.array(times), np.array(phasors), tuple(repeats))

    @classmethod
    def given(cls, beats: np.ndarray) -> Self:
        if len(beats) < 2:
            return cls(np.zeros(0), np.zeros(0))
        times = np.arange(beats[0], beats[-1], 1 / RATE)
        times = times[np.diff(beats)[beats[1:-1].searchsorted(times, "right")] <= LONGEST_BEAT_S]
        return cls(times, np.exp(2j * np.pi * np.interp(times, beats, np.arange(len(beats)))))
