"""Who is asking, and what that role may do."""

import hashlib
import hmac
import secrets
from typing import Literal

import trio
from msgspec import Struct
from starlette.requests import Request

from arbiter.server.http.replies import Rejected

TokenRole = Literal["spectator", "submitter", "admin"]
TOKEN_ROLES: tuple[TokenRole, ...] = ("spectator", "submitter", "admin")
TICKET_S = 60
NO_TOKEN = "send a valid token, as `Authorization: Bearer TOKEN`"

_MOST_TICKETS = 10_000


class Caller(Struct, frozen=True):
    role: TokenRole | Literal["seat"]
    match: int = 0  # A seat's.
    player: str = ""


def new_token() -> str:
    return secrets.token_hex(16)  # Never with a leading dash, which a command line would take for a flag.


class TokenRegistry:
    """Looks tokens up by a keyed hash, so the time that it takes tells nothing of any token."""

    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)
        self._callers: dict[bytes, Caller] = {}
        self._tickets: dict[bytes, tuple[Caller, float]] = {}

    def admit(self, token: str, caller: Caller) -> None:
        self._callers[self._digest(token)] = caller

    def holder_of(self, token: str) -> Caller | None:
        return self._callers.get(self._digest(token))

    def issue_ticket(self, caller: Caller) -> str:
        now = trio.current_time()
        while self._tickets and self._tickets[oldest := next(iter(self._tickets))][1] < now:
            del self._tickets[oldest]
        if len(self._tickets) >= _MOST_TICKETS:
            raise Rejected(429, f"over {_MOST_TICKETS} tickets were asked for within {TICKET_S} s")
        ticket, reader = new_token(), caller if caller.role == "seat" else Caller("spectator")
        self._tickets[self._digest(ticket)] = reader, now + TICKET_S
        return ticket

    def holder_of_ticket(self, ticket: str) -> Caller | None:
        caller, expires = self._tickets.get(self._digest(ticket), (None, 0.0))
        return caller if trio.current_time() <= expires else None

    def _digest(self, token: str) -> bytes:
        return hmac.digest(self._key, token.encode("utf-8", "replace"), hashlib.sha256)


def caller_of(request: Request) -> Caller:
    caller: Caller | None = request.scope["caller"]
    if caller is None:
        raise Rejected(401, NO_TOKEN)
    return caller


def require(request: Request, least: TokenRole) -> Caller:
    caller = caller_of(request)
    if caller.role == "seat" or TOKEN_ROLES.index(caller.role) < TOKEN_ROLES.index(least):
        raise Rejected(403, f"this needs the role {least}, and the token has the role {caller.role}")
    return caller
