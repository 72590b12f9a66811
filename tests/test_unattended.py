"""A show goes on while nobody looks after its computer."""

import os
import subprocess
from contextlib import closing

import pytest

from harness import BIN, linux_only, live, needs, until, write_nobody


@linux_only
@needs("dbus-daemon")
@pytest.mark.parametrize("desktop_ends_first", [False, True])
def test_the_computer_is_kept_awake_for_the_show(monkeypatch, desktop_ends_first):
    with closing(pytest.importorskip("standins.desktop").Desktop()) as desktop:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", desktop.address)
        with live("--replay", write_nobody()) as show:
            assert desktop.calls == ["Inhibit"]
            if desktop_ends_first:
                desktop.close()
        assert ("UnInhibit" in desktop.calls) != desktop_ends_first
        assert "awake" not in "".join(show.errors)


@linux_only
def test_a_computer_that_cannot_be_kept_awake_is_told_of():
    with live("--replay", write_nobody()) as show:
        assert "sleep" in show.says("awake")


def test_a_paused_terminal_does_not_stop_the_show(listener, camera):
    """As Ctrl-S pauses it, or a click in a Windows console."""
    termios, (ours, theirs) = pytest.importorskip("termios"), os.openpty()
    command = [BIN / "dancebeat-live", "--camera", camera.url, "--osc", listener.address]
    show = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs)
    try:
        until(lambda: listener.values("/dancebeat/beat"))
        until(lambda: listener.values("/dancebeat/locked")[-1:] == [[1]])  # a first beat can come before this
        termios.tcflow(theirs, termios.TCOOFF)
        for state, locked in (("unplugged", [0]), ("on", [1])):
            camera.state = state
            until(lambda locked=locked: listener.values("/dancebeat/locked")[-1] == locked)
        termios.tcflow(theirs, termios.TCOON)
        screen = bytearray()
        until(lambda: screen.extend(os.read(ours, 4096)) or b"camera is back" in screen)
        assert b"camera stopped" in screen
    finally:
        show.kill()
        show.wait()
