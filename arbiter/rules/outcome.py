"""How a game ended."""

from enum import StrEnum
from typing import Literal, cast, get_args

from msgspec import Struct

Result = Literal["1-0", "0-1", "1/2-1/2", "*"]


class Ending(StrEnum):
    CHECKMATE = "checkmate"
    RESIGNATION = "resignation"
    TIME = "time"
    ILLEGAL_MOVE = "illegal-move"
    FALSE_CLAIM = "false-claim"
    DISCONNECT = "disconnect"
    STALL = "stall"
    STALEMATE = "stalemate"
    REPETITION = "repetition"
    FIFTY_MOVES = "fifty-moves"
    INSUFFICIENT_MATERIAL = "insufficient-material"
    DEAD_POSITION = "dead-position"
    AGREEMENT = "agreement"
    ADJUDICATION = "adjudication"
    MOVE_LIMIT = "move-limit"
    TABLEBASE = "tablebase"
    ABORTED = "aborted"
    # Each of these is the aim of a variant.
    EXPLOSION = "explosion"
    ALL_PIECES_LOST = "all-pieces-lost"
    THIRD_CHECK = "third-check"
    KING_IN_CENTER = "king-in-center"
    HORDE_CAPTURED = "horde-captured"
    RACE = "race"


FORFEITS = frozenset({Ending.TIME, Ending.ILLEGAL_MOVE, Ending.FALSE_CLAIM, Ending.DISCONNECT, Ending.STALL})

_LOSSES = {
    Ending.RESIGNATION: "{side} resigns",
    Ending.TIME: "{side} loses on time",
    Ending.ILLEGAL_MOVE: "{side} makes an illegal move",
    Ending.FALSE_CLAIM: "{side} makes a false claim",
    Ending.DISCONNECT: "{side} disconnects",
    Ending.STALL: "{side}'s connection stalls",
}
_CAUSES = {
    Ending.STALEMATE: "stalemate",
    Ending.REPETITION: "{detail}-fold repetition",
    Ending.FIFTY_MOVES: "{detail} moves rule",
    Ending.INSUFFICIENT_MATERIAL: "insufficient mating material",
    Ending.DEAD_POSITION: "dead position",
    Ending.AGREEMENT: "agreement",
    Ending.ADJUDICATION: "adjudication",
    Ending.MOVE_LIMIT: "adjudication: maximal game length",
    Ending.TABLEBASE: "adjudication: SyzygyTB",
    Ending.EXPLOSION: "exploding the king",
    Ending.ALL_PIECES_LOST: "losing all pieces",
    Ending.THIRD_CHECK: "the third check",
    Ending.KING_IN_CENTER: "bringing the king to the center",
    Ending.HORDE_CAPTURED: "capturing the horde",
    Ending.RACE: "reaching the eighth rank",
}


def side_name(side: bool) -> str:
    return "White" if side else "Black"


def loss_for(side: bool) -> Result:
    return "0-1" if side else "1-0"


def read_result(text: str) -> Result:
    """Return the result that a text names, or `*` if it names none."""
    return cast(Result, text) if text in get_args(Result) else "*"


class Outcome(Struct, frozen=True, omit_defaults=True):
    """How a game ended, and who won. Sides are python-chess's colours: True is White."""

    ending: Ending
    winner: bool | None = None
    culprit: bool | None = None  # Who resigned or forfeited, even if the rules made a draw of it.
    detail: str = ""  # It may quote an engine, so it is untrusted text.
    rejected_move: str = ""  # For a false claim, this is the legal move that the culprit called illegal.

    @property
    def result(self) -> Result:
        if self.ending is Ending.ABORTED:
            return "*"
        return "1/2-1/2" if self.winner is None else "1-0" if self.winner else "0-1"

    @property
    def forfeited_by(self) -> bool | None:
        return self.culprit if self.ending in FORFEITS else None

    @property
    def reason(self) -> str:
        """The ending in words."""
        if self.ending is Ending.ABORTED:
            return f"No result: {self.detail}" if self.detail else "No result"
        if self.ending is Ending.CHECKMATE:
            return f"{side_name(bool(self.winner))} mates"
        if self.ending in _LOSSES:
            side = bool(self.culprit)
            loss = _LOSSES[self.ending].format(side=side_name(side))
            if self.winner is None:
                return f"Draw: {loss.replace('loses on', 'runs out of')}, but {side_name(not side)} cannot mate"
            return f"{loss}: {self.detail}" if self.detail else loss
        if self.ending is Ending.RACE and self.winner is None:
            return "Draw by both kings reaching the eighth rank"
        cause = _CAUSES[self.ending].format(detail=self.detail)
        return f"Draw by {cause}" if self.winner is None else f"{side_name(self.winner)} wins by {cause}"
