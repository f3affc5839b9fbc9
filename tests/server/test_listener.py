import socket
from contextlib import closing
from types import SimpleNamespace

import pytest
import trio

from arbiter.config.tables.daemon import Daemon
from arbiter.server import listener
from arbiter.server.http.replies import Streamed


@pytest.mark.parametrize("shutting_down", [False, True])
async def test_a_client_that_does_not_read_is_dropped(monkeypatch, shutting_down):
    monkeypatch.setattr(listener, "SEND_S", 1000 if shutting_down else 0.1)
    logged, began, ended = [], trio.Event(), trio.Event()

    async def flood(write):
        began.set()
        try:
            while True:
                await write(bytes(2**24))
        finally:
            ended.set()

    with closing(await listener.SharedPort.open(Daemon(port=0))) as port:
        async with await trio.open_tcp_stream("127.0.0.1", int(port.origin.rpartition(":")[2])) as client:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(port.serve, Streamed(flood, "text/plain"), lambda *entry: logged.append(entry))
                await client.send_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
                await began.wait()
                await (trio.sleep(0.1) if shutting_down else ended.wait())
                nursery.cancel_scope.cancel()
            assert (ended.is_set(), port.connections, logged) == (True, set(), [])


@pytest.mark.parametrize(("name", "number"), [("TCP_KEEPIDLE", 4), ("TCP_KEEPALIVE", 16)], ids=["Linux", "macOS"])
def test_keep_alive_sets_the_idle_time_under_each_systems_name(monkeypatch, name, number):
    for each in ("TCP_KEEPIDLE", "TCP_KEEPALIVE"):
        monkeypatch.delattr(socket, each, raising=False)
    monkeypatch.setattr(socket, name, number, raising=False)
    options = []
    listener._keep_alive(SimpleNamespace(setsockopt=lambda *option: options.append(option)))
    assert {(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1), (socket.IPPROTO_TCP, number, 15)} <= set(options)
