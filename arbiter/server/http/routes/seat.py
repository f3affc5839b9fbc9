"""The routes of a seat. They only translate between HTTP and the seat service."""

from typing import Annotated

import trio
from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events.sse import HEARTBEAT, Write, event_text
from arbiter.server.http.idempotency import IdempotentRequests
from arbiter.server.http.replies import Streamed, as_json, unless_hung_up
from arbiter.server.http.requests import body_as, caller_of, query_as
from arbiter.server.seats.actions import ACTION_NAMES, named_action
from arbiter.server.seats.seat import Seat
from arbiter.server.seats.service import SeatService

_POLL_S = 25
_EVENT_GAP_S = 0.02  # Changes that come closer together than this are sent as one event.


class _ActionBody(Struct, forbid_unknown_fields=True):
    move: Annotated[str, Meta(max_length=100)] | None = None
    ply: int | None = None
    game: Annotated[str, Meta(max_length=100)] | None = None


class _PollQuery(Struct):
    after: int | None = None


def routes(seats: SeatService) -> list[Route]:
    actions = IdempotentRequests[None]()

    async def seat_of(request: Request) -> Seat:
        seat = await seats.seat_of(caller_of(request))
        seat.heard_from()
        return seat

    async def view(request: Request) -> Response:
        after, seat = query_as(request, _PollQuery).after, await seat_of(request)
        if after is not None and not await unless_hung_up(request.receive, lambda: seat.changes.after(after, _POLL_S)):
            with seat.following():  # A client that hangs up on a long poll has left, just as one that ends a stream.
                pass
        return as_json(seat.view())

    async def events(request: Request) -> Response:
        seat = await seat_of(request)

        async def send_views(write: Write) -> None:
            with seat.following():
                while True:
                    view = seat.view()
                    await write(event_text("seat", view) + b"\n")
                    await trio.sleep(_EVENT_GAP_S)
                    while not await seat.changes.after(view.version, view.heartbeat_s):
                        await write(HEARTBEAT)

        return Streamed(send_views, "text/event-stream")

    async def act(request: Request) -> Response:
        seat, name = await seat_of(request), request.path_params["action"]
        if name not in ACTION_NAMES:
            raise Rejected(ErrorCode.NOT_FOUND, f"there is no such action; there are: {', '.join(ACTION_NAMES)}")
        body = await body_as(request, _ActionBody)
        action = named_action(name, body.move)

        async def apply() -> None:
            seat.check_allowed(action)
            if name == "move" and body.move is None:
                raise Rejected(ErrorCode.BAD_REQUEST, 'name the move, as {"move": "e4"}')
            await seat.act(action, body.ply, body.game)

        await actions.once(request, apply)
        return as_json(seat.view())

    return [
        Route("/api/seat", view),
        Route("/api/seat/events", events),
        Route("/api/seat/{action}", act, methods=["POST"]),
    ]
