"""Sends a batch's moves to the coordinator, several at a time, since a message for each would crowd the scheduler."""

import threading
from collections.abc import Callable

import msgspec

from arbiter.play.events import MovePlayed

_GATHER_S = 0.25


class MoveRelay:
    """No move is left out, because a game's PGN cannot be written with a gap."""

    def __init__(self, send: Callable[[bytes], None]) -> None:
        self._send, self._lock = send, threading.Lock()
        self._waiting: list[MovePlayed] = []

    def add(self, move: MovePlayed) -> None:
        with self._lock:
            self._waiting.append(move)
            if len(self._waiting) == 1:
                timer = threading.Timer(_GATHER_S, self._flush)
                timer.daemon = True
                timer.start()

    def _flush(self) -> None:
        with self._lock:
            moves, self._waiting = self._waiting, []
        self._send(msgspec.msgpack.encode(moves))
