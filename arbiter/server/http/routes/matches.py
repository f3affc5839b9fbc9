"""The routes that read matches and their games, or follow them live. They also serve a run outside a daemon."""

import re
from collections.abc import Callable
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arbiter.formats.pgn import writer as pgn_writer
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events import views
from arbiter.server.events.hub import EventHub
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.events.store_reader import LAST_ID, Answer, StoreReader, game_page
from arbiter.server.http.replies import PGN, Streamed, as_json, pgn_attachment
from arbiter.server.http.requests import caller_of, query_as, require
from arbiter.store.queries import Filter, StoreQueries
from arbiter.store.saved_run import titled_output
from arbiter.tournament.broadcast.games import broadcast_text


class _PageQuery(Struct):
    limit: Annotated[int, Meta(ge=1, le=500)] = 50
    before: Annotated[int, Meta(ge=1, le=LAST_ID)] = LAST_ID


class _LiveQuery(Struct):
    match: int | None = None
    after: str = ""


def routes(hub: EventHub, stores: StoreReader) -> list[Route]:
    async def visible_match(request: Request) -> MatchStatus:
        """Find the match in the path. A seat's token may read its own match, and no other."""
        caller = caller_of(request)
        if caller.role != "seat" or request.path_params["match"] != str(caller.match):
            require(request, "spectator")
        return await requested_match(hub, request)

    async def finished_game(status: MatchStatus, key: GameKey, show: Callable[[GameRecord], Answer]) -> Answer:
        def find(store: StoreQueries | None) -> Answer:
            if store is None or (record := store.record(key)) is None:
                raise Rejected(ErrorCode.NOT_FOUND, f"match {status.id} has no finished game {key}")
            return show(record)

        return await stores.ask(status, find)

    async def events(request: Request) -> Response:
        require(request, "spectator")
        query = query_as(request, _LiveQuery)
        last_id = request.headers.get("last-event-id") or query.after
        return Streamed(lambda write: hub.stream(write, query.match, last_id), "text/event-stream")

    async def live(request: Request) -> Response:
        require(request, "spectator")
        return as_json({"games": hub.boards(query_as(request, _LiveQuery).match)})

    async def matches(request: Request) -> Response:
        require(request, "spectator")
        return as_json({"matches": await hub.summaries()})

    async def match(request: Request) -> Response:
        return as_json((await visible_match(request)).details())

    async def standings(request: Request) -> Response:
        return as_json((await visible_match(request)).report())

    async def elo_history(request: Request) -> Response:
        return as_json(await stores.history(await visible_match(request)))

    async def games(request: Request) -> Response:
        status = await visible_match(request)
        wanted, paging = query_as(request, Filter), query_as(request, _PageQuery)
        if wanted.result in ("win", "loss", "forfeit") and wanted.player is None:
            raise Rejected(ErrorCode.BAD_REQUEST, f"result={wanted.result} needs a player")
        return as_json(await stores.ask(status, partial(game_page, status.id, wanted, paging.before, paging.limit)))

    async def game(request: Request) -> Response:
        status, key = await visible_match(request), _requested_key(request)
        if (live_game := status.live.get(key)) is not None:
            require(request, "spectator")  # A player must not see the engines' scores.
            return as_json(live_game.game())
        return as_json(await finished_game(status, key, partial(views.finished_game, status.id)))

    async def game_pgn(request: Request) -> Response:
        status, key = await visible_match(request), _requested_key(request)
        text = await finished_game(status, key, partial(_pgn_text, status))
        return Response(text, media_type=PGN, headers=pgn_attachment(f"match-{status.id}-game-{key}"))

    async def match_pgn(request: Request) -> Response:
        status = await visible_match(request)
        export = partial(stores.export, status, partial(_pgn_text, status))
        return Streamed(export, PGN, pgn_attachment(f"match-{status.id}"))

    async def live_pgn(request: Request) -> Response:
        require(request, "spectator")
        status = await requested_match(hub, request)
        # The games under way are taken first, so that one which is stored meanwhile cannot be missed.
        text = await stores.ask(status, partial(broadcast_text, titled_output(status.config), status.under_way()))
        return Response(text.encode("utf-8", "replace"), media_type=PGN)

    return [
        Route("/api/events", events),
        Route("/api/live", live),
        Route("/api/matches", matches),
        Route("/api/matches/{match}", match),
        Route("/api/matches/{match}/standings", standings),
        Route("/api/matches/{match}/history", elo_history),
        Route("/api/matches/{match}/pgn", match_pgn),
        Route("/api/matches/{match}/live.pgn", live_pgn),
        Route("/api/matches/{match}/games", games),
        Route("/api/matches/{match}/games/{game}", game),
        Route("/api/matches/{match}/games/{game}/pgn", game_pgn),
    ]


async def requested_match(hub: EventHub, request: Request) -> MatchStatus:
    """Find the match that the path names. The caller checks who may see it."""
    text = request.path_params["match"]
    status = await hub.find(int(text)) if re.fullmatch(r"[0-9]{1,18}", text) else None
    if status is None:
        raise Rejected(ErrorCode.NOT_FOUND, f"there is no match {text[:40]}")
    return status


def _requested_key(request: Request) -> GameKey:
    text = request.path_params["game"]
    if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,12}){3}", text):
        raise Rejected(ErrorCode.NOT_FOUND, "a game's id has four numbers, as 1.1.1.2")
    return GameKey(*(int(part) - 1 for part in text.split(".")))


def _pgn_text(status: MatchStatus, record: GameRecord) -> str:
    return pgn_writer.render(record, titled_output(status.config))
