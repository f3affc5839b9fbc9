"""Lets a client repeat a request whose answer it never got, without the request taking effect twice.

The client gives every copy the same `Idempotency-Key` header. The first copy to arrive does the work. The others wait
for it, and get its result or its refusal. Keys are kept in memory, so a restart forgets them.
"""

from collections.abc import Awaitable, Callable
from copy import copy
from typing import Generic, TypeVar

import trio
from starlette.requests import Request

from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.http.requests import caller_of
from arbiter.server.tokens import Caller

_MOST_KEYS = 10_000
_LONGEST_KEY = 100

Result = TypeVar("Result")


class _FirstCopy(Generic[Result]):
    result: Result

    def __init__(self) -> None:
        self.ended = trio.Event()
        self.refusal: Rejected | None = Rejected(ErrorCode.UNAVAILABLE, "the request failed")  # If the work crashes.


class IdempotentRequests(Generic[Result]):
    def __init__(self) -> None:
        self._first: dict[tuple[Caller, str, str], _FirstCopy[Result]] = {}

    async def once(self, request: Request, work: Callable[[], Awaitable[Result]]) -> Result:
        """Do a request's work, unless a copy of it has come before. The result is kept, so it should be small."""
        if (text := request.headers.get("idempotency-key")) is None:
            return await work()
        if len(text) > _LONGEST_KEY:
            raise Rejected(ErrorCode.BAD_REQUEST, f"an Idempotency-Key has at most {_LONGEST_KEY} characters")
        key = caller_of(request), request.scope["path"][:_LONGEST_KEY], text
        if (first := self._first.get(key)) is None:
            first = self._first[key] = _FirstCopy()
            if len(self._first) > _MOST_KEYS:
                del self._first[next(iter(self._first))]
            try:
                first.result, first.refusal = await work(), None
            except Rejected as refusal:
                first.refusal = copy(refusal)  # A copy holds on to no stack frames.
            finally:
                first.ended.set()
        await first.ended.wait()
        if first.refusal is not None:
            raise copy(first.refusal)
        return first.result
