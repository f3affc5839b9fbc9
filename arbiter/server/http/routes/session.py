"""The routes by which a client learns that the daemon is up and what its token may do, and gets a ticket."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arbiter.server.http.replies import as_json
from arbiter.server.http.requests import caller_of
from arbiter.server.tokens import TICKET_S, TokenRegistry
from arbiter.version import __version__


def routes(tokens: TokenRegistry, *, read_only: bool) -> list[Route]:
    async def health(_request: Request) -> Response:
        return as_json({"status": "ok", "version": __version__})

    async def session(request: Request) -> Response:
        return as_json({"role": caller_of(request).role, "read_only": read_only})

    async def ticket(request: Request) -> Response:
        return as_json({"ticket": tokens.issue_ticket(caller_of(request)), "expires_in_s": TICKET_S}, 201)

    return [
        Route("/api/health", health),
        Route("/api/session", session),
        Route("/api/tickets", ticket, methods=["POST"]),
    ]
