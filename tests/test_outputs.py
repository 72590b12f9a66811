import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import mido
import pytest

from dancebeat import DancebeatError, Timeline
from dancebeat.outputs.output import LostLockPolicy
from dancebeat.outputs.profile import load_profile
from harness import OscListener, collect, live, needs, until, write_nobody
from synthetic import free_port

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
            until(lambda: len(got["resolume"].messages) > 2 and got["mine.toml"].values("/cue/3"))
    presses = got["qlcplus"].values("/dancebeat/beat")
    assert presses == [[1.0], [0.0]] * max(len(presses) // 2, 1)
    assert got["resolume"].values("/composition/tempocontroller/tempo")[0] == [pytest.approx(108 / 480)]
    assert got["resolume"].values("/composition/tempocontroller/resync") == [[1], [0]]
    assert got["madmapper"].values("/master/Global_BPM/BPM")[0] == [128.0]
    assert got["grandma3"].values("/cmd")[0] == ["Master 3.1 At BPM 128.0"]
    assert got["eos"].values("/eos/user/0/newcmd/Effect/1/BPM/0128/#")[0] == []
    assert got["mine.toml"].values("/cue/3")[0] == [1, pytest.approx(0.64)]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ('on = "beat", address = "/a", args = [{value = "x", power = 99}]', "power"),
        ('on = "beet", address = "/a"', "beet"),
        ('on = "beat", adress = "/a"', "address"),
        ('on = "beat", address = "/{bpm.real}"', "may only use"),
    ],
)
def test_a_wrong_profile_names_the_cause(message, cause):
    Path("mine.toml").write_text(f"message = [{{{message}}}]")
    with pytest.raises(DancebeatError, match=cause):
        load_profile("mine.toml")


def test_a_fallback_tempo_rejoins_with_the_bar_count_intact():
    policy = LostLockPolicy(60.0)
    policy.apply(Timeline(0, 0, 120, locked=True), 0)
    policy.apply(Timeline(0, 0, 120), 0)
    assert policy.apply(Timeline(10, 20.2, 120, locked=True), 10).beat == pytest.approx(10.2)


def test_each_option_reaches_its_output_and_so_does_mute():
    with OscListener() as keeping, socket.create_server(("127.0.0.1", 0)) as lights:
        outputs = ["--osc", f"{keeping.address},lost=keep", "--os2l", lights.getsockname()[1]]
        with live("--replay", write_nobody(), *outputs) as show, lights.accept()[0] as connection:
            show.act("bpm", 180)
            assert b'"bpm": 180' in connection.recv(4096)
            show.act("reset")
            until(lambda: len(keeping.times()) > len(show.osc.times()) + 2)
            show.act("mute")
            show.says(f"{keeping.address}: muted")
            until(lambda: keeping.values("/dancebeat/locked")[-1] == [0])


def test_midi_clock_and_pedal():
    cable, heard, pedal = (
        socket.socket(type=socket.SOCK_DGRAM),
        [],
        ("127.0.0.1", free_port(socket.SOCK_DGRAM)),
    )
    cable.bind(("127.0.0.1", 0))

    def listen():
        while "stop" not in heard:
            heard.append(mido.Message.from_bytes(cable.recv(16)).type)

    threading.Thread(target=listen, daemon=True).start()
    wiring = {"MIDO_BACKEND": "midi_cable", "PYTHONPATH": str(STANDINS), "MIDI_IN": str(pedal[1])}
    wiring["MIDI_OUT"] = str(cable.getsockname()[1])
    mapping = ["--midi-control", "cable", "--midi-map", "note36=bpm:150", "--midi-map", "cc64=mute"]
    with live("--replay", write_nobody(), "--midi", "cable", *mapping, env=os.environ | wiring) as show:
        cable.sendto(mido.Message("note_on", note=36).bin(), pedal)
        assert show.more_beats(2)[-1]["bpm"] == 150
        until(lambda: "start" in heard[:-24])
        for value in (100, 127, 0):  # one press
            cable.sendto(mido.Message("control_change", control=64, value=value).bin(), pedal)
        until(lambda: show.osc.values("/dancebeat/locked")[-1] == [0])
        until(lambda: heard[-1] == "stop")
    assert heard[0] == "clock" and [kind for kind in heard if kind != "clock"] == ["start", "stop"]


def test_a_pedal_works_again_after_its_cable_was_pulled():
    pedal = "127.0.0.1", free_port(socket.SOCK_DGRAM)
    wiring = {"MIDO_BACKEND": "midi_cable", "PYTHONPATH": str(STANDINS), "MIDI_IN": str(pedal[1])}
    mapping = ["--midi-control", "cable", "--midi-map", "note36=bpm:150"]
    with live("--replay", write_nobody(), *mapping, env=os.environ | wiring) as show:
        Path("unplugged").touch()
        show.says("is unplugged")
        Path("unplugged").unlink()
        show.says("is back")
        with socket.socket(type=socket.SOCK_DGRAM) as cable:
            cable.sendto(mido.Message("note_on", note=36).bin(), pedal)
        assert show.reaches(150)


def among_link_peers(scenario):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rn", "true"]).returncode:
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


@needs("ip")
def test_a_link_peer_and_ableton_see_the_bar_of_osc_through_three_stops_and_starts():
    result = among_link_peers("lead")
    assert result["link starts"] == result["ableton starts"] == 4
    assert max(result["link"]) < 0.25 and max(result["ableton"]) < 0.5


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
