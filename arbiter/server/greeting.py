"""Seats over plain TCP: translates a client's greeting into a call of the seat service, and the outcome into a line."""

from contextlib import ExitStack

import trio

from arbiter.engines.transport.stream import StreamTransport
from arbiter.protocol.seat import MAX_LINE_BYTES, Greeting, Refused, Seated, parse_greeting
from arbiter.server.connections import Connections, TooManyConnections
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.http.replies import status_code
from arbiter.server.listener import ClientStream
from arbiter.server.log import WriteLog
from arbiter.server.seats.seat import Seat
from arbiter.server.seats.service import SeatService
from arbiter.server.stored import LOBBY
from arbiter.server.tokens import TokenRegistry

_FLUSH_S = 0.1
_LINGER_S = 0.2


async def serve_seat(
    stream: ClientStream,
    *,
    seats: SeatService,
    tokens: TokenRegistry,
    connections: Connections,
    log: WriteLog,
    within_s: float,
) -> None:
    """Read a greeting, which must arrive `within_s`, and connect the client to its seat until either is done."""
    greeting = await _read_greeting(stream, within_s)
    if isinstance(greeting, Refused):
        await _refuse(stream, greeting)
        return
    with ExitStack() as claimed:
        try:
            if (caller := await tokens.find(greeting.token)) is None:
                raise Rejected(ErrorCode.UNAUTHORIZED, "no seat has that token")
            claimed.enter_context(connections.claim(stream, caller))
            seat = await seats.seat_of(caller)
            seat.admit(greeting.role)
        except Rejected as rejection:
            await _refuse(stream, _as_refused(rejection))
        else:
            await _connect(stream, seat, greeting, log)


async def _connect(stream: ClientStream, seat: Seat, greeting: Greeting, log: WriteLog) -> None:
    await stream.send_all(f"{Seated(seat.name).line()}\n".encode())
    log("info", f"{seat.name} is connected to {'the lobby' if seat.status.id == LOBBY else f'match {seat.status.id}'}")
    async with trio.open_nursery() as nursery:
        transport = StreamTransport(nursery, stream, stream)
        if (dismissal := await seat.connect(transport, nursery, greeting.protocol)) is not None:
            # After a mere hang-up the client would connect again, so it is told not to.
            line = "quit" if greeting.role == "engine" else _as_refused(dismissal).line()
            transport.send(f"{line}\n".encode())
        await trio.sleep(_FLUSH_S)
        nursery.cancel_scope.cancel()


async def _read_greeting(stream: ClientStream, within_s: float) -> Greeting | Refused:
    data = b""
    with trio.move_on_after(within_s) as timeout:
        while b"\n" not in data and len(data) < MAX_LINE_BYTES and (chunk := await stream.receive_some(4096)):
            data += chunk
    line, ended, stream.unread = data.partition(b"\n")
    if timeout.cancelled_caught:
        return Refused(408, f"the greeting did not arrive within {within_s:g} s")
    if not ended or len(line) >= MAX_LINE_BYTES:
        return Refused(400, f"the greeting must be a line of under {MAX_LINE_BYTES} bytes")
    return parse_greeting(line.decode("utf-8", "replace"))


async def _refuse(stream: ClientStream, refused: Refused) -> None:
    await stream.send_all(f"{refused.line()}\n".encode())
    with trio.move_on_after(_LINGER_S):  # Closing with unread input resets the connection, which may lose the answer.
        while await stream.receive_some():
            pass


def _as_refused(rejection: Rejected) -> Refused:
    # A seat's client tries again only after a status from 500 up.
    return Refused(503 if isinstance(rejection, TooManyConnections) else status_code(rejection), str(rejection))
