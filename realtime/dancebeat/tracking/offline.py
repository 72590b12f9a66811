"""Tracking with the whole recording in hand: the same networks and HMM, run both ways."""

from collections.abc import Iterable, Iterator

import numpy as np

from dancebeat.core.frames import Observation
from dancebeat.core.grid import RATE
from dancebeat.core.timeline import Timeline, wrap
from dancebeat.options import Options
from dancebeat.tracking.decoder import Decoder
from dancebeat.tracking.evidence_stream import EvidenceStream
from dancebeat.tracking.hmm import Hmm
from dancebeat.tracking.model import Model, tuning_of

BLOCK, LOOKAHEAD = 80 * RATE, 20 * RATE  # smoothing block by block keeps memory flat
WARM_UP = 3 * RATE  # confidence takes this long to rise, and offline there is no need to wait for it


def _futures(hmm: Hmm, steps: list[np.ndarray]) -> Iterator[np.ndarray]:
    """The backward half of forward-backward."""
    for start in range(0, len(steps), BLOCK):
        futures = [hmm.uniform()]
        for logits in steps[start : start + BLOCK + LOOKAHEAD][:0:-1]:
            futures.append(hmm.predict(hmm.observe(futures[-1], logits), backward=True))
        yield from futures[::-1][:BLOCK]


def offline_timelines(
    observations: Iterable[Observation], models: dict[str, Model], options: Options
) -> list[Timeline]:
    stream, tuning = EvidenceStream(models), tuning_of(models)
    decoder = Decoder(hmm := Hmm(tuning.offline), tuning)
    hmm.limit(*options.bpm)
    steps = [step for observation in observations for step in stream.push(observation)] + stream.finish()
    pulses, confidences = [], []
    for (_, logits), future in zip(steps, _futures(hmm, [stream.weight * logits for _, logits in steps])):
        decoder.step(logits, stream.weight, future)
        pulses.append(decoder.pulse)
        confidences.append(decoder.confidence)
    timelines = [Timeline()]
    for index, ((time, _), pulse) in enumerate(zip(steps, pulses)):
        confidence = max(confidences[index : index + WARM_UP])
        locked = decoder.decide_lock(confidence, options.min_confidence)
        time += options.offset_s
        position = timelines[-1].beat_at(time)
        timelines.append(
            Timeline(time, position + wrap(pulse.phase - position), pulse.bpm, confidence, locked)
        )
    return timelines[1:]
