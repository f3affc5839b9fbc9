"""An engine's line in SAN, for clients that know no chess."""

from contextlib import suppress
from typing import Annotated

import chess
from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response

from arbiter.rules.ruleset import VariantName
from arbiter.server.access import caller_of
from arbiter.server.replies import Rejected, as_json, query_as


class _Line(Struct):
    fen: Annotated[str, Meta(max_length=120)]
    moves: Annotated[str, Meta(max_length=400)] = ""
    variant: VariantName = "standard"


async def notation(request: Request) -> Response:
    caller_of(request)
    line = query_as(request, _Line)
    try:
        board = chess.Board(line.fen, chess960=line.variant == "chess960")
    except ValueError:
        raise Rejected(400, "fen is not a position") from None
    written = []
    with suppress(ValueError):  # The line ends before its first illegal move.
        for word in line.moves.split():
            if word.rstrip(".").isdecimal():  # XBoard engines number their moves.
                continue
            if not (move := board.parse_san(word)):
                break
            written.append(board.san_and_push(move))
    return as_json({"san": written})
