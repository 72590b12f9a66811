"""What each output sends and when, on simulated time."""

import json
import shutil
import socket
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from dancebeat import Accent, Movement, Options, Timeline
from dancebeat.api import track_events
from dancebeat.core.frames import Observation
from dancebeat.outputs import midi, profile
from simulation import Simulation
from standins.ableton import AbletonOsc
from synthetic import free_port, led_moves

LOCKED = Timeline(0, -0.5, 120, 0.9, locked=True, state="locked")  # beat 0 falls at 0.25 s
LOST, MUTED = replace(LOCKED, locked=False, state="searching"), replace(LOCKED, muted=True)


@pytest.fixture
def simulation(monkeypatch):
    with Simulation(monkeypatch) as simulated:
        yield simulated


@pytest.mark.parametrize(("setting", "late_s"), [("", 0), ("delay=-150", -0.15), ("bundle=100", -0.1)])
def test_beats_leave_on_time(simulation, setting, late_s):
    simulation.open("osc", "{}," + setting).play(LOCKED, 4)
    assert simulation.times() == pytest.approx(0.25 + np.arange(8) / 2 + late_s, abs=0.001)
    assert {datagram.startswith(b"#bundle") for datagram in simulation.datagrams} == {"bundle" in setting}


def test_beats_leave_on_time_where_every_sleep_is_a_quarter_too_long(simulation):
    simulation.oversleep = 0.25
    simulation.open("osc", "{}").play(LOCKED, 4)
    assert simulation.times() == pytest.approx(0.25 + np.arange(8) / 2, abs=0.0002)


def test_an_output_does_no_other_work_just_after_a_beat(simulation, monkeypatch):
    output, updates = simulation.open("osc", "{}").runner.output, []
    monkeypatch.setattr(output, "update", lambda timeline, now: updates.append(now) or timeline)
    beats = simulation.play(LOCKED, 2).times()
    since_beat = np.subtract.outer(updates, beats)
    assert len(beats) == 4 and since_beat[since_beat > 0].min() > 0.001


@pytest.mark.parametrize(("lost", "bpm"), [("stop", None), ("keep", 120), ("90", 90)])
def test_a_lost_lock_follows_the_outputs_policy(simulation, lost, bpm):
    simulation.open("osc", "{},lost=" + lost).play(LOCKED, 2).play(LOST, 8).play(LOCKED, 12)
    meanwhile = simulation.times()[(simulation.times() > 2) & (simulation.times() < 8)]
    if bpm:
        assert np.diff(meanwhile) == pytest.approx(60 / bpm, abs=0.001)
        assert (np.diff(np.ravel(simulation.values("/dancebeat/bar"))) % 4 == 1).all()
    else:
        assert not len(meanwhile)


@pytest.mark.parametrize("lost", ["stop", "keep", "90"])
def test_mute_stops_every_policy(simulation, lost):
    simulation.open("osc", "{},lost=" + lost).play(LOCKED, 2).play(MUTED, 6)
    assert simulation.runner.status.startswith("muted") and simulation.times().max() < 2
    assert simulation.play(LOCKED, 7).times()[-2:] == pytest.approx([6.25, 6.75], abs=0.001)


@pytest.mark.parametrize(("lost", "unsure"), [("stop", "searching"), ("keep", "coasting")])
def test_the_state_agrees_with_the_lock(simulation, lost, unsure):
    simulation.open("osc", "{},lost=" + lost).play(LOCKED, 1).play(LOST, 2)
    simulation.play(replace(LOCKED, state="manual"), 3).play(MUTED, 4)
    assert np.ravel(simulation.values("/dancebeat/state")).tolist() == ["locked", unsure, "manual", "idle"]
    assert (
        np.ravel(simulation.values("/dancebeat/locked")).tolist()
        == [1, 0, 1, 0][: 4 if lost == "stop" else 2]
    )


@pytest.mark.parametrize("name", ["resolume", "madmapper"])
def test_clips_restart_only_on_a_new_start_and_on_one(simulation, name):
    simulation.open("osc", name + "@{}").play(LOCKED, 9).play(LOST, 12).play(LOCKED, 15).play(MUTED, 30)
    moved = replace(LOCKED, downbeat=69)
    simulation.play(LOCKED, 35).play(moved, 42).play(replace(moved, locked=False), 60).play(moved, 70)
    presses = [at for at, to, values in simulation.messages if "resync" in to.lower() and values != [0]]
    assert presses == pytest.approx([0.25, 36.75, 60.75], abs=0.001)


def test_ableton_is_checked_quietly_then_gets_a_calm_tempo_and_transport(simulation, monkeypatch):
    port, reply_port = free_port(socket.SOCK_DGRAM), free_port(socket.SOCK_DGRAM)
    copy = Path(shutil.copy(profile.PROFILES / "ableton.toml", "."))
    copy.write_text(copy.read_text().replace("11001", str(reply_port)))
    monkeypatch.setattr(profile, "PROFILES", Path())
    simulation.open("ableton", f"127.0.0.1:{port},transport").play(LOST, 2)
    assert "install AbletonOSC" in simulation.runner.status and "tempo only" in simulation.runner.status
    ableton = AbletonOsc(port, reply_port)
    for step, wobble in enumerate(np.random.default_rng(0).normal(0, 0.4, 200)):
        simulation.play(replace(LOCKED, bpm=116 + wobble), 2 + step / 10, ableton.read)
    assert simulation.runner.status.startswith("connected") and ableton.playing
    simulation.play(MUTED, 23, ableton.read)
    assert not (ableton.playing or ableton.errors or ableton.flashes)
    assert len(ableton.tempi) <= 8 and ableton.tempi[-1] == pytest.approx(116, abs=0.3)


def test_os2l_connects_late_and_reconnects(simulation):
    port = free_port()
    assert "not connected" in simulation.open("os2l", str(port)).play(LOCKED, 1).runner.status
    with socket.create_server(("127.0.0.1", port)) as server:
        for until in (4, 8):
            simulation.play(LOCKED, until)
            with server.accept()[0] as connection:
                first, second, *_ = json.loads(b"[" + connection.recv(4096).replace(b"}{", b"},{") + b"]")
            assert (first["evt"], first["bpm"], first["change"], second["change"]) == (
                "beat",
                120,
                True,
                False,
            )
            assert second["pos"] == first["pos"] + 1
        simulation.play(MUTED, 12)
        with server.accept()[0] as connection:
            simulation.play(LOCKED, 12.5)
            assert connection.recv(4096).count(b"beat") == 1


@pytest.fixture
def cable(simulation, monkeypatch):
    heard = []
    port = SimpleNamespace(closed=False, send=lambda message: heard.append((message, simulation.now)))
    monkeypatch.setattr(midi, "open_port", lambda *_: port)
    return heard


def test_midi_clock_always_runs_and_mute_only_pauses_the_song(simulation, cable):
    simulation.open("midi", "").play(LOST, 2).play(LOCKED, 4).play(LOST, 5).play(MUTED, 6).play(LOCKED, 9)
    pulses = [at for message, at in cable if message.type == "clock"]
    assert pulses[0] < 0.03 and np.diff(pulses) == pytest.approx(1 / 48, abs=0.001)
    cues = {message.type: at for message, at in cable if message.type != "clock"}
    assert cues == pytest.approx({"start": 2.25, "stop": 5, "continue": 7}, abs=0.03)


def led_show():
    """Count in, hold briefly, go on, freeze; and all of it again."""
    seen, _ = led_moves([(0, 110), (11, 110)])
    keypoints = [each.keypoints for each in seen]
    keypoints = (keypoints[:-45] + keypoints[60:] + keypoints[-1:] * 90) * 2
    events = [Observation(index / 30, each) for index, each in enumerate(keypoints)]
    return track_events(events, Options(lead=True, latency=100), causal=True)


def test_midi_counts_the_bar_of_osc_through_holds_and_freezes(simulation, cable):
    tracked = led_show()
    simulation.open("midi", "").follow(tracked.timelines)
    counted, pulses, playing = [], 0, False
    for message, at in cable:
        if message.type != "clock":
            pulses, playing = pulses * (message.type != "start"), message.type != "stop"
        elif playing:
            counted += [(at, pulses // 24)] * (pulses % 24 == 0)
            pulses += 1
    assert [m.type for m, _ in cable if m.type != "clock"] == ["start", "stop", "continue", "stop"] * 2
    downbeats = [next(t for t in tracked.timelines if t.time > beat.time).downbeat for beat in tracked.beats]
    assert [count for _, count in counted] == [b.number - one for b, one in zip(tracked.beats, downbeats)]
    assert [at for at, _ in counted] == pytest.approx(tracked.times, abs=0.07)


def test_ableton_has_its_tempo_before_it_starts_and_resumes_in_place(simulation):
    tracked, port = led_show(), free_port(socket.SOCK_DGRAM)
    Path("live.toml").write_text((profile.PROFILES / "ableton.toml").read_text().partition("[check]")[0])
    ableton, positions = AbletonOsc(port, 0, lambda: simulation.now), []

    def watch():
        ableton.read()
        positions.append((simulation.now, ableton.position))

    simulation.open("osc", f"live.toml@{port},transport").follow(tracked.timelines, watch)
    assert ableton.started_at == pytest.approx([110, 110], rel=0.02) and not (
        ableton.playing or ableton.errors
    )
    half = len(tracked.beats) // 2
    assert np.interp(tracked.times + 0.05, *zip(*positions)) % half == pytest.approx(
        np.tile(range(half), 2) + 0.1, abs=0.15
    )


def test_a_closed_port_is_reported_and_a_restarted_receiver_is_told_again(simulation):
    port = free_port(socket.SOCK_DGRAM)
    assert simulation.open("osc", str(port)).play(LOCKED, 2).runner.status == "nobody listens on that port"
    simulation.socket.close()
    simulation.socket = socket.socket(type=socket.SOCK_DGRAM)
    simulation.socket.bind(("127.0.0.1", port))
    simulation.socket.setblocking(False)
    assert simulation.play(LOCKED, 7).runner.status == "sending" and len(simulation.times()) == 10
    told = [simulation.values(f"/dancebeat/{name}") for name in ("bpm", "locked", "state")]
    assert told == [[[120]], [[1]], [["locked"]]]


def test_movement_reaches_profiles_and_midi_until_it_is_muted(simulation, cable):
    Path("desk.toml").write_text(
        '[[message]]\non = "movement"\naddress = "/e"\n'
        'args = [{value = "energy", power = 0.5, multiply = 100}]'
    )
    moving = replace(LOST, movement=Movement(0.25, 1.0, 0.5))
    simulation.open("osc", "desk.toml@{}").play(moving, 1).play(replace(moving, muted=True), 2)
    assert simulation.values("/e") in ([[50]] * 30, [[50]] * 31)
    simulation.open("midi", "energy=74,x=10,accent=36,channel=2").play(moving, 3)
    simulation.runner.output.accent(Accent(2.9, 0.5), 3)
    simulation.play(moving, 4)
    sent = sorted(message.bytes() for message, _ in cable if message.type != "clock")
    assert sent == [[0x81, 36, 64], [0x91, 36, 64], [0xB1, 10, 127], [0xB1, 74, 32]]
