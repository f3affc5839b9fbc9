"""A seat at a daemon, through its HTTP API."""

from contextlib import suppress
from functools import partial

import trio

from arbiter.cli.client import RequestRefused, Unreachable, send_request
from arbiter.cli.terminal.seat import TerminalSeat, is_same_game
from arbiter.errors import InputError, RunError
from arbiter.protocol.seat import SeatLink
from arbiter.server.seats.view import SeatView

ANSWER_S = 40.0  # The daemon holds a long poll for up to 25 s, and no stream is silent for so long.
_RETRY_S = 0.5
_GIVE_UP_S = 600.0


class DaemonSeat(TerminalSeat):
    def __init__(self, link: SeatLink) -> None:
        super().__init__()
        self._link = link
        self._version: int | None = None  # It is None while there is no connection.

    async def run(self) -> None:
        await self._request("GET", "")
        while self.view.phase != "over":
            try:
                await self._request("GET", f"?after={self._version}")
            except Unreachable:
                await self._reconnect()

    async def act(self, name: str, move: str | None = None) -> str | None:
        ply = self.view.game.ply if name == "move" and self.view.game is not None else None
        try:
            await self._request("POST", f"/{name}", {"move": move, "ply": ply})
        except (RequestRefused, Unreachable) as error:
            return str(error)
        return None

    async def _reconnect(self) -> None:
        self._version = None
        self._note("The connection to the daemon is lost. Trying again.")
        with trio.move_on_after(_GIVE_UP_S):
            while self._version is None:
                await trio.sleep(_RETRY_S)
                with suppress(Unreachable):
                    await self._request("GET", "")
            self._note("Connected again.")
            return
        raise RunError(f"the daemon at {self._link.origin} has not answered for {_GIVE_UP_S:g} s")

    async def _request(self, method: str, path: str, body: object = None) -> None:
        """Call a route under /api/seat, and show the view that it answers with."""
        link = self._link
        send = partial(send_request, link.origin, link.token, body=body, shape=SeatView, timeout_s=ANSWER_S)
        try:
            view = await trio.to_thread.run_sync(send, method, f"/api/seat{path}", abandon_on_cancel=True)
        except RequestRefused as refusal:
            if refusal.status in (401, 403):
                raise InputError(f"the daemon refuses the seat: {refusal}") from None
            if method == "GET":  # A daemon always shows a seat its view, so this came from a proxy in front of it.
                raise Unreachable(str(refusal)) from None
            raise
        self._take(view)

    def _take(self, view: SeatView) -> None:
        if self._version is not None and view.version < self._version:
            return  # The answer to an action has overtaken this view.
        self._version, shown = view.version, self.view.game
        if view.previous and view.game and shown and not is_same_game(shown, view.game) and shown.outcome is None:
            self.notes.append(f"Game over: {view.previous}")  # The next game came before we saw the end of this one.
        self._publish(view)

    def _note(self, text: str) -> None:
        self.notes.append(text)
        self.changes.announce()
