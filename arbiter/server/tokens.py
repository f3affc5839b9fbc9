"""Tokens, and who holds them.

A browser cannot send a header with a download or an `EventSource`, so a token can be exchanged for a ticket. A
ticket goes in the URL, where it may be logged, so it can only read and soon expires.
"""

import hashlib
import hmac
import secrets
from typing import Literal

import trio
from msgspec import Struct

from arbiter.server.errors import ErrorCode, Rejected

TokenRole = Literal["spectator", "submitter", "admin"]
TOKEN_ROLES: tuple[TokenRole, ...] = ("spectator", "submitter", "admin")  # Each may do all that those before it may.
TICKET_S = 60

_MOST_TICKETS = 10_000


class Caller(Struct, frozen=True):
    role: TokenRole | Literal["seat"]
    match: int = 0  # Only a seat has a match and a player.
    player: str = ""


def new_token() -> str:
    return secrets.token_hex(16)  # Hex never starts with a dash, which a command line would take for a flag.


class TokenRegistry:
    """Looks tokens up by a keyed hash, so the time that a look-up takes tells nothing about any token."""

    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)
        self._callers: dict[bytes, Caller] = {}
        self._tickets: dict[bytes, tuple[Caller, float]] = {}

    def add(self, token: str, caller: Caller) -> None:
        self._callers[self._digest(token)] = caller

    def holder_of(self, token: str) -> Caller | None:
        return self._callers.get(self._digest(token))

    def issue_ticket(self, caller: Caller) -> str:
        now = trio.current_time()
        while self._tickets and self._tickets[oldest := next(iter(self._tickets))][1] < now:
            del self._tickets[oldest]
        if len(self._tickets) >= _MOST_TICKETS:
            raise Rejected(ErrorCode.TOO_MANY, f"over {_MOST_TICKETS} tickets were asked for within {TICKET_S} s")
        ticket, reader = new_token(), caller if caller.role == "seat" else Caller("spectator")
        self._tickets[self._digest(ticket)] = reader, now + TICKET_S
        return ticket

    def holder_of_ticket(self, ticket: str) -> Caller | None:
        caller, expires = self._tickets.get(self._digest(ticket), (None, 0.0))
        return caller if trio.current_time() <= expires else None

    def _digest(self, token: str) -> bytes:
        return hmac.digest(self._key, token.encode("utf-8", "replace"), hashlib.sha256)
