"""The route that turns an engine's variation into SAN, for clients that know no chess."""

from typing import Annotated

from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arbiter.rules.notation import read_variation
from arbiter.rules.variant import VARIANTS, VariantName
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.http.replies import as_json
from arbiter.server.http.requests import caller_of, query_as


class _VariationQuery(Struct):
    fen: Annotated[str, Meta(min_length=1, max_length=200)]
    moves: Annotated[str, Meta(max_length=400)] = ""
    variant: VariantName = "standard"


def routes() -> list[Route]:
    return [Route("/api/notation", _notation)]


async def _notation(request: Request) -> Response:
    caller_of(request)
    line = query_as(request, _VariationQuery)
    try:
        board = VARIANTS[line.variant].position(line.fen)
    except ValueError:
        raise Rejected(ErrorCode.BAD_REQUEST, "fen is not a position") from None
    return as_json({"san": [board.san_and_push(move) for move in read_variation(board, line.moves)]})
