"""The routes that change the queue."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arbiter.server.http.replies import Rejected, as_json, body_as
from arbiter.server.http.routes.matches import requested_match
from arbiter.server.queue.match import QueuedMatch
from arbiter.server.queue.match_queue import MatchQueue
from arbiter.server.queue.submission import NewGame, Submission
from arbiter.server.tokens import require
from arbiter.textfile import decode_text


class QueueRoutes:
    def __init__(self, daemon: MatchQueue) -> None:
        self._daemon = daemon

    def routes(self) -> list[Route]:
        return [
            Route("/api/engines", self.engines),
            Route("/api/matches", self.submit, methods=["POST"]),
            Route("/api/games", self.new_game, methods=["POST"]),
            Route("/api/matches/{match}/seats", self.seats),
            Route("/api/matches/{match}/pause", self.pause, methods=["POST"]),
            Route("/api/matches/{match}/resume", self.resume, methods=["POST"]),
            Route("/api/matches/{match}/cancel", self.cancel, methods=["POST"]),
        ]

    async def engines(self, request: Request) -> Response:
        require(request, "spectator")
        listed = self._daemon.engines.values()
        return as_json({"engines": [{"name": e.name, "options": e.allow_options + e.allow_paths} for e in listed]})

    async def submit(self, request: Request) -> Response:
        role = require(request, "submitter").role
        if "json" in request.headers.get("content-type", "").lower():
            submission = await body_as(request, Submission)
        else:
            submission = Submission(decode_text(await request.body()))
        match = await self._daemon.submit(submission, role)
        return as_json(match.status.details() | {"links": self._links(match, request)}, 201)

    async def new_game(self, request: Request) -> Response:
        role, game = require(request, "submitter").role, await body_as(request, NewGame)
        match = await self._daemon.submit(game.submission(), role)
        links = self._links(match, request)
        return as_json(match.status.details() | {"links": links[::-1] if game.asks_for_black() else links}, 201)

    async def seats(self, request: Request) -> Response:
        return as_json({"links": self._links(self._own_match(request), request)})

    async def pause(self, request: Request) -> Response:
        await (match := self._own_match(request)).pause()
        return as_json(match.status.details())

    async def resume(self, request: Request) -> Response:
        await (match := self._own_match(request)).resume()
        return as_json(match.status.details())

    async def cancel(self, request: Request) -> Response:
        await (match := self._own_match(request)).cancel()
        return as_json(match.status.details())

    def _own_match(self, request: Request) -> QueuedMatch:
        role, status = require(request, "submitter").role, requested_match(self._daemon.hub, request)
        if role not in ("admin", status.entry.submitted_by):
            raise Rejected(403, f"match {status.id} is an admin's")
        return self._daemon.matches[status.id]

    def _links(self, match: QueuedMatch, request: Request) -> list[dict[str, str]]:
        """The guard has checked the host's name."""
        return match.links(self._daemon.settings.daemon.url or f"{request.scope['scheme']}://{request.headers['host']}")
