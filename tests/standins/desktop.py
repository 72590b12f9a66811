"""A Linux desktop's screen saver, on a D-Bus of its own."""

import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from jeepney import HeaderFields, MessageType, message_bus, new_method_return
from jeepney.io.blocking import open_dbus_connection

CONFIG = """<busconfig><listen>unix:dir=.</listen><policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


class Desktop:
    def __init__(self):
        Path("bus.conf").write_text(CONFIG)
        command = ["dbus-daemon", "--config-file=bus.conf", "--print-address"]
        self.bus = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address, self.calls = self.bus.stdout.readline().strip(), []
        self.connection = open_dbus_connection(self.address)
        self.connection.send_and_get_reply(message_bus.RequestName("org.freedesktop.ScreenSaver"))
        threading.Thread(target=self._answer, daemon=True).start()

    def _answer(self):
        with suppress(OSError), self.connection:
            while call := self.connection.receive():
                if call.header.message_type == MessageType.method_call:
                    self.calls.append(name := call.header.fields[HeaderFields.member])
                    cookie = ("u", (1,)) if name == "Inhibit" else ()
                    self.connection.send(new_method_return(call, *cookie))

    def close(self):
        self.bus.kill()
        self.bus.wait()
        self.bus.stdout.close()
