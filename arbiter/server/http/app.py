"""Puts the web application together, for the daemon and for `arbiter run --watch`."""

from collections.abc import Sequence

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from arbiter.config.tables.daemon import Daemon
from arbiter.errors import ArbiterError
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.http.middleware import SecurityMiddleware
from arbiter.server.http.replies import as_error
from arbiter.server.http.routes import notation, page, session
from arbiter.server.tokens import TokenRegistry


def build_app(routes: Sequence[Route], tokens: TokenRegistry, settings: Daemon, *, read_only: bool) -> ASGIApp:
    """Serve the given routes, and those that need no match."""
    app = Starlette(
        routes=[*session.routes(tokens, read_only=read_only), *notation.routes(), *routes, *page.routes()],
        exception_handlers=dict.fromkeys((Rejected, HTTPException, ArbiterError), _error_reply),
    )
    return SecurityMiddleware(app, tokens, settings)


async def _error_reply(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):  # Starlette's router raises it for an unknown path or a wrong method.
        code = ErrorCode.METHOD_NOT_ALLOWED if error.status_code == 405 else ErrorCode.NOT_FOUND
        error = Rejected(code, error.detail.lower())
    return as_error(error if isinstance(error, Rejected) else Rejected(ErrorCode.UNAVAILABLE, str(error)))
