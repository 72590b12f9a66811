"""What each output sends and when, on simulated time."""

import json
import shutil
import socket
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from dancebeat import Timeline
from dancebeat.outputs import midi, profile
from simulation import Simulation
from standins.ableton import AbletonOsc
from synthetic import free_port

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


def test_midi_starts_on_the_bar_keeps_going_and_stops_for_mute(simulation, monkeypatch):
    heard = []
    port = SimpleNamespace(closed=False, send=lambda message: heard.append((message.type, simulation.now)))
    monkeypatch.setattr(midi, "open_port", lambda *_: port)
    simulation.open("midi", "").play(LOCKED, 2).play(LOST, 4).play(MUTED, 6)
    kinds, times = zip(*heard)
    assert kinds == ("start", *["clock"] * (len(heard) - 2), "stop")
    assert times[1:-1] == pytest.approx(0.25 + np.arange(len(heard) - 2) / 48, abs=0.001)
    assert times[-1] == pytest.approx(4, abs=0.03)
