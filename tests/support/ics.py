"""A daemon with an ICS port, and a client of it."""

import json
import re
import socket

import tomli_w

from arbiter.server.folder import DataFolder
from tests.support.daemon import Daemon

_KEY = b"Timestamp (FICS) v1.0 - programmed by Henrik Gram."


def sealed(text, *, stamp=1234, offset=0):
    """A line as timeseal sends it, without its line break."""
    plain = text + b"\x18%d\x19" % stamp
    plain += b"x" * (12 - len(plain) % 12)
    source = [at + {0: 11, 2: 7, 4: 3, 7: -3, 9: -7, 11: -11}.get(at % 12, 0) for at in range(len(plain))]
    scrambled = [((plain[origin] | 0x80) ^ _KEY[(at + offset) % len(_KEY)]) - 32 for at, origin in enumerate(source)]
    return bytes([*scrambled, 0x80 | offset])


class IcsClient:
    def __init__(self, port, *, timeseal=False, host="127.0.0.1"):
        self.socket = socket.create_connection((host, port), timeout=20)
        self.timeseal, self.stamp, self.unread = timeseal, 0, ""
        if timeseal:
            self.send("TIMESTAMP|someone|somewhere|")

    def login(self, name, password=""):
        self.expect("login: ")
        self.send(name)
        self.expect("password: |Press return")
        self.send(password)
        self.name = self.expect(r"Starting FICS session as ([A-Za-z]+)")[1]
        return self

    def send(self, *lines):
        encoded = (sealed(line.encode(), stamp=self.stamp) if self.timeseal else line.encode() for line in lines)
        self.socket.sendall(b"".join(line + b"\n" for line in encoded))

    def expect(self, pattern):
        """Read up to the end of the first match, and return it."""
        while (found := re.search(pattern, self.unread)) is None:
            try:
                more = self._receive()
            except TimeoutError:
                more = False
            assert more, f"{pattern!r} did not come; there was {self.unread!r}"
        self.unread = self.unread[found.end() :]
        return found

    def ask(self, line, pattern):
        self.send(line)
        return self.expect(pattern)

    def board(self):
        """The next style 12 line, with its fields counted from 1."""
        return self.expect(r"(<12> .*)\n")[1].split()

    def rest(self):
        """All that comes until the server closes the connection."""
        while self._receive():
            pass
        return self.unread

    def close(self):
        self.socket.close()

    def _receive(self):
        try:
            data = self.socket.recv(65536)
        except ConnectionResetError:
            return False
        self.unread += data.decode("ascii").replace("\r", "")
        return bool(data)


class Club(Daemon):
    """A daemon with an ICS port, which takes guests and lists an engine."""

    def __init__(self, folder, **settings):
        config = folder / "daemon.toml"
        tables = {"daemon": {"ics": 0, "guests": True} | settings, "engines": [{"name": "r-2", "builtin": "random"}]}
        config.write_text(tomli_w.dumps(tables), encoding="utf-8")
        self.invitations, self._clients = {}, []
        self.host = settings.get("host", "127.0.0.1")
        super().__init__(folder / "data", config)

    @property
    def ics_port(self):
        return json.loads(DataFolder(self.data).address.read_text(encoding="utf-8"))["ics"]

    def start(self):
        super().start()
        assert self.process.stdout.readline().startswith("Data")
        assert self.process.stdout.readline().startswith("ICS")

    def password(self, name):
        """A name is invited when it is first used."""
        if name not in self.invitations:
            self.invitations[name] = self.post("/api/members", name=name)
        return self.invitations[name]["password"]

    def seat(self, name):
        """A member's game, as the API shows it."""
        return self.get("/api/seat", self.invitations[name]["link"].rpartition("=")[2])

    def connect(self, **options):
        self._clients.append(IcsClient(self.ics_port, host=self.host, **options))
        return self._clients[-1]

    def member(self, name, **options):
        password = self.password(name)
        client = self.connect(**options).login(name, password)
        client.send("iset ms 1", "iset lock 1")
        return client

    def __exit__(self, *details):
        for client in self._clients:
            client.close()
        super().__exit__(*details)
