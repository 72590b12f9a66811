"""A stand-in for AbletonOSC, which rejects what it does not know."""

import socket
import time
from contextlib import suppress

from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

SIGNATURES = {
    "/live/test": [],
    "/live/application/get/version": [],
    "/live/song/set/tempo": [float],
    "/live/song/start_playing": [],
    "/live/song/continue_playing": [],
    "/live/song/stop_playing": [],
}


class AbletonOsc:
    def __init__(self, port, reply_port, clock=time.perf_counter):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", port))
        self.socket.setblocking(False)
        self.reply_port = reply_port
        self.tempi, self.errors, self.playing, self.flashes = [], [], False, 0
        self.clock, self.since, self.beats, self.bpm = clock, 0, 0, 77
        self.started_at = []  # the tempo at each start

    @property
    def position(self):
        """In beats from the start of the song."""
        return self.beats + self.playing * (self.clock() - self.since) * self.bpm / 60

    def read(self):
        with suppress(BlockingIOError):
            while True:
                self.handle(*self.socket.recvfrom(4096))

    def handle(self, datagram, sender):
        message = OscMessage(datagram)
        if SIGNATURES.get(message.address) != [type(value) for value in message.params]:
            self.errors.append(message.address)
            self.socket.sendto(
                build_msg("/live/error", ["Unknown OSC address"]).dgram, (sender[0], self.reply_port)
            )
        elif message.address == "/live/test":
            self.socket.sendto(build_msg("/live/test", ["ok"]).dgram, (sender[0], self.reply_port))
            self.flashes += 1  # a message in Live's status bar
        elif message.address == "/live/application/get/version":
            self.socket.sendto(build_msg(message.address, [12, 1]).dgram, (sender[0], self.reply_port))
        else:
            self.beats, self.since = self.position * ("start" not in message.address), self.clock()
            self.tempi += message.params
            self.bpm = self.tempi[-1] if message.params else self.bpm
            self.playing = self.playing if message.params else "stop" not in message.address
            self.started_at += [self.bpm] * ("start" in message.address)
