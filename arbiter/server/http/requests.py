"""Reading a request: who sent it, its body and its parameters. Each function raises Rejected."""

from typing import TypeVar

import msgspec
from starlette.requests import Request

from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.tokens import TOKEN_ROLES, Caller, TokenRole

NO_TOKEN = "send a valid token, as `Authorization: Bearer TOKEN`"

Shape = TypeVar("Shape")


def caller_of(request: Request) -> Caller:
    """Return the caller that the middleware has identified."""
    caller: Caller | None = request.scope["caller"]
    if caller is None:
        raise Rejected(ErrorCode.UNAUTHORIZED, NO_TOKEN)
    return caller


def require(request: Request, least: TokenRole) -> Caller:
    """Return the caller, who must have that role or a higher one."""
    caller = caller_of(request)
    if caller.role not in TOKEN_ROLES or TOKEN_ROLES.index(caller.role) < TOKEN_ROLES.index(least):
        raise Rejected(ErrorCode.FORBIDDEN, f"this needs the role {least}, and the token has the role {caller.role}")
    return caller


async def body_as(request: Request, shape: type[Shape]) -> Shape:
    """Decode the JSON body. A missing body counts as an empty object."""
    try:
        return msgspec.json.decode(await request.body() or b"{}", type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Rejected(ErrorCode.BAD_REQUEST, f"the body is not as expected: {error}") from None


def query_as(request: Request, shape: type[Shape]) -> Shape:
    """Decode the query's parameters. An empty parameter counts as absent."""
    try:
        return msgspec.convert({key: text for key, text in request.query_params.items() if text}, shape, strict=False)
    except msgspec.ValidationError as error:
        raise Rejected(ErrorCode.BAD_REQUEST, f"a parameter is wrong: {error}") from None
