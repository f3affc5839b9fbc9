"""The routes by which members and guests find games. They only translate between HTTP and the lobby."""

import re
from typing import Annotated

from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events.store_reader import LAST_ID
from arbiter.server.http.idempotency import IdempotentRequests
from arbiter.server.http.lobby_streams import LobbyStream, send_game
from arbiter.server.http.replies import PGN, Streamed, as_json, pgn_attachment
from arbiter.server.http.requests import body_as, caller_of, query_as
from arbiter.server.lobby.lobby import Lobby
from arbiter.server.lobby.person import Person
from arbiter.server.lobby.views import Terms


class _GuestQuery(Struct):
    name: Annotated[str, Meta(max_length=100)] | None = None


class _ChallengeBody(Struct, forbid_unknown_fields=True):
    opponent: Annotated[str, Meta(max_length=200)]
    terms: Terms = Terms()


class _HistoryQuery(Struct):
    limit: Annotated[int, Meta(ge=1, le=500)] = 50
    before: Annotated[int, Meta(ge=1, le=LAST_ID)] | None = None


def routes(lobby: Lobby) -> list[Route]:
    changes = IdempotentRequests[object]()

    def person_of(request: Request) -> Person:
        return lobby.people.of(caller_of(request))

    async def guests(_request: Request) -> Response:
        return as_json({"allowed": lobby.people.guests_allowed})

    async def admit_guest(request: Request) -> Response:
        # The name is a parameter, since the middleware reads no body from a client without a token.
        _, credentials = await lobby.people.admit_guest(query_as(request, _GuestQuery).name, by_link=True)
        return as_json({"name": credentials.name, "token": credentials.token}, 201)

    async def view(request: Request) -> Response:
        return as_json(lobby.view(person_of(request)))

    async def events(request: Request) -> Response:
        person = person_of(request)
        return Streamed(lambda write: LobbyStream(lobby, person, write).run(), "text/event-stream")

    async def seek(request: Request) -> Response:
        person, terms = person_of(request), await body_as(request, Terms)
        await changes.once(request, lambda: lobby.seek(person, terms))
        return await view(request)

    async def challenge(request: Request) -> Response:
        person, body = person_of(request), await body_as(request, _ChallengeBody)
        await changes.once(request, lambda: lobby.challenge(person, body.opponent, body.terms))
        return await view(request)

    async def rematch(request: Request) -> Response:
        await changes.once(request, lambda: lobby.rematch(person_of(request)))
        return await view(request)

    async def accept(request: Request) -> Response:
        await changes.once(request, lambda: lobby.accept(person_of(request), _number(request)))
        return await view(request)

    async def decline(request: Request) -> Response:
        await changes.once(request, lambda: lobby.decline(person_of(request), _number(request)))
        return await view(request)

    async def withdraw(request: Request) -> Response:
        async def remove() -> None:
            lobby.withdraw(person_of(request), _number(request))

        await changes.once(request, remove)
        return await view(request)

    async def watch(request: Request) -> Response:
        person_of(request)
        table = lobby.table(_number(request))
        return Streamed(lambda write: send_game(table, write), "text/event-stream")

    async def history(request: Request) -> Response:
        person, query = person_of(request), query_as(request, _HistoryQuery)
        games = await lobby.history(person, query.limit + 1, query.before)
        return as_json({"next": games[-2].id if len(games) > query.limit else None, "games": games[: query.limit]})

    async def history_pgn(request: Request) -> Response:
        person = person_of(request)
        return Response(await lobby.pgn(person), media_type=PGN, headers=pgn_attachment("games"))

    async def game_pgn(request: Request) -> Response:
        person, number = person_of(request), _number(request)
        return Response(await lobby.pgn(person, number), media_type=PGN, headers=pgn_attachment(f"game-{number}"))

    return [
        Route("/api/guests", guests),
        Route("/api/guests", admit_guest, methods=["POST"]),
        Route("/api/lobby", view),
        Route("/api/lobby/events", events),
        Route("/api/lobby/seeks", seek, methods=["POST"]),
        Route("/api/lobby/challenges", challenge, methods=["POST"]),
        Route("/api/lobby/rematch", rematch, methods=["POST"]),
        Route("/api/lobby/proposals/{number}/accept", accept, methods=["POST"]),
        Route("/api/lobby/proposals/{number}/decline", decline, methods=["POST"]),
        Route("/api/lobby/proposals/{number}/withdraw", withdraw, methods=["POST"]),
        Route("/api/lobby/games/{number}/events", watch),
        Route("/api/lobby/history", history),
        Route("/api/lobby/history/pgn", history_pgn),
        Route("/api/lobby/history/{number}/pgn", game_pgn),
    ]


def _number(request: Request) -> int:
    text = request.path_params["number"]
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise Rejected(ErrorCode.NOT_FOUND, f"{text[:40]} is not a number")
    return int(text)
