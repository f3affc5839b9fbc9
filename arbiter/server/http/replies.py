"""Reading requests, and the kinds of answer."""

from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

import msgspec
import trio
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

HEARTBEAT_S = 15
HEARTBEAT = b": still here\n\n"

Write = Callable[[bytes], Awaitable[None]]
Shape = TypeVar("Shape")

_CODES = {
    400: "bad-request",
    401: "unauthorized",
    403: "forbidden",
    404: "not-found",
    405: "method-not-allowed",
    408: "timeout",
    409: "conflict",
    413: "too-large",
    429: "too-many",
    503: "unavailable",
}


class Rejected(Exception):
    """A request that changed nothing."""

    def __init__(self, status: int, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.status, self.code = status, code or _CODES.get(status, "error")

    def response(self) -> Response:
        response = as_json({"error": self.code, "message": str(self)}, self.status)
        if self.status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        elif self.status == 429:
            response.headers["Retry-After"] = "1"
        return response


def as_json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


async def body_as(request: Request, shape: type[Shape]) -> Shape:
    """No body is an empty object."""
    try:
        return msgspec.json.decode(await request.body() or b"{}", type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Rejected(400, f"the body is not as expected: {error}") from None


def query_as(request: Request, shape: type[Shape]) -> Shape:
    """An empty parameter counts as absent."""
    try:
        return msgspec.convert({key: text for key, text in request.query_params.items() if text}, shape, strict=False)
    except msgspec.ValidationError as error:
        raise Rejected(400, f"a parameter is wrong: {error}") from None


def event_text(name: str, data: object) -> bytes:
    """A server-sent event, without the blank line that ends it."""
    return b"event: %b\ndata: %b\n" % (name.encode(), msgspec.json.encode(data))


async def until_hung_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


class Streamed(Response):
    """A body that is written piece by piece. The writer is cancelled when the client goes."""

    def __init__(
        self, writer: Callable[[Write], Awaitable[None]], media_type: str, headers: Mapping[str, str] | None = None
    ) -> None:
        self._writer, self.status_code, self.media_type = writer, 200, media_type
        self.init_headers({"X-Accel-Buffering": "no", **(headers or {})})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def write(data: bytes) -> None:
            await send({"type": "http.response.body", "body": data, "more_body": True})
            await trio.lowlevel.checkpoint()

        async def notice_hang_up() -> None:
            await until_hung_up(receive)
            nursery.cancel_scope.cancel()

        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        if scope["method"] != "HEAD":
            async with trio.open_nursery() as nursery:
                nursery.start_soon(notice_hang_up)
                await self._writer(write)
                nursery.cancel_scope.cancel()
        await send({"type": "http.response.body"})
