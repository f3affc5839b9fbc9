"""A worker process behind a Dask worker, so that none of Dask's threads shares an interpreter with a game's clock."""

import itertools
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress

import dask.config
import msgspec

from arbiter.hosts.workers.launch import start_workers
from arbiter.hosts.workers.messages import Answer, Check, Done, Live, Order, Play, WorkerSetup
from arbiter.play.events import Event, Watch

POLL_S = 0.2

_EXIT_S = 1.5
_EXIT_POLL_S = 0.01
_NANNY_HASH_SEED = "6640"


class Abandoned(Exception):
    """Nobody waits for the answer any longer."""


class RefereeDied(Exception):
    pass


class RefereeProcess:
    """Plays one game at a time, for one thread at a time. It ends with its engines once its socket closes."""

    def __init__(self, watch: Watch) -> None:
        (self._process,) = start_workers(1, environment=engine_environment())
        self._socket = self._process.connection
        self._decoder: msgspec.msgpack.Decoder[Answer] = msgspec.msgpack.Decoder(Answer)
        self._buffer = bytearray()
        self._jobs = itertools.count(1)
        self._unsent: list[Order] = [WorkerSetup(1, watch, ())]

    def ask(self, order: Play | Check, on_event: Callable[[Event], None], wanted: Callable[[], bool]) -> Done:
        """Raises Abandoned or RefereeDied; after either, close it."""
        orders, self._unsent = [*self._unsent, msgspec.structs.replace(order, job=next(self._jobs))], []
        try:
            self._socket.settimeout(None)
            for data in map(msgspec.msgpack.encode, orders):
                self._socket.sendall(len(data).to_bytes(4, "big") + data)
            self._socket.settimeout(POLL_S)
            while isinstance(answer := self._receive(wanted), Live):
                on_event(answer.event)
        except OSError:
            raise RefereeDied from None
        return answer

    def hang_up(self) -> None:
        """Any thread may."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.hang_up()
        deadline_s = time.monotonic() + _EXIT_S
        while not self._process.has_exited() and time.monotonic() < deadline_s:
            time.sleep(_EXIT_POLL_S)
        self._process.kill()
        self._socket.close()

    def _receive(self, wanted: Callable[[], bool]) -> Answer:
        while len(self._buffer) < (end := 4 + int.from_bytes(self._buffer[:4], "big")):
            if not wanted():
                raise Abandoned
            with suppress(TimeoutError):
                if not (chunk := self._socket.recv(2**16)):
                    raise RefereeDied
                self._buffer += chunk
        answer = self._decoder.decode(self._buffer[4:end])
        del self._buffer[:end]
        return answer


def engine_environment() -> dict[str, str]:
    """The worker's environment without what Dask put into it, such as OMP_NUM_THREADS=1."""
    added = {"PYTHONHASHSEED": _NANNY_HASH_SEED, **dask.config.get("distributed.nanny.pre-spawn-environ", {})}
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("DASK_") and not (name in added and value == str(added[name]))
    }
