"""The kinds of reply: JSON, an error, and a body that is streamed."""

from collections.abc import Awaitable, Callable, Mapping

import msgspec
import trio
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events.sse import Write

PGN = "application/x-chess-pgn; charset=utf-8"
_STATUS_CODES: dict[str, int] = {
    ErrorCode.BAD_REQUEST: 400,
    ErrorCode.BAD_CONFIG: 400,
    ErrorCode.UNAUTHORIZED: 401,
    ErrorCode.FORBIDDEN: 403,
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.METHOD_NOT_ALLOWED: 405,
    ErrorCode.TIMEOUT: 408,
    ErrorCode.GONE: 410,
    ErrorCode.TOO_LARGE: 413,
    ErrorCode.TOO_MANY: 429,
    ErrorCode.UNAVAILABLE: 503,
}
_ERROR_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


def status_code(rejection: Rejected) -> int:
    """Give the HTTP status. Whatever the state of a match or a game forbids is a conflict."""
    return _STATUS_CODES.get(rejection.code, 409)


def as_json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, _ERROR_HEADERS.get(status), "application/json")


def as_error(rejection: Rejected) -> Response:
    keys = {"keys": rejection.keys} if rejection.keys else {}
    return as_json({"error": rejection.code, "message": str(rejection), **keys}, status_code(rejection))


def pgn_attachment(stem: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{stem}.pgn"'}


async def unless_hung_up(receive: Receive, work: Callable[[], Awaitable[object]]) -> bool:
    """Do the work, but cancel it if the client hangs up. Returns whether it was done."""

    async def cancel_on_hang_up() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(cancel_on_hang_up)
        await work()
        nursery.cancel_scope.cancel()
        return True
    return False


class Streamed(Response):
    """A body that is written piece by piece. The writer is cancelled when the client hangs up."""

    def __init__(
        self, writer: Callable[[Write], Awaitable[None]], media_type: str, headers: Mapping[str, str] | None = None
    ) -> None:
        self._writer, self.status_code, self.media_type = writer, 200, media_type
        self.init_headers({"X-Accel-Buffering": "no", **(headers or {})})  # Or nginx would hold the pieces back.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def write(data: bytes) -> None:
            await send({"type": "http.response.body", "body": data, "more_body": True})
            await trio.lowlevel.checkpoint()

        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        if scope["method"] != "HEAD":
            await unless_hung_up(receive, lambda: self._writer(write))
        await send({"type": "http.response.body"})
