"""A stand-in for AbletonOSC: it reads its socket every 100 ms, and rejects what it does not know."""

import socket
import threading

from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

SIGNATURES = {
    "/live/test": [],
    "/live/application/get/version": [],
    "/live/song/set/tempo": [float],
    "/live/song/start_playing": [],
    "/live/song/stop_playing": [],
}


class AbletonOsc(threading.Thread):
    def __init__(self, port):
        super().__init__(daemon=True)
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", port))
        self.socket.setblocking(False)
        self.tempi, self.errors, self.playing, self.flashes = [], [], False, 0
        self.closed = threading.Event()
        self.start()

    def run(self):
        while not self.closed.wait(0.1):
            try:
                while True:
                    self.handle(*self.socket.recvfrom(4096))
            except BlockingIOError:
                continue
        self.socket.close()

    def handle(self, datagram, sender):
        message = OscMessage(datagram)
        if SIGNATURES.get(message.address) != [type(value) for value in message.params]:
            self.errors.append(message.address)
            self.socket.sendto(build_msg("/live/error", ["Unknown OSC address"]).dgram, (sender[0], 11001))
        elif message.address == "/live/test":
            self.socket.sendto(build_msg("/live/test", ["ok"]).dgram, (sender[0], 11001))
            self.flashes += 1  # a message in Live's status bar
        elif message.address == "/live/application/get/version":
            self.socket.sendto(build_msg(message.address, [12, 1]).dgram, (sender[0], 11001))
        elif message.params:
            self.tempi.append(message.params[0])
        else:
            self.playing = "start" in message.address
