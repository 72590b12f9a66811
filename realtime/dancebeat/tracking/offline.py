"""Tracking with the whole recording in hand: the same decoder, told what the future holds."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from dancebeat.core.frames import Observation
from dancebeat.core.grid import RATE
from dancebeat.core.timeline import Timeline
from dancebeat.options import Options, Unchosen
from dancebeat.tracking.belief import Belief, Outlook
from dancebeat.tracking.dancing import dancing_steps
from dancebeat.tracking.decoder import Decoder
from dancebeat.tracking.evidence import NOBODY, Evidence
from dancebeat.tracking.evidence_stream import EvidenceStream, leading_kind, leading_vote
from dancebeat.tracking.model import Model
from dancebeat.tracking.tuning import Tuning

BLOCK, LOOKAHEAD = 80 * RATE, 30 * RATE  # smoothing block by block keeps memory flat
ANY_GUESS = 1e-12  # a threshold of 0 would also give beats where nobody dances
Steps = list[list[Evidence]]


def stretches(observations: Iterable[Observation], models: dict[str, Model]) -> Iterator[tuple[float, Steps]]:
    """The start, and the evidence of each step, from one jump in time to the next."""

    def by_step(stream: EvidenceStream, found: list[Evidence]) -> Iterator[tuple[float, Steps]]:
        if found := found + stream.finish():
            steps: Steps = [[] for _ in range(max(evidence.step for evidence in found) + 1)]
            for evidence in found:
                steps[evidence.step].append(evidence)
            yield stream.origin, steps

    stream, found = EvidenceStream(models, math.inf), list[Evidence]()
    for observation in observations:
        if stream.is_usable(observation):
            if not stream.continues_with(observation.time):
                yield from by_step(stream, found)
                stream, found = EvidenceStream(models, observation.time), []
            found += stream.push(observation)
    yield from by_step(stream, found)


def _futures(steps: Steps, tuning: Tuning, options: Options) -> Iterator[Outlook]:
    for start in range(0, len(steps), BLOCK):
        belief, futures = Belief(tuning, options.bpm, direction=-1), []
        for evidence in steps[start : start + BLOCK + LOOKAHEAD][::-1]:
            belief.advance()
            futures.append(belief.outlook())
            for found in evidence:
                belief.absorb(found)
            belief.weigh_tempo()
        yield from futures[::-1][:BLOCK]


def decode_both_ways(steps: Steps, models: dict[str, Model], options: Options) -> Iterator[Decoder]:
    """The decoder after each step. Unless a threshold was chosen, it guesses wherever somebody dances."""
    threshold = ANY_GUESS if isinstance(options.min_confidence, Unchosen) else options.min_confidence
    options = replace(options, min_confidence=threshold, coast=0)
    leading = leading_kind({found.stream for evidence in steps for found in evidence})
    cast = [leading_vote(step, leading, NOBODY) for step in steps]
    still = [any(found.still for found in step) for step in steps]
    tuning, decoder = models[leading].tuning, Decoder(models, options)
    for evidence, future, dancing in zip(
        steps, _futures(steps, tuning, options), dancing_steps(cast, still, tuning)
    ):
        decoder.step(evidence, options, future, bool(dancing))
        yield decoder


def decoded_stretches(
    observations: Iterable[Observation], models: dict[str, Model], options: Options
) -> Iterator[Iterator[tuple[float, list[Evidence], Decoder]]]:
    """For each stretch: the time of each step, its evidence, and the decoder after it."""
    for origin, steps in stretches(observations, models):
        times = [origin + step / RATE + options.offset_s for step in range(len(steps))]
        yield zip(times, steps, decode_both_ways(steps, models, options))


def offline_timelines(
    observations: Iterable[Observation], models: dict[str, Model], options: Options
) -> list[Timeline]:
    timelines = []
    for stretch in decoded_stretches(observations, models, options):
        for time, _, decoder in stretch:
            pulse = time, decoder.wheel.beat, decoder.wheel.bpm, decoder.confidence, decoder.playing
            certainty = min(abs(decoder.phasor), 1)
            timelines.append(
                Timeline(
                    *pulse,
                    state=decoder.state,
                    phase_certainty=certainty,
                    likeliest_bpm=decoder.likeliest_bpm,
                )
            )
        # The next stretch may be far away, and this one's beats must not run on towards it.
        timelines.append(replace(timelines[-1].at(time + 1 / RATE), locked=False, state="idle"))
    return timelines
