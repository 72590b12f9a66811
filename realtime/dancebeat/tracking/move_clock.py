"""Predict a leading dancer's next move from the times of their last ones.

One filter cannot both ignore sloppiness and follow a sudden change. So several Kalman filters compete, and
at each move every one branches into the ways that the dancer may have gone on.
"""

import math
from typing import NamedTuple

import numpy as np

from dancebeat.core.timeline import Timeline

KEPT = 16
SLOPPINESS = (0.02, 0.045)  # the spread of a move's time, in beats, for a precise dancer and a loose one
DRIFT = 0.002  # of the period, in a beat
# The chance of each way on, and its spread of the period and of the period's change, as shares of the period.
STEADY, RAMP, STEP = (0.04, 0.0, 0.0), (0.035, 0.0, 0.03), (0.035, 0.25, 0.0)
SLIPPED, SLIP = 0.03, 0.08  # the chance that one move is badly timed, and its spread
WOBBLE, PLAIN_CHANGE = 0.01, 0.14  # a change of tempo between these shares needs a second move to confirm it
MISSED, STRAY = 0.02, 0.01  # the chances that a beat has no move, and that a move is no beat


class Guess(NamedTuple):
    chance: float
    state: np.ndarray  # the last beat's time, the period there, and its change in a beat
    covariance: np.ndarray
    sloppiness: float
    beat: int  # the last one's number


class MoveClock:
    def __init__(self, times: list[float], next_beat: int) -> None:
        """From a count-in."""
        period = (times[-1] - times[0]) / (len(times) - 1)
        state, first = np.array([times[0], period, 0]), next_beat - len(times)
        self.guesses = [Guess(1, state, (period * np.diag([s, 0.3, 0])) ** 2, s, first) for s in SLOPPINESS]
        for time in times[1:]:
            self.guesses = [_after(guess, time, 1, None) for guess in self.guesses]
        self.period, self.changing = float(self.guesses[0].state[1]), False

    def add(self, time: float) -> None:
        guesses = []
        for guess in self.guesses:
            beats = max(round((time - guess.state[0]) / guess.state[1]), 1)
            guesses += [_after(guess, time, 1, way) for way in (None, STEADY, RAMP, STEP)]
            guesses += [guess._replace(chance=guess.chance * STRAY)]
            slipped = _after(guess._replace(chance=guess.chance * SLIPPED, sloppiness=SLIP), time, 1, None)
            guesses += [slipped._replace(sloppiness=SLOPPINESS[-1])]
            guesses += [_after(guess, time, beats, STEADY)] if beats > 1 else []
        guesses.sort(key=lambda guess: -guess.chance)
        self.guesses = [guess._replace(chance=guess.chance / guesses[0].chance) for guess in guesses[:KEPT]]
        period = min(max(float(self.guesses[0].state[1:].sum()), 0.2), 2)
        change, confirmed = abs(period / self.period - 1), self.changing
        self.changing = change > WOBBLE
        self.period = period if confirmed or not WOBBLE < change < PLAIN_CHANGE else self.period

    def pulse(self) -> Timeline:
        """The likeliest filter gives the tempo, to keep it steady. All have a say in the next move."""
        best = self.guesses[0]
        alike = [guess for guess in self.guesses if guess.beat == best.beat]
        due = np.average([guess.state.sum() for guess in alike], weights=[guess.chance for guess in alike])
        return Timeline(float(due), best.beat + 1, 60 / self.period)


def _after(guess: Guess, time: float, beats: int, way: tuple[float, float, float] | None) -> Guess:
    """One Kalman step. With no `way`, the dancer goes on as before."""
    chance, state, covariance, sloppiness, beat = guess
    period = max(abs(state[1]), 0.1)
    noise = np.diag([0, (DRIFT * period) ** 2, 0])
    if way:
        keep = np.array([1, 1, way == RAMP])
        state, covariance = state * keep, covariance * np.outer(keep, keep)
        chance, noise = chance * way[0], noise + np.diag([0, *(np.array(way[1:]) * period) ** 2])
    onward = np.array([[1, beats, beats * (beats + 1) / 2], [0, 1, beats], [0, 0, 1]])
    state, covariance = onward @ state, onward @ (covariance + noise) @ onward.T
    error, variance = time - state[0], covariance[0, 0] + (sloppiness * period) ** 2
    gain = covariance[0] / variance
    chance *= period / math.sqrt(math.tau * variance) * math.exp(-0.5 * error**2 / variance)
    chance *= 1 if beats == 1 else MISSED / STEADY[0]
    covariance = covariance - np.outer(gain, covariance[0])
    return Guess(chance + 1e-30, state + gain * error, covariance, sloppiness, beat + beats)
