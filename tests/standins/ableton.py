"""A stand-in for AbletonOSC, which rejects what it does not know."""

import socket
from contextlib import suppress

from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

SIGNATURES = {
    "/live/test": [],
    "/live/application/get/version": [],
    "/live/song/set/tempo": [float],
    "/live/song/start_playing": [],
    "/live/song/stop_playing": [],
}


class AbletonOsc:
    def __init__(self, port, reply_port):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", port))
        self.socket.setblocking(False)
        self.reply_port = reply_port
        self.tempi, self.errors, self.playing, self.flashes = [], [], False, 0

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
        elif message.params:
            self.tempi.append(message.params[0])
        else:
            self.playing = "start" in message.address
