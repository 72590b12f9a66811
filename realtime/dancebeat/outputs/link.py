"""Ableton Link: bend the session's tempo to close a small error of phase, and jump only a large one."""

import math
import time
from collections import deque

from dancebeat.core.tempo import bent
from dancebeat.core.timeline import Timeline, wrap
from dancebeat.errors import needs_extra
from dancebeat.outputs.output import Output
from dancebeat.outputs.spec import OutputSpec

JUMP_BEATS, CLOSE_ENOUGH_S = 0.4, 0.005
MAX_BEND, MAX_LED_BEND = 0.02, 0.08
BEND_PER_BEAT = 0.6  # of error
UPDATE_S = 0.03
# Where two sessions are within 0.5 s in age, either may win. After this wait ours is always the younger.
SETTLE_S = 0.6
JOIN_S = 0.6  # how long finding the other peers can take
NOT_JOINED = "joins the session at the first lock"
FIGHT_CHANGES, FIGHT_S = 3, 10.0


class LinkOutput(Output):
    lost = "keep"
    status = NOT_JOINED
    when_muted = "muted: not following; Link's own clock runs on"

    def __init__(self, spec: OutputSpec) -> None:
        super().__init__(spec)
        with needs_extra("link"):
            import link
        self.link = link.Link(120)
        self.made, self.joined = time.perf_counter(), math.inf
        self.left_at: float | None = None  # the session's tempo after our last turn
        self.overruled: deque[float] = deque([-math.inf], FIGHT_CHANGES)  # when a peer changed it
        self.updated = -math.inf
        self.bars: tuple[int, float] | None = (
            None  # the downbeat and the entry that the session is lined up with
        )
        self.playing, self.bpm = False, 120.0
        self.beat, self.behind = 0, 0.0

    def update(self, timeline: Timeline, now: float) -> Timeline:
        about_to_play = timeline.plays_at(now) or (timeline.counted > 1 and not timeline.muted)
        if not self.link.enabled and about_to_play and now - self.made > SETTLE_S:
            # Not before: an older session forces its tempo on every program that joins it.
            self.link.enabled, self.joined = True, now
        if now - self.updated < UPDATE_S or now - self.joined < JOIN_S:
            return timeline
        self.updated = now
        micros, bar = self.link.clock().micros(), self.spec.beats_per_bar
        wanted = timeline.beat_at(time.perf_counter()) - timeline.downbeat
        moves_transport = self.spec.lost == "stop" or (timeline.led and not self.spec.lost)
        self.link.startStopSyncEnabled = moves_transport
        state, playing = self.link.captureAppSessionState(), timeline.plays_at(now)
        if playing:
            if self.left_at and abs(state.tempo() - self.left_at) > 0.05:
                self.overruled.append(now)
            position, bars = state.beatAtTime(micros, bar), (timeline.downbeat, timeline.first_beat)
            error = wrap(wanted - position, bar)
            if bars != self.bars or abs(error) > JUMP_BEATS:
                state.forceBeatAtTime(position + error, micros, bar)
                error = self.behind = 0
            if math.floor(wanted) != self.beat:  # once a beat: between beats, the tracker's phase ripples
                self.beat = math.floor(wanted)
                self.behind = error * (abs(error) * 60 / timeline.bpm > CLOSE_ENOUGH_S)
            self.bars, self.bpm = bars, timeline.bpm
            tempo = bent(self.bpm, self.behind, BEND_PER_BEAT, MAX_LED_BEND if timeline.led else MAX_BEND)
            if abs(tempo - state.tempo()) > 0.01:
                state.setTempo(tempo, micros)
        elif self.playing:
            state.setTempo(self.bpm, micros)
        if playing != self.playing and moves_transport:
            state.setIsPlaying(playing, micros)
        self.link.commitAppSessionState(state)
        self.playing, self.left_at = playing, state.tempo() if playing else None
        self.status = f"{self.link.numPeers()} peers" + ("" if playing else "; waiting for a lock")
        if now - self.overruled[0] < FIGHT_S:
            self.status = "another peer keeps changing the tempo; let only one program lead"
        return timeline

    def test(self, now: float) -> None:
        """Link has no single beats. A new peer, too young to change anything, looks for the others."""
        if not self.link.enabled:
            scout = type(self.link)(120)
            time.sleep(SETTLE_S)
            scout.enabled = True
            time.sleep(JOIN_S)
            self.status, scout.enabled = f"{scout.numPeers()} peers found; {NOT_JOINED}", False

    def close(self) -> None:
        self.updated = -math.inf
        self.update(
            Timeline(led=self.link.startStopSyncEnabled), time.perf_counter()
        )  # leaves no bend behind
        time.sleep(0.1)  # Link tells its peers from a thread of its own
        self.link.enabled = False
