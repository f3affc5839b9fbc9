"""The web application, for the daemon and for a lone run."""

from collections.abc import Sequence

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp

from arbiter.config.tables.daemon import Daemon
from arbiter.errors import ArbiterError
from arbiter.server.http.middleware import SecurityMiddleware
from arbiter.server.http.replies import Rejected, as_json
from arbiter.server.http.routes.notation import notation
from arbiter.server.http.routes.page import page_file
from arbiter.server.tokens import TICKET_S, TokenRegistry, caller_of
from arbiter.version import __version__


def page_routes() -> list[BaseRoute]:
    """What is served outside /api. It needs no token."""
    return [Route("/", page_file), Route("/web/{name:path}", page_file)]


def build_app(routes: Sequence[BaseRoute], tokens: TokenRegistry, settings: Daemon, *, read_only: bool) -> ASGIApp:
    async def health(_request: Request) -> Response:
        return as_json({"status": "ok", "version": __version__})

    async def session(request: Request) -> Response:
        return as_json({"role": caller_of(request).role, "read_only": read_only})

    async def ticket(request: Request) -> Response:
        return as_json({"ticket": tokens.issue_ticket(caller_of(request)), "expires_in_s": TICKET_S}, 201)

    common = [
        Route("/api/health", health),
        Route("/api/session", session),
        Route("/api/notation", notation),
        Route("/api/tickets", ticket, methods=["POST"]),
    ]
    app = Starlette(
        routes=[*common, *routes, *page_routes()],
        exception_handlers={Rejected: _refuse, HTTPException: _refuse, ArbiterError: _refuse},
    )
    return SecurityMiddleware(app, tokens, settings)


async def _refuse(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        error = Rejected(error.status_code, error.detail.lower())
    return (error if isinstance(error, Rejected) else Rejected(503, str(error))).response()
