"""A seat at a daemon, through its HTTP API."""

import http.client
from contextlib import closing
from typing import Any, Literal

import msgspec
import trio
from msgspec import Struct

from arbiter.cli.terminal.seat import Phase, TerminalSeat, View
from arbiter.errors import InputError, RunError
from arbiter.gui.seat_client import tls_context
from arbiter.protocol.seat import SeatLink

_ANSWER_S = 40.0  # The daemon holds a request for 25.
_RETRY_S = 0.5
_GIVE_UP_S = 600.0
_MOST_BYTES = 16 * 1024 * 1024
_BROKEN = (OSError, http.client.HTTPException)

_Colour = Literal["white", "black"]


class _Move(Struct):
    uci: str
    san: str
    fen: str = ""


class _Clocks(Struct):
    white_ms: int | None
    black_ms: int | None


class _Outcome(Struct):
    result: str
    reason: str

    def __str__(self) -> str:
        return f"{self.result} ({self.reason})"


class _Game(Struct):
    id: str
    white: str
    black: str
    ply: int
    turn: _Colour
    fen: str
    clocks: _Clocks
    moves: list[_Move]
    outcome: _Outcome | None = None


class _Seat(Struct):
    version: int
    phase: Phase
    color: _Colour | None = None
    ready: bool = False
    opponent_away: bool = False
    game: _Game | None = None
    provisional: _Move | None = None
    offer: _Colour | None = None
    offer_held: bool = False
    previous: _Outcome | None = None


class _Failure(Struct):
    message: str


class DaemonSeat(TerminalSeat):
    def __init__(self, link: SeatLink) -> None:
        super().__init__()
        self._link = link
        self._version: int | None = None  # None while there is no connection.

    async def run(self) -> None:
        try:
            await self._fetch()
        except _BROKEN as error:
            raise RunError(f"cannot reach the daemon at {self._link.origin}: {error}") from None
        while self.view.phase != "over":
            try:
                await self._fetch()
            except _BROKEN:
                await self._reconnect()

    async def act(self, action: str, move: str | None = None) -> str | None:
        body = {} if move is None else {"move": move, **({"ply": self.view.plies} if action == "move" else {})}
        try:
            answer = await self._request("POST", f"/api/seat/{action}", body)
        except _BROKEN:
            return "the daemon does not answer; try again"
        if isinstance(answer, str):
            return answer
        self._take(answer)
        return None

    async def _fetch(self) -> None:
        answer = await self._request("GET", "/api/seat" + ("" if self._version is None else f"?after={self._version}"))
        if isinstance(answer, str):
            raise ConnectionError(answer)
        self._take(answer)

    async def _reconnect(self) -> None:
        self._version = None
        self.notes.append("The connection to the daemon is lost. Trying again.")
        self._publish(self.view)
        with trio.move_on_after(_GIVE_UP_S):
            while self._version is None:
                await trio.sleep(_RETRY_S)
                try:
                    await self._fetch()
                except _BROKEN:
                    self._version = None
            self.notes.append("Connected again.")
            self._publish(self.view)
            return
        raise RunError(f"the daemon at {self._link.origin} has not answered for {_GIVE_UP_S:g} s")

    async def _request(self, method: str, path: str, body: dict[str, Any] | None = None) -> _Seat | str:
        """The seat's state, or why there is none."""
        status, data = await trio.to_thread.run_sync(self._exchange, method, path, body, abandon_on_cancel=True)
        try:
            if status == 200:
                return msgspec.json.decode(data, type=_Seat)
            message = msgspec.json.decode(data, type=_Failure).message
        except msgspec.DecodeError:
            raise ConnectionError("it does not answer as a daemon") from None
        if status in (401, 403):
            raise InputError(f"the daemon refuses the seat: {message}")
        return message

    def _exchange(self, method: str, path: str, body: dict[str, Any] | None) -> tuple[int, bytes]:
        link = self._link
        connection = (
            http.client.HTTPSConnection(link.host, link.port, timeout=_ANSWER_S, context=tls_context())
            if link.tls
            else http.client.HTTPConnection(link.host, link.port, timeout=_ANSWER_S)
        )
        headers = {"Authorization": f"Bearer {link.token}", "Content-Type": "application/json"}
        with closing(connection):
            connection.request(method, path, None if body is None else msgspec.json.encode(body), headers)
            response = connection.getresponse()
            return response.status, response.read(_MOST_BYTES)

    def _take(self, seat: _Seat) -> None:
        if self._version is not None and seat.version < self._version:
            return  # A held request was overtaken by an action's answer.
        self._version, game, move = seat.version, seat.game, seat.provisional
        if game is None:
            self._publish(View(seat.phase))
            return
        if seat.previous is not None and self.view.game not in ("", game.id) and self.view.verdict is None:
            self.notes.append(f"Game over: {seat.previous}")
        self._publish(
            View(
                seat.phase,
                game.id,
                self.view.side if seat.color is None else seat.color == "white",
                (game.black, game.white),
                game.fen if move is None else move.fen,
                game.turn == "white",
                (game.clocks.black_ms, game.clocks.white_ms),
                trio.current_time(),
                game.ply,
                (game.moves[-1].uci, game.moves[-1].san) if game.moves else None,
                None if move is None else (move.uci, move.san),
                None if seat.offer is None else seat.offer == "white",
                seat.offer_held,
                seat.ready,
                seat.opponent_away,
                None if game.outcome is None else str(game.outcome),
            )
        )
