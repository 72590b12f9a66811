"""Every kind of output. Its entry here gives it an option, a key in show.toml and a place in the clock."""

from typing import NamedTuple


class Kind(NamedTuple):
    implementation: str  # MODULE:CLASS, loaded in the clock process alone
    metavar: str = ""  # with none, it has no option
    help: str = ""
    settings: tuple[str, ...] = ("delay", "lost")
    repeatable: bool = True
    prefix: str = ""  # goes before the target that the user gives


_OSC, _OSC_SETTINGS = "dancebeat.outputs.osc:OscOutput", ("delay", "lost", "bundle", "transport")
_MIDI_SETTINGS = ("delay", "lost", "energy", "x", "y", "accent", "channel")
OUTPUTS = {
    "osc": Kind(_OSC, "[PROFILE@]HOST:PORT", "also takes bundle=MS", _OSC_SETTINGS),
    "os2l": Kind("dancebeat.outputs.os2l:Os2lOutput", "HOST:PORT", "default: 127.0.0.1:9996"),
    "midi": Kind(
        "dancebeat.outputs.midi:MidiOutput",
        "PORT",
        "MIDI clock; default: a virtual port. Also takes energy=CC, x=CC, y=CC, accent=NOTE and channel=N",
        _MIDI_SETTINGS,
    ),
    "ableton": Kind(
        _OSC, "HOST:PORT", "AbletonOSC; `transport` starts and stops Live", _OSC_SETTINGS, False, "ableton@"
    ),
    "link": Kind("dancebeat.outputs.link:LinkOutput", "SETTINGS", "Ableton Link", repeatable=False),
    "lines": Kind("dancebeat.outputs.lines:LineOutput"),
}
OPTIONS = {name: kind for name, kind in OUTPUTS.items() if kind.metavar}
