"""The routes that only read. They need a hub, and no daemon."""

import itertools
import os
import re
from collections.abc import Callable
from typing import Annotated, TypeVar

import msgspec
import trio
from msgspec import Meta, Struct
from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arbiter.errors import InputError
from arbiter.formats import pgn_writer
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey
from arbiter.reports.history import EloHistory, history_of_store
from arbiter.server.events import views
from arbiter.server.events.hub import EventHub
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.http.replies import Rejected, Streamed, Write, as_json, query_as
from arbiter.server.http.routes import metrics
from arbiter.server.tokens import caller_of, require
from arbiter.store.queries import Filter, StoreQueries

_PGN = "application/x-chess-pgn; charset=utf-8"
_READERS = 2  # More threads would only take the interpreter from the games.
_PGN_BATCH = 20
_LAST_ID = 2**62

Answer = TypeVar("Answer")


class _Paging(Struct):
    limit: Annotated[int, Meta(ge=1, le=500)] = 50
    before: Annotated[int, Meta(ge=1, le=_LAST_ID)] = _LAST_ID


class _Choice(Struct):
    match: int | None = None
    after: str = ""


def requested_match(hub: EventHub, request: Request) -> MatchStatus:
    text = request.path_params["match"]
    status = hub.matches.get(int(text)) if re.fullmatch(r"[0-9]{1,18}", text) else None
    if status is None:
        raise Rejected(404, f"there is no match {text[:40]}")
    return status


class MatchRoutes:
    def __init__(self, hub: EventHub, gauges: Callable[[], metrics.Gauges] = dict) -> None:
        self._hub, self._gauges = hub, gauges
        self._threads = trio.CapacityLimiter(_READERS)
        self._histories: dict[int, tuple[int, EloHistory]] = {}  # By match, with its number of games.

    def routes(self) -> list[Route]:
        return [
            Route("/metrics", self.metrics),
            Route("/api/metrics", self.metrics),
            Route("/api/events", self.events),
            Route("/api/live", self.live),
            Route("/api/matches", self.matches),
            Route("/api/matches/{match}", self.match),
            Route("/api/matches/{match}/standings", self.standings),
            Route("/api/matches/{match}/history", self.history),
            Route("/api/matches/{match}/pgn", self.match_pgn),
            Route("/api/matches/{match}/games", self.games),
            Route("/api/matches/{match}/games/{game}", self.game),
            Route("/api/matches/{match}/games/{game}/pgn", self.game_pgn),
        ]

    async def metrics(self, request: Request) -> Response:
        require(request, "spectator")
        return Response(metrics.render(self._hub, self._gauges()), media_type=metrics.MEDIA_TYPE)

    async def events(self, request: Request) -> Response:
        require(request, "spectator")
        choice = query_as(request, _Choice)
        last_id = request.headers.get("last-event-id") or choice.after
        return Streamed(lambda write: self._hub.stream(write, choice.match, last_id), "text/event-stream")

    async def live(self, request: Request) -> Response:
        require(request, "spectator")
        return as_json({"games": self._hub.boards(query_as(request, _Choice).match)})

    async def matches(self, request: Request) -> Response:
        require(request, "spectator")
        return as_json({"matches": [status.summary() for status in self._hub.matches.values()]})

    async def match(self, request: Request) -> Response:
        return as_json(self._status(request).details())

    async def standings(self, request: Request) -> Response:
        return as_json(self._status(request).report())

    async def history(self, request: Request) -> Response:
        status = self._status(request)
        games, known = status.progress.games, self._histories.get(status.id)
        if known is None or known[0] != games:
            pairs = (msgspec.json.decode(status.report())["sprt"] or {}).get("pairs")
            known = games, await self._ask(status, lambda store: history_of_store(status.config, store, pairs))
            self._histories[status.id] = known
        return as_json(known[1])

    async def games(self, request: Request) -> Response:
        status, wanted, paging = self._status(request), query_as(request, Filter), query_as(request, _Paging)
        if wanted.result in ("win", "loss") and wanted.player is None:
            raise Rejected(400, f"result={wanted.result} needs a player")

        def page(store: StoreQueries | None) -> object:
            rows = [] if store is None else store.page(wanted, paging.before, paging.limit + 1)
            return {
                "total": 0 if store is None else store.matching(wanted),
                "next": rows[-2][0] if len(rows) > paging.limit else None,
                "games": [views.list_entry(status.id, game) for _, game in rows[: paging.limit]],
            }

        return as_json(await self._ask(status, page))

    async def game(self, request: Request) -> Response:
        status = self._status(request)
        if (live := status.live.get(_key(request))) is not None:
            require(request, "spectator")  # A player must not see the engines' scores.
            return as_json(live.game())
        return as_json(await self._from_record(status, request, lambda game: views.finished_game(status.id, game)))

    async def game_pgn(self, request: Request) -> Response:
        status = self._status(request)
        text = await self._from_record(status, request, lambda record: _pgn_text(status, record))
        return Response(text, media_type=_PGN, headers=_attachment(f"match-{status.id}-game-{_key(request)}"))

    async def match_pgn(self, request: Request) -> Response:
        status = self._status(request)

        async def send_games(write: Write) -> None:
            store = await trio.to_thread.run_sync(_open, status, limiter=self._threads)
            if store is None:
                return
            records = store.records()

            def batch() -> bytes:
                return "".join(_pgn_text(status, game) for game in itertools.islice(records, _PGN_BATCH)).encode()

            with store:
                try:
                    while text := await trio.to_thread.run_sync(batch, limiter=self._threads):
                        await write(text)
                finally:
                    records = iter(())  # Its cursor must go before the connection.

        return Streamed(send_games, _PGN, _attachment(f"match-{status.id}"))

    async def last_game(self, status: MatchStatus, player: str) -> views.GameView | None:
        def find(store: StoreQueries | None) -> views.GameView | None:
            rows = [] if store is None else store.page(Filter(player), _LAST_ID, 1)
            record = store.record(rows[0][1].key) if store is not None and rows else None
            return None if record is None else views.finished_game(status.id, record)

        return await self._ask(status, find)

    def _status(self, request: Request) -> MatchStatus:
        caller = caller_of(request)
        if caller.role != "seat" or request.path_params["match"] != str(caller.match):
            require(request, "spectator")
        return requested_match(self._hub, request)

    async def _from_record(self, status: MatchStatus, request: Request, show: Callable[[GameRecord], Answer]) -> Answer:
        key = _key(request)

        def find(store: StoreQueries | None) -> Answer:
            if store is None or (record := store.record(key)) is None:
                raise Rejected(404, f"match {status.id} has no finished game {key}")
            return show(record)

        return await self._ask(status, find)

    async def _ask(self, status: MatchStatus, question: Callable[[StoreQueries | None], Answer]) -> Answer:
        def ask() -> Answer:
            if (store := _open(status)) is None:
                return question(None)
            with store:
                return question(store)

        return await trio.to_thread.run_sync(ask, limiter=self._threads)


def _open(status: MatchStatus) -> StoreQueries | None:
    """A match has no store until its first game."""
    path = status.config.output.store
    if path is None or not status.progress.games:
        return None
    if not os.path.exists(path):
        raise InputError(f"the store of match {status.id} has been removed")
    return StoreQueries.read(path)


def _key(request: Request) -> GameKey:
    text = request.path_params["game"]
    if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,12}){3}", text):
        raise Rejected(404, "a game's id has four numbers, as 1.1.1.2")
    return GameKey(*(int(part) - 1 for part in text.split(".")))


def _pgn_text(status: MatchStatus, record: GameRecord) -> str:
    output = status.config.output
    return pgn_writer.render(record, replace(output, event=output.event or status.config.name))


def _attachment(stem: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{stem}.pgn"'}
