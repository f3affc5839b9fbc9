"""Tokens, and who holds them.

A browser cannot send a header with a download or an `EventSource`, so a token can be exchanged for a ticket. A
ticket goes in the URL, where it may be logged, so it can only read and soon expires.
"""

import hashlib
import hmac
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Literal

import trio
from msgspec import Struct

from arbiter.server.errors import ErrorCode, Rejected

TokenRole = Literal["spectator", "submitter", "admin"]
TOKEN_ROLES: tuple[TokenRole, ...] = ("spectator", "submitter", "admin")  # Each may do all that those before it may.
TICKET_S = 60

MOST_TICKETS = 10_000  # Each token may have this many at once.


class Caller(Struct, frozen=True):
    role: TokenRole | Literal["seat", "member"]
    match: int = 0  # Only a seat has a match.
    player: str = ""  # The name of a seat's player, or of a member.


def new_token() -> str:
    return secrets.token_hex(16)  # Hex never starts with a dash, which a command line would take for a flag.


def hashed(secret: str) -> bytes:
    """Give the form in which a member's secret is stored."""
    return hashlib.sha256(secret.encode("utf-8", "replace")).digest()


class TokenRegistry:
    """Looks tokens up by a keyed hash, so the time that a look-up takes tells nothing about any token."""

    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)
        self._callers: dict[bytes, Caller] = {}
        self._tickets: dict[bytes, tuple[Caller, float]] = {}  # Who asked for each, and when it expires.
        self._ticket_counts: Counter[Caller] = Counter()
        self.load_missing: Callable[[str], Awaitable[None]] | None = None  # It adds a token that is only on disk.

    def add(self, token: str, caller: Caller) -> None:
        self._callers[self._digest(token)] = caller

    def add_hashed(self, token_hash: bytes, caller: Caller) -> None:
        self._callers[self._keyed(token_hash)] = caller

    def remove(self, token_hash: bytes) -> None:
        """Make a token void, and the tickets that were given for it."""
        caller = self._callers.pop(self._keyed(token_hash))
        if self._ticket_counts.pop(caller, 0):
            self._tickets = {key: ticket for key, ticket in self._tickets.items() if ticket[0] != caller}

    def holder_of(self, token: str) -> Caller | None:
        return self._callers.get(self._digest(token))

    async def find(self, token: str) -> Caller | None:
        """Give a token's holder, also if that is a seat of an ended match which is not loaded."""
        if self.holder_of(token) is None and self.load_missing is not None:
            await self.load_missing(token)
        return self.holder_of(token)

    def unload(self, token: str) -> None:
        """Let go of a token that `load_missing` can add again."""
        caller = self._callers.pop(self._digest(token))
        if not self._ticket_counts[caller]:
            del self._ticket_counts[caller]

    def issue_ticket(self, caller: Caller) -> str:
        now = trio.current_time()
        while self._tickets and self._tickets[oldest := next(iter(self._tickets))][1] < now:
            self._ticket_counts[self._tickets.pop(oldest)[0]] -= 1
        if self._ticket_counts[caller] >= MOST_TICKETS:
            raise Rejected(ErrorCode.TOO_MANY, f"over {MOST_TICKETS} tickets were asked for within {TICKET_S} s")
        ticket = new_token()
        self._tickets[self._digest(ticket)] = caller, now + TICKET_S
        self._ticket_counts[caller] += 1
        return ticket

    def holder_of_ticket(self, ticket: str) -> Caller | None:
        caller, expires = self._tickets.get(self._digest(ticket), (None, 0.0))
        if caller is None or trio.current_time() > expires:
            return None
        return Caller("spectator") if caller.role in TOKEN_ROLES else caller

    def _digest(self, token: str) -> bytes:
        return self._keyed(hashed(token))

    def _keyed(self, token_hash: bytes) -> bytes:
        return hmac.digest(self._key, token_hash, hashlib.sha256)
