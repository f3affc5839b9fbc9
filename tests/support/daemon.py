"""A real daemon in a process of its own, and clients of it."""

import json
import signal
import socket
import ssl
import subprocess

import httpx

from arbiter.protocol.seat import Greeting
from tests.support.matches import ARBITER, eventually, lines_of

ENDED = ("finished", "cancelled", "failed")
_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Loading the system's authorities is slow.


class Daemon:
    def __init__(self, data, *arguments, verify=_NO_TLS):
        self.data, self.port, self._arguments, self._verify = data, 0, arguments, verify
        self.log = data.with_suffix(".log")
        self.start()

    def start(self):
        """On the port that it had before."""
        command = [*ARBITER, "serve", *map(str, self._arguments), "--data", str(self.data), "--port", str(self.port)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, encoding="utf-8")
        line = self.process.stdout.readline()
        assert line.startswith("Listening on "), self.log.read_text(encoding="utf-8")
        self.url = line.split()[-1]
        self.port = int(self.url.rpartition(":")[2])
        self.http = httpx.Client(base_url=self.url, timeout=60, verify=self._verify, trust_env=False)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self._reap()

    def kill(self):
        self.process.kill()
        self._reap()

    def _reap(self):
        self.http.close()
        try:
            self.process.communicate(timeout=30)
        finally:
            self.process.kill()
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            assert self.stop() == 0
        assert [line for line in lines_of(self.log) if "Traceback" in line] == []

    def token(self, role):
        return (self.data / f"{role}.token").read_text(encoding="utf-8").strip()

    def bearer(self, who):
        token = self.token(who) if who in ("admin", "submitter", "spectator") else who
        return {"Authorization": f"Bearer {token}"} if token else {}

    def request(self, method, path, who="admin", *, headers=None, **options):
        return self.http.request(method, path, headers=self.bearer(who) | (headers or {}), **options)

    def get(self, path, who="admin", **parameters):
        return _answer(self.request("GET", path, who, params=parameters or None))

    def post(self, path, who="admin", **body):
        return _answer(self.request("POST", path, who, json=body))

    def submit(self, *players, who="admin", **tables):
        """One game by default, in which the first player has White."""
        tables["match"] = {"games": 1, "first_white": "listed", **tables.get("match", {})}
        return self.post("/api/matches", who, config={"players": players, "time": {"control": "600"}, **tables})

    def match(self, match):
        return self.get(f"/api/matches/{match['id']}")

    def until(self, match, condition):
        return eventually(lambda: condition(now := self.match(match)) and now)

    def ended(self, match):
        return self.until(match, lambda now: now["state"] in ENDED)

    def seats(self, match):
        return [Seat(self, link) for link in match["links"]]

    def two_people(self, **tables):
        """A game that has begun: the match, White and Black."""
        match = self.submit({"name": "w", "human": True}, {"name": "b", "human": True}, **tables)
        white, black = self.seats(match)
        white.do("ready")
        black.do("ready")
        white.until(phase="playing")
        return match, white, black

    def stream(self, path, who="admin", headers=None):
        return self.http.stream("GET", path, headers=self.bearer(who) | (headers or {}))

    def dial(self):
        return Line(socket.create_connection(("127.0.0.1", self.port), timeout=60))


class Seat:
    def __init__(self, daemon, link):
        self.daemon, self.token, self.link = daemon, link["token"], link["link"]

    def state(self):
        return self.daemon.get("/api/seat", self.token)

    def until(self, condition=lambda state: True, **wanted):
        return eventually(lambda: wanted.items() <= (state := self.state()).items() and condition(state) and state)

    def do(self, action, **body):
        return self.daemon.post(f"/api/seat/{action}", self.token, **body)

    def move(self, move):
        return self.do("move", move=move)

    def refusal(self, action, **body):
        response = self.daemon.request("POST", f"/api/seat/{action}", self.token, json=body)
        assert response.status_code == 409, response.text
        return response.json()["error"]

    def connect(self, role, protocol):
        line = self.daemon.dial()
        line.send(Greeting(self.token, role, protocol).line())
        assert line.read().startswith("seated ")
        return line


class Line:
    """A raw connection."""

    def __init__(self, connection):
        self.socket, self._file = connection, connection.makefile("rb")

    def send(self, *lines):
        self.socket.sendall("".join(f"{line}\n" for line in lines).encode())

    def read(self):
        """None at the end."""
        try:
            line = self._file.readline()
        except ConnectionResetError:
            return None
        return line.decode().strip() if line else None

    def expect(self, start):
        while (line := self.read()) is not None:
            if line.startswith(start):
                return line
        raise AssertionError(f"the connection ended before {start}")

    def rest(self):
        return list(iter(self.read, None))

    def close(self):
        self._file.close()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


def events(response):
    """Each as its name, its data, and its id if it has one."""
    fields = {}
    for line in response.iter_lines():
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
        elif "event" in fields:
            yield fields["event"], json.loads(fields["data"]), fields.get("id")
            fields = {}


def _answer(response):
    assert response.is_success, response.text
    return response.json()
