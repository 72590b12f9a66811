"""Run inside a private network namespace: a second Link peer that watches dancebeat-live."""

import json
import sys
import time

import link
import numpy as np

from dancebeat.core.timeline import wrap
from harness import live, until, write_keypoints, write_nobody
from standins.ableton import AbletonOsc
from synthetic import led_moves


def new_peer():
    peer = link.Link(77)
    time.sleep(0.6)
    peer.enabled = True
    return peer


def set_tempo(peer, bpm):
    state = peer.captureAppSessionState()
    state.setTempo(bpm, peer.clock().micros())
    peer.commitAppSessionState(state)


def watch(peer, show, count):
    """The peer's tempo against ours, and its phase in seconds at each of our beats."""
    rows = []
    for _ in range(count):
        (beat,) = show.more_beats(1)
        state = peer.captureAppSessionState()
        micros = peer.clock().micros() - round(1e6 * (time.perf_counter() - show.osc.times()[-1]))
        position = state.beatAtTime(micros, 4)
        rows.append(
            (
                state.tempo() - beat["bpm"],
                wrap(position) * 60 / beat["bpm"],
                wrap(position + 1 - beat["bar"], 4),
            )
        )
    return np.median(np.abs(rows), axis=0).tolist()


def follow():
    peer = new_peer()
    with live("--replay", write_keypoints("take.npz", 124, seconds=90), "--link") as show:
        show.more_beats(24)
        following = watch(peer, show, 9)
        show.act("nudge", 40)
        show.more_beats(8)
        show.act("one")
        show.more_beats(2)
        corrected = watch(peer, show, 7)
        bpm = show.beats[-1]["bpm"]
    return {
        "following": following,
        "corrected": corrected,
        "left": peer.captureAppSessionState().tempo() - bpm,
    }


def meet():
    """The tempo of a peer that was there first, and of one that comes later."""
    tempi = []
    for peer in (new_peer(), None):
        with live("--replay", write_nobody(), "--link"):
            time.sleep(1)
            peer = peer or new_peer()
            time.sleep(1.5)
            tempi.append(peer.captureAppSessionState().tempo())
        peer.enabled = False
    return tempi


def fight():
    """The tempo that a peer sets while dancebeat is muted, a little later."""
    peer = new_peer()
    with live("--replay", write_nobody(), "--link") as show:
        show.act("bpm", 140)
        until(lambda: set_tempo(peer, 90) or any("another peer" in line for line in show.errors))
        show.act("mute")
        show.says("Link's own clock runs on")
        for _ in range(2):
            set_tempo(peer, 90)
            time.sleep(1)
        return peer.captureAppSessionState().tempo()


def lead():
    """For each of four count-ins, how many beats Link's bar and Live's are from that of OSC."""
    peer, ableton, rows, playing = new_peer(), AbletonOsc(11000, 11001), [], [False]
    peer.startStopSyncEnabled = True
    seen, _ = led_moves([(0, 112), (12, 112)], "bounce")
    keypoints = np.array([each.keypoints for each in seen[:-1] + seen[-1:] * 30] * 4)
    np.savez("take.npz", times=np.arange(len(keypoints)) / 30, keypoints=keypoints)
    with live("--replay", "take.npz", "--lead", "--latency", 100, "--link", "--ableton", "transport") as show:
        while show.process.poll() is None:
            ableton.read()
            state = peer.captureAppSessionState()
            playing.append(state.isPlaying())
            if len(bars := show.osc.values("/dancebeat/bar")) > len(rows):
                ours = bars[-1][0] - 1 + (time.perf_counter() - show.osc.times()[-1]) * state.tempo() / 60
                theirs = state.beatAtTime(peer.clock().micros(), 4), ableton.position
                rows.append([len(ableton.started_at), *(abs(wrap(at - ours, 4)) for at in theirs)])
            time.sleep(0.005)
    apart = [np.median([row[1:] for row in rows if row[0] == start], axis=0) for start in range(1, 5)]
    starts = {
        "link starts": int((np.diff(np.int8(playing)) > 0).sum()),
        "ableton starts": len(ableton.started_at),
    }
    return starts | dict(zip(("link", "ableton"), np.transpose(apart).tolist()))


print(json.dumps(globals()[sys.argv[1]]()))
