"""The routes that submit a match or change its state, with what a submitter needs: the engines and the seats' links."""

from functools import partial

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.http.idempotency import IdempotentRequests
from arbiter.server.http.replies import as_json
from arbiter.server.http.requests import body_as, require
from arbiter.server.http.routes.matches import requested_match
from arbiter.server.queue.match import STATE_COMMANDS, QueuedMatch
from arbiter.server.queue.match_queue import MatchQueue
from arbiter.server.queue.submission import NewGame, Submission
from arbiter.textfile import decode_text


def routes(queue: MatchQueue) -> list[Route]:
    new_games = IdempotentRequests[dict[str, object]]()

    async def own_match(request: Request) -> QueuedMatch:
        role, status = require(request, "submitter").role, await requested_match(queue.hub, request)
        if role not in ("admin", status.entry.submitted_by):
            raise Rejected(ErrorCode.FORBIDDEN, f"match {status.id} is an admin's")
        return queue.matches[status.id]

    def links(match: QueuedMatch, request: Request) -> list[dict[str, str]]:
        # The Host header is safe to repeat, since the middleware has checked it.
        return match.links(queue.settings.daemon.url or f"{request.scope['scheme']}://{request.headers['host']}")

    async def engines(request: Request) -> Response:
        require(request, "spectator")
        listed = queue.engines.values()
        return as_json({"engines": [{"name": e.name, "options": e.allow_options + e.allow_paths} for e in listed]})

    async def submit(request: Request) -> Response:
        role = require(request, "submitter").role
        if "json" in request.headers.get("content-type", "").lower():
            submission = await body_as(request, Submission)
        else:
            submission = Submission(config=decode_text(await request.body()))
        match = await queue.submit(submission, role)
        return as_json(match.status.details() | {"links": links(match, request)}, 201)

    async def new_game(request: Request) -> Response:
        role, game = require(request, "submitter").role, await body_as(request, NewGame)

        async def start() -> dict[str, object]:
            match = await queue.submit(game.submission(), role)
            return match.status.details() | {"links": links(match, request)[:: -1 if game.color == "black" else 1]}

        return as_json(await new_games.once(request, start), 201)

    async def seats(request: Request) -> Response:
        return as_json({"links": links(await own_match(request), request)})

    async def change_state(command: str, request: Request) -> Response:
        match = await own_match(request)
        await match.change_state(command)
        return as_json(match.status.details())

    return [
        Route("/api/engines", engines),
        Route("/api/matches", submit, methods=["POST"]),
        Route("/api/games", new_game, methods=["POST"]),
        Route("/api/matches/{match}/seats", seats),
        *(Route(f"/api/matches/{{match}}/{x}", partial(change_state, x), methods=["POST"]) for x in STATE_COMMANDS),
    ]
