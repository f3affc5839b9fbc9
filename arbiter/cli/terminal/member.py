"""A member's or a guest's seat at a daemon, with the lobby's commands beside the game's."""

from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
import trio

from arbiter.cli.client import RequestRefused, Unreachable, read_events, read_text, send_request
from arbiter.cli.terminal import lobby_text
from arbiter.cli.terminal.remote import ANSWER_S, DaemonSeat
from arbiter.errors import InputError
from arbiter.protocol.seat import SeatLink
from arbiter.server.events.views import GameView
from arbiter.server.lobby.views import LobbyView, PastGame, Proposal
from arbiter.server.seats.view import SeatView

_LISTED_PAST_GAMES = 20


class _Refused(Exception):
    """A command cannot be carried out. The message says why."""


class MemberClient(DaemonSeat):
    """It lasts until the person leaves. Its one stream keeps the person online, which long polls would not."""

    lobby_help = lobby_text.HELP

    def __init__(self, link: SeatLink, *, typed: bool) -> None:
        super().__init__(link)
        self._typed = typed
        self._lobby: LobbyView | None = None
        self._watching = trio.CancelScope()
        self._nursery: trio.Nursery

    async def run(self) -> None:
        async with trio.open_nursery() as self._nursery:
            while True:
                try:
                    async for name, data in self._events("events"):
                        self._hear(name, data)
                except (Unreachable, RequestRefused):
                    pass  # A revoked token ends the run at the next request, in `_reconnect`.
                await self._reconnect()

    async def command(self, word: str, arguments: list[str]) -> list[str] | None:
        if word not in lobby_text.COMMANDS or (word in ("accept", "decline") and self.view.phase == "playing"):
            return None
        await self.changes.until(lambda: self._lobby and self._version is not None)
        try:
            return await self._carry_out(word, arguments)
        except (_Refused, RequestRefused, Unreachable, lobby_text.BadTerms) as error:
            return [f"Refused: {error}."]

    async def _carry_out(self, word: str, arguments: list[str]) -> list[str]:
        match word, arguments:
            case "who" | "seeks" | "games", []:
                return lobby_text.LISTS[word](await self._ask("GET", "", shape=LobbyView))
            case "seek", _:
                await self._change("/seeks", lobby_text.read_terms(arguments))
            case "challenge", [opponent, *terms]:
                await self._change("/challenges", {"opponent": opponent, "terms": lobby_text.read_terms(terms)})
            case "rematch", []:
                await self._change("/rematch")
            case "accept" | "decline" | "withdraw", [] | [_]:
                number = await self._proposal_number(word, *arguments)
                await self._change(f"/proposals/{number}/{word}")
            case "watch", [which]:
                await self._watch(which)
            case "unwatch", []:
                self._watching.cancel()
            case "history", []:
                page = await self._ask("GET", f"/history?limit={_LISTED_PAST_GAMES}")
                return lobby_text.past_games(msgspec.convert(page["games"], list[PastGame]))
            case "pgn", [] | [_] if all(each.isascii() and each.isdecimal() for each in arguments):
                path = "/".join(["/api/lobby/history", *arguments, "pgn"])
                read = partial(read_text, self._link.origin, self._link.token, path)
                return (await trio.to_thread.run_sync(read, abandon_on_cancel=True)).splitlines()
            case _:
                return [f"Type it as: {lobby_text.COMMANDS[word]}"]
        return []

    async def _proposal_number(self, answer: str, which: str = "") -> int:
        """Find the seek or challenge that is meant, by its number or by the other person's name."""

        def fitting() -> list[Proposal]:
            assert self._lobby is not None
            return lobby_text.answerable(self._lobby, answer, which)

        if not self._typed and answer != "withdraw":  # A script cannot know when the other person asks.
            await self.changes.until(fitting)
        elif not fitting():  # In a crowded lobby, the stream may be some seconds behind.
            self._take_lobby(await self._ask("GET", "", shape=LobbyView))
        if len(found := fitting()) > 1:
            raise _Refused(f"name one by its number: {', '.join(str(each.number) for each in found)}")
        if not found:
            raise _Refused(f"there is no such seek or challenge to {answer}")
        return found[0].number

    async def _watch(self, which: str) -> None:
        lobby: LobbyView = await self._ask("GET", "", shape=LobbyView)
        for game in lobby.games:
            if which.lower() in (str(game.number), game.white.lower(), game.black.lower()):
                self._watching.cancel()
                self._watching = trio.CancelScope()
                self._nursery.start_soon(self._follow_game, game.number, self._watching)
                return
        raise _Refused("no such game is under way; `games` lists them")

    async def _follow_game(self, number: int, scope: trio.CancelScope) -> None:
        with scope:
            with suppress(Unreachable, RequestRefused):
                async for _, data in self._events(f"games/{number}/events"):
                    self.watched = msgspec.json.decode(data, type=GameView)
                    self.changes.announce()
                    if self.watched.outcome is not None:
                        return
            self._note("The game can no longer be watched.")

    def _hear(self, name: str, data: bytes) -> None:
        if name == "seat":
            self._take(msgspec.json.decode(data, type=SeatView))
            if self.view.phase in ("waiting", "playing"):  # Two boards in one scrolling screen would be confused.
                self._watching.cancel()
        elif name == "lobby":
            self._take_lobby(msgspec.json.decode(data, type=LobbyView))
        elif name == "proposal-removed":
            removal = msgspec.json.decode(data)
            if text := lobby_text.removal(msgspec.convert(removal["proposal"], Proposal), removal["why"]):
                self._note(text)

    def _take_lobby(self, lobby: LobbyView) -> None:
        if self._lobby is None or lobby.version > self._lobby.version:
            self.notes += lobby_text.news(self._lobby, lobby)
            self._lobby = lobby
            self.changes.announce()

    async def _change(self, path: str, body: object = None) -> None:
        self._take_lobby(await self._ask("POST", path, body=body, shape=LobbyView))
        await self._request("GET", "")  # The next command must find the game that this one may have made.

    async def _ask(self, method: str, path: str, **options: Any) -> Any:
        send = partial(send_request, self._link.origin, self._link.token, method, f"/api/lobby{path}", **options)
        return await trio.to_thread.run_sync(send, abandon_on_cancel=True)

    def _events(self, path: str) -> AsyncIterator[tuple[str, bytes]]:
        return _InThread(read_events(self._link.origin, self._link.token, f"/api/lobby/{path}", timeout_s=ANSWER_S))


class _InThread:
    """Steps through a stream's events in a thread, since reading them blocks."""

    def __init__(self, events: Iterator[tuple[str, bytes]]) -> None:
        self._events = events

    def __aiter__(self) -> "_InThread":
        return self

    async def __anext__(self) -> tuple[str, bytes]:
        event = await trio.to_thread.run_sync(lambda: next(self._events, None), abandon_on_cancel=True)
        if event is None:
            raise StopAsyncIteration
        return event


async def seat_by_link(link: SeatLink, *, typed: bool) -> DaemonSeat:
    """Ask the daemon whose link it is, since a member's looks like that of a match's seat."""
    send = partial(send_request, link.origin, link.token, "GET", "/api/session", timeout_s=ANSWER_S)
    try:
        session = await trio.to_thread.run_sync(send, abandon_on_cancel=True)
    except RequestRefused as refusal:
        if refusal.status in (401, 403):
            raise InputError(f"the daemon refuses the seat: {refusal}") from None
        raise Unreachable(str(refusal)) from None
    return MemberClient(link, typed=typed) if session.get("role") == "member" else DaemonSeat(link)
