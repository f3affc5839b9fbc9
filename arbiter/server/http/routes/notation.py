"""An engine's line in SAN, for clients that know no chess."""

from typing import Annotated

from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response

from arbiter.rules.notation import read_variation
from arbiter.rules.variant import VARIANTS, VariantName
from arbiter.server.http.replies import Rejected, as_json, query_as
from arbiter.server.tokens import caller_of


class _Line(Struct):
    fen: Annotated[str, Meta(min_length=1, max_length=120)]
    moves: Annotated[str, Meta(max_length=400)] = ""
    variant: VariantName = "standard"


async def notation(request: Request) -> Response:
    caller_of(request)
    line = query_as(request, _Line)
    try:
        board = VARIANTS[line.variant].position(line.fen)
    except ValueError:
        raise Rejected(400, "fen is not a position") from None
    return as_json({"san": [board.san_and_push(move) for move in read_variation(board, line.moves)]})
