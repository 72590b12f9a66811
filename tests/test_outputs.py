import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import mido
import numpy as np
import pytest

from dancebeat import DancebeatError, Timeline
from dancebeat.outputs.output import LostLockPolicy
from dancebeat.outputs.profile import load_profile
from rig import OscListener, collect, live, needs, until, write_keypoints, write_nobody
from stage import free_port
from standins.ableton import AbletonOsc

STANDINS = Path(__file__).parent / "standins"
IMPORTS = {"PYTHONPATH": os.pathsep.join(map(str, (STANDINS.parent, STANDINS.parents[1] / "tools")))}


def test_each_profile_speaks_its_receivers_language():
    Path("mine.toml").write_text(
        '[[message]]\non = "beat"\naddress = "/cue/{bar}"\nargs = [true, {value = "bpm", divide = 200}]\n'
    )
    with ExitStack() as stack:
        names = ["qlcplus", "resolume", "madmapper", "grandma3", "eos", "mine.toml"]
        got = {name: stack.enter_context(OscListener()) for name in names}
        with live(
            "--replay", write_nobody(), *(f"--osc={name}@{got[name].address}" for name in names)
        ) as show:
            show.act("bpm", 128)
            show.more_beats(10)
            resyncs = len(got["madmapper"].values("/master/Global_BPM/Resync"))
            show.act("one")
            until(lambda: len(got["madmapper"].values("/master/Global_BPM/Resync")) == resyncs + 1)
            show.more_beats(5)
    assert resyncs == 1
    presses = got["qlcplus"].values("/dancebeat/beat")
    assert presses == [[1.0], [0.0]] * max(len(presses) // 2, 5)
    assert got["resolume"].values("/composition/tempocontroller/tempo") == [[pytest.approx(108 / 480)]]
    assert got["resolume"].values("/composition/tempocontroller/resync") == [[1], [0]] * 2
    assert got["madmapper"].values("/master/Global_BPM/BPM") == [[128.0]]
    assert got["grandma3"].values("/cmd") == [["Master 3.1 At BPM 128.0"]]
    assert got["eos"].values("/eos/user/0/newcmd/Effect/1/BPM/0128/#") == [[]]
    assert got["mine.toml"].values("/cue/3")[0] == [1, pytest.approx(0.64)]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ('on = "beet", address = "/a"', "beet"),
        ('on = "beat", adress = "/a"', "address"),
        ('on = "beat", address = "/{bpm.real}"', "may only use"),
    ],
)
def test_a_wrong_profile_names_the_cause(message, cause):
    Path("mine.toml").write_text(f"message = [{{{message}}}]")
    with pytest.raises(DancebeatError, match=cause):
        load_profile("mine.toml")


def test_delays_bundles_and_lost_lock_policies_are_per_output():
    settings = ["delay=-150", "bundle=100", "lost=keep", "lost=90"]
    with ExitStack() as stack:
        early, bundled, keeping, fallback = got = [stack.enter_context(OscListener()) for _ in settings]
        with live(
            "--replay", write_nobody(), *(f"--osc={g.address},{s}" for g, s in zip(got, settings))
        ) as show:
            show.act("bpm", 120)
            show.more_beats(6)
            show.act("reset")
            until(lambda: len(keeping.times()) > len(show.osc.times()) + 3)
    lead = [beat - early.times()[early.times() < beat][-1] for beat in show.osc.times()[1:]]
    assert np.median(lead) == pytest.approx(0.15, abs=0.02)
    assert all(datagram.startswith(b"#bundle") for datagram in bundled.datagrams)
    assert [got.values("/dancebeat/beat")[-1][1] for got in (keeping, fallback)] == [120, 90]
    assert (np.diff(np.ravel(keeping.values("/dancebeat/bar"))) % 4 == 1).all()


def test_a_fallback_tempo_rejoins_with_the_bar_count_intact():
    policy = LostLockPolicy(60.0)
    policy.apply(Timeline(0, 0, 120, locked=True), 0)
    policy.apply(Timeline(0, 0, 120), 0)
    assert policy.apply(Timeline(10, 20.2, 120, locked=True), 10).beat == pytest.approx(10.2)


def test_ableton_is_checked_then_gets_a_calm_tempo_and_transport():
    port = free_port(socket.SOCK_DGRAM)
    with live(
        "--replay", write_keypoints("take.npz", 116, seconds=90), "--ableton", f"127.0.0.1:{port},transport"
    ) as show:
        assert "tempo only" in show.says("install AbletonOSC")
        ableton = AbletonOsc(port)
        show.says("connected")
        show.more_beats(24)
        assert ableton.playing
        show.act("mute")
        until(lambda: not ableton.playing)
    ableton.closed.set()
    assert not ableton.errors and not ableton.flashes
    assert 1 <= len(ableton.tempi) <= 8
    assert ableton.tempi[-1] == pytest.approx(116, abs=0.7)


def test_os2l_connects_late_and_reconnects():
    port = free_port()
    with live("--replay", write_nobody(), "--os2l", f"127.0.0.1:{port}") as show:
        show.act("bpm", 180)
        show.says("not connected")
        with socket.create_server(("127.0.0.1", port)) as server:
            server.settimeout(20)
            for _ in range(2):
                with server.accept()[0] as connection:
                    text = b""
                    while text.count(b"}") < 2:
                        text += connection.recv(1)
                first, second = json.loads(b"[" + text.replace(b"}{", b"},{") + b"]")
                assert (first["evt"], first["bpm"], first["change"], second["change"]) == (
                    "beat",
                    180,
                    True,
                    False,
                )
                assert second["pos"] == first["pos"] + 1


def test_midi_clock_and_pedal():
    cable, heard, pedal = (
        socket.socket(type=socket.SOCK_DGRAM),
        [],
        ("127.0.0.1", free_port(socket.SOCK_DGRAM)),
    )
    cable.bind(("127.0.0.1", 0))

    def listen():
        while not heard or heard[-1][1] != "stop":
            heard.append((mido.Message.from_bytes(cable.recv(16)).type, time.perf_counter())[::-1])

    threading.Thread(target=listen, daemon=True).start()
    wiring = {"MIDO_BACKEND": "midi_cable", "PYTHONPATH": str(STANDINS), "MIDI_IN": str(pedal[1])}
    wiring["MIDI_OUT"] = str(cable.getsockname()[1])
    mapping = ["--midi-control", "cable", "--midi-map", "note36=bpm:150", "--midi-map", "cc64=mute"]
    with live("--replay", write_nobody(), "--midi", "cable", *mapping, env=os.environ | wiring) as show:
        cable.sendto(mido.Message("note_on", note=36).bin(), pedal)
        assert show.more_beats(9)[-1]["bpm"] == 150
        for value in (100, 127, 0):  # one press
            cable.sendto(mido.Message("control_change", control=64, value=value).bin(), pedal)
        until(lambda: show.osc.values("/dancebeat/locked")[-1] == [0])
        until(lambda: heard[-1][1] == "stop")
    assert [kind for _, kind in heard] == ["start", *["clock"] * (len(heard) - 2), "stop"]
    quarters = np.array([at for at, _ in heard[1:-1:24]])
    assert np.median(np.diff(quarters)) == pytest.approx(0.4, abs=0.005)
    ones = show.osc.times()[np.ravel(show.osc.values("/dancebeat/bar")) == 1]
    assert np.abs(ones - quarters[0]).min() < 0.05


def among_link_peers(scenario):
    if subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip("Link multicasts, and a private network namespace is not allowed here")
    script = 'ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo && exec "$0" "$1" "$2"'
    command = ["unshare", "-rn", "sh", "-c", script, sys.executable, STANDINS / "link_peer.py", scenario]
    result = subprocess.run(command, capture_output=True, text=True, timeout=180, env=os.environ | IMPORTS)
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout.splitlines()[-1])


@needs("ip")
def test_link_changes_nothing_before_the_first_lock():
    assert among_link_peers("meet") == pytest.approx([77, 77], abs=0.01)


@needs("ip")
def test_link_warns_of_a_rival_and_stops_following_when_muted():
    assert among_link_peers("fight") == pytest.approx(90, abs=0.01)


@needs("ip")
def test_a_link_peer_follows_tempo_phase_and_bar():
    result = among_link_peers("follow")
    for tempo, phase, _ in (result["following"], result["corrected"]):
        assert tempo < 0.1
        assert phase < 0.01
    assert result["corrected"][2] < 0.1
    assert abs(result["left"]) < 0.3


@needs("pd")
def test_the_pd_patch_receives_beats():
    port = free_port(socket.SOCK_DGRAM)
    patch = (Path(__file__).parents[1] / "docs/dancebeat.pd").read_text()
    Path("patch.pd").write_text(patch.replace("9000", str(port)))
    with subprocess.Popen(
        ["pd", "-nogui", "-nosound", "-nomidi", "-nrt", "patch.pd"], stderr=subprocess.PIPE, text=True
    ) as pd:
        printed = collect(pd.stderr)
        try:
            with live("--replay", write_nobody(), "--osc", port) as show:
                show.act("bpm", 150)
                assert until(lambda: [line for line in printed if line.startswith("beat: 3 150 ")])
        finally:
            pd.kill()


def test_mute_stops_outputs_that_would_keep_going():
    with OscListener() as keeping, OscListener() as fallback:
        outputs = ["--osc", f"{keeping.address},lost=keep", "--osc", f"{fallback.address},lost=150"]
        with live("--replay", write_nobody(), *outputs) as show:
            show.act("bpm", 180)
            until(lambda: len(keeping.times()) > 2)
            show.act("mute")
            until(lambda: all(got.values("/dancebeat/locked")[-1] == [0] for got in (keeping, fallback)))
            show.says(f"{keeping.address}: muted")
            counts, ticks = [len(keeping.times()), len(fallback.times())], len(keeping.messages)
            until(lambda: len(keeping.messages) > ticks + 60)
            assert [len(keeping.times()), len(fallback.times())] == counts
            show.act("mute")
            until(lambda: len(keeping.times()) > counts[0] and len(fallback.times()) > counts[1])
