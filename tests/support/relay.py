"""A TCP relay on loopback that stands for a bad network between a client and a server of the tests."""

import re
import socket
import threading
from contextlib import contextmanager, suppress


class Mishap:
    """What happens to the next request that matches. `hit` is set when it has come, `answered` when its answer has."""

    def __init__(self, kind, pattern, part, seconds=None):
        self.kind, self.part, self.seconds = kind, part, seconds
        self.pattern = re.compile(pattern.encode())
        self.hit, self.answered, self._released = threading.Event(), threading.Event(), threading.Event()

    def release(self):
        """End a delay now."""
        self._released.set()

    def wait(self):
        self._released.wait(self.seconds)


class Relay:
    """Passes bytes to a port and back. Use it in a `with` block, and give the client `url` or `link(...)`.

    A pattern is searched in the first line of a plain HTTP request, as "POST /api/seat/move". `part` says whether the
    "request" or its "answer" meets with the mishap. The other methods act on whole connections, and work with TLS too.
    """

    def __init__(self, port, scheme="http"):
        self.target, self.requests = port, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.url = f"{scheme}://127.0.0.1:{self.port}"
        self._lock, self._connections, self._mishaps, self._outage = threading.Lock(), set(), [], None
        threading.Thread(target=self._accept, daemon=True).start()

    def link(self, direct):
        """Turn an address of the server into the same one by way of the relay."""
        return re.sub(r"^\w+://[^/]+", self.url, direct)

    def drop(self, pattern, part="request"):
        """Close the connection. A browser may then repeat the request by itself, if it had used that one before."""
        return self._plan(Mishap("drop", pattern, part))

    def swallow(self, pattern, part="request"):
        """Keep the connection open, and pass nothing more on."""
        return self._plan(Mishap("swallow", pattern, part))

    def delay(self, pattern, seconds=None, part="request"):
        """Hold it for that long, or until it is released. It is delivered even if its sender has given up by then."""
        return self._plan(Mishap("delay", pattern, part, seconds))

    def mend(self, mishaps):
        """End these delays, and call off those that have not happened yet."""
        with self._lock:
            self._mishaps = [each for each in self._mishaps if each not in mishaps]
        for mishap in mishaps:
            mishap.release()

    def cut(self):
        """Close the open connections."""
        for connection in list(self._connections):
            connection.close()

    def silence(self):
        """Let the open connections die unnoticed by either end, as when a phone changes its network. New ones work."""
        for connection in list(self._connections):
            connection.silent = True

    @contextmanager
    def outage(self, *, silent=False):
        """Cut, or silence, both the open connections and those that are made while the block lasts."""
        self._outage = self.silence if silent else self.cut
        self._outage()
        try:
            yield
        finally:
            self._outage = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _close(self._listener)
        self.cut()

    def _plan(self, mishap):
        with self._lock:
            self._mishaps.append(mishap)
        return mishap

    def _mishap_for(self, data):
        if not (line := re.match(rb"[A-Z]+ /\S*(?= HTTP/)", data)):
            return None
        with self._lock:
            self.requests.append(line[0].decode())
            mishap = next((each for each in self._mishaps if each.pattern.search(line[0])), None)
            if mishap:
                self._mishaps.remove(mishap)
                mishap.hit.set()
        return mishap

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, client):
        with client, suppress(OSError), socket.create_connection(("127.0.0.1", self.target)) as server:
            connection = _Connection(client, server, self._mishap_for)
            self._connections.add(connection)
            if outage := self._outage:
                outage()
            connection.run()
            self._connections.discard(connection)


class _Connection:
    def __init__(self, client, server, mishap_for):
        self.silent = False
        self._client, self._server, self._mishap_for = client, server, mishap_for
        self._mishap, self._closed = None, threading.Event()
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def run(self):
        threading.Thread(target=self._pump, args=["answer", self._server, self._client], daemon=True).start()
        threading.Thread(target=self._pump, args=["request", self._client, self._server], daemon=True).start()
        self._closed.wait()

    def close(self):
        _close(self._client)
        _close(self._server)
        self._closed.set()

    def _pump(self, part, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                if self.silent:
                    continue
                if part == "request":
                    mishap = self._mishap_for(data)
                    self._mishap = mishap or self._mishap
                elif mishap := self._mishap:
                    self._mishap = None
                    mishap.answered.set()
                if mishap and mishap.part == part:
                    self._suffer(mishap)
                if not self.silent:
                    sink.sendall(data)
        if part == "request" and (late := self._mishap) and late.kind == "delay":
            late.answered.wait(30)  # The server must not see the client hang up before it has read the late request.
        if not self.silent:
            self.close()

    def _suffer(self, mishap):
        if mishap.kind == "drop":
            self.close()
        elif mishap.kind == "swallow":
            self.silent = True
        else:
            mishap.wait()


def _close(end):
    """A plain `close` would not wake a thread that waits on the socket."""
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
