"""The two ways to a seat: its routes, and its greeting over TCP."""

from contextlib import nullcontext
from typing import Annotated

import trio
from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arbiter.protocol.seat import MAX_LINE_BYTES, Greeting, Refused, Seated, parse_greeting
from arbiter.rules import actions
from arbiter.rules.actions import Action, Refusal, RefusalReason
from arbiter.server.http.replies import (
    HEARTBEAT,
    HEARTBEAT_S,
    Rejected,
    Streamed,
    Write,
    as_json,
    body_as,
    event_text,
    query_as,
    until_hung_up,
)
from arbiter.server.http.routes.matches import MatchRoutes
from arbiter.server.listener import ClientStream
from arbiter.server.queue.match_queue import MatchQueue
from arbiter.server.seats.seat import PersonSeat, Seat
from arbiter.server.seats.view import seat_view
from arbiter.server.tokens import caller_of

_POLL_S = 25
_START_S = 2  # For a game whose players are both ready, so that the answer shows it begun.
_EVENT_GAP_S = 0.02
_ACTIONS = ("ready", "move", "claim", *actions.PLAIN_ACTIONS)


class _ActionBody(Struct, forbid_unknown_fields=True):
    move: Annotated[str, Meta(max_length=100)] | None = None
    ply: int | None = None


class _Poll(Struct):
    after: int | None = None


class SeatRoutes:
    def __init__(self, daemon: MatchQueue, reading: MatchRoutes) -> None:
        self._daemon, self._reading = daemon, reading

    def routes(self) -> list[Route]:
        return [
            Route("/api/seat", self.state),
            Route("/api/seat/events", self.events),
            Route("/api/seat/{action}", self.act, methods=["POST"]),
        ]

    async def state(self, request: Request) -> Response:
        after, seat = query_as(request, _Poll).after, await self._seat(request)
        if after is not None:
            await _hold(request, seat, after)
        return as_json(seat_view(seat))

    async def events(self, request: Request) -> Response:
        seat = await self._seat(request)

        async def send_states(write: Write) -> None:
            with seat.attended() if isinstance(seat, PersonSeat) else nullcontext():
                while True:
                    state = seat_view(seat)
                    await write(event_text("seat", state) + b"\n")
                    await trio.sleep(_EVENT_GAP_S)
                    while not await seat.changes.after(state.version, HEARTBEAT_S):
                        await write(HEARTBEAT)

        return Streamed(send_states, "text/event-stream")

    async def act(self, request: Request) -> Response:
        seat, name = await self._seat(request), request.path_params["action"]
        if name not in _ACTIONS:
            raise Rejected(404, f"there is no such action; there are: {', '.join(_ACTIONS)}")
        if not isinstance(seat, PersonSeat) and name != "resign":
            raise Rejected(403, "an engine plays over its connection; here it can only resign")
        body = await body_as(request, _ActionBody)
        if seat.status.ended:
            raise Rejected(409, "the match is over", RefusalReason.GAME_OVER)
        if name == "ready" and isinstance(seat, PersonSeat):
            seat.declare_ready()
        await _let_begin(seat)
        if name != "ready":
            await _carry_out(seat, _action(name, body), body.ply)
        return as_json(seat_view(seat))

    async def take_seat(self, connection: ClientStream) -> None:
        found = self._find(await self._greeting(connection))
        if isinstance(found, Refused):
            await connection.send_all(f"{found.line()}\n".encode())
            with trio.move_on_after(0.2):  # To hang up with input unread would cost the client the answer.
                while await connection.receive_some():
                    pass
            return
        seat, greeting = found
        await self._recall_last_game(seat)
        await connection.send_all(f"{Seated(seat.name).line()}\n".encode())
        self._daemon.services.log("info", f"{seat.name} is connected to match {seat.status.id}")
        await seat.occupy(connection, greeting.protocol)

    async def _seat(self, request: Request) -> Seat:
        seat = self._daemon.seat_of(caller_of(request))
        if isinstance(seat, PersonSeat):
            seat.heard_from()
        await self._recall_last_game(seat)
        return seat

    async def _recall_last_game(self, seat: Seat) -> None:
        if seat.table is None and seat.last_game is None and seat.status.ended:  # It ended before a restart.
            seat.last_game = await self._reading.last_game(seat.status, seat.name)

    async def _greeting(self, connection: ClientStream) -> Greeting | Refused:
        data, within_s = b"", self._daemon.settings.daemon.idle
        with trio.move_on_after(within_s) as patience:
            while b"\n" not in data and len(data) < MAX_LINE_BYTES and (chunk := await connection.receive_some(4096)):
                data += chunk
        line, ended, connection.unread = data.partition(b"\n")
        if patience.cancelled_caught:
            return Refused(408, f"the greeting did not arrive within {within_s:g} s")
        if not ended or len(line) >= MAX_LINE_BYTES:
            return Refused(400, f"the greeting must be a line of under {MAX_LINE_BYTES} bytes")
        return parse_greeting(line.decode("utf-8", "replace"))

    def _find(self, greeting: Greeting | Refused) -> tuple[Seat, Greeting] | Refused:
        if isinstance(greeting, Refused):
            return greeting
        caller = self._daemon.tokens.holder_of(greeting.token)
        if caller is None:
            return Refused(401, "no seat has that token")
        if caller.role != "seat":
            return Refused(403, "that token is not a seat's")
        seat = self._daemon.seat_of(caller)
        if seat.role != greeting.role:
            return Refused(403, f"this seat is for {'a person' if seat.role == 'gui' else 'an engine'}")
        return seat.turned_away() or (seat, greeting)


async def _hold(request: Request, seat: Seat, version: int) -> None:
    """Until the seat changes. A person who hangs up meanwhile has dropped, as from an event stream."""

    async def notice_hang_up() -> None:
        await until_hung_up(request.receive)
        if isinstance(seat, PersonSeat):
            seat.note_absence()
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(notice_hang_up)
        await seat.changes.after(version, _POLL_S)
        nursery.cancel_scope.cancel()


def _action(name: str, body: _ActionBody) -> Action:
    if name == "claim":
        return actions.Claim(move=body.move)
    if name != "move":
        return actions.PLAIN_ACTIONS[name]
    if body.move is None:
        raise Rejected(400, 'name the move, as {"move": "e4"}')
    return actions.Move(body.move.strip())


async def _let_begin(seat: Seat) -> None:
    table = seat.table
    if table is not None and table.waiting:
        ready = (table.ready[side] or each.declared_ready for side, each in table.seats.items())
        await table.changes.until(lambda: not table.waiting, _START_S if all(ready) else 0)


async def _carry_out(seat: Seat, action: Action, ply: int | None) -> None:
    table = seat.table
    if table is None or (table.closed and table.game.outcome is None):
        raise Rejected(409, "you have no game just now", RefusalReason.NOT_STARTED)
    if ply is not None and ply != len(table.game.plies) and table.game.outcome is None:
        raise Rejected(
            409, f"{len(table.game.plies)} half-moves have been played, not {ply}", RefusalReason.NOT_YOUR_TURN
        )
    if table.waiting and not isinstance(action, actions.Resign):
        raise Rejected(409, "the game begins when both players are ready", RefusalReason.NOT_STARTED)
    answer = table.act(table.side_of(seat), action)
    if isinstance(answer, Refusal):
        raise Rejected(409, answer.message, answer.reason)
    if not await table.until_saved():
        raise Rejected(503, "the game could not be saved")
