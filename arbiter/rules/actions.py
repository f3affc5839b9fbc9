"""What can be done in a game, and what comes of it."""

from enum import Enum, StrEnum, auto

from msgspec import Struct

from arbiter.rules.outcome import Ending, Outcome, Result


class Move(Struct, frozen=True, gc=False):
    token: str  # It is in coordinates or SAN.


class BookMove(Struct, frozen=True):
    """A move that the arbiter takes from an engine's own book, off the clock."""

    uci: str  # It must be legal.


class Confirm(Struct, frozen=True):
    """Makes a provisional move final. It is the "Done" of rule 17."""


class TakeBack(Struct, frozen=True):
    """Withdraws a provisional move."""


class Offer(Struct, frozen=True):
    or_claim: bool = False  # XBoard's `offer draw` is a claim wherever one would be upheld.


class Accept(Struct, frozen=True):
    """Accepts the opponent's offer of a draw."""


class Decline(Struct, frozen=True):
    """Declines the opponent's offer of a draw."""


class Claim(Struct, frozen=True):
    result: Result = "1/2-1/2"
    move: str | None = None  # The move that is about to bring the draw.
    reason: str = ""


class Resign(Struct, frozen=True):
    pass


class Abort(Struct, frozen=True):
    reason: str = ""


class CallOff(Struct, frozen=True):
    """A player ends the game with no result, which is allowed only until both have moved."""


class TimePasses(Struct, frozen=True):
    """Does nothing but let the game see the time, so that a flag can fall."""


class Forfeit(Struct, frozen=True):
    """A failure that the board cannot show, such as a crash."""

    ending: Ending
    detail: str = ""
    rejected_move: str = ""


class Doubtful(Struct, frozen=True):
    """An engine's line that may be this action, or may be a mere remark."""

    action: Claim | Forfeit


class Adjudicate(Struct, frozen=True):
    outcome: Outcome


class GuiSilent(Struct, frozen=True):
    """A player's GUI, of a kind that keeps a game's last move to itself, has not sent a move that is due."""


class GuiResult(Struct, frozen=True, kw_only=True):
    """The GUI that keeps the clocks of a casual game has ended that game, and so it ends here too."""

    result: str  # As the GUI wrote it.
    reason: str = ""
    on_time: bool = False  # The GUI says that a flag fell.
    time_left_ns: int | None = None  # What we reckon the GUI's clock has left for an engine that is thinking.


Action = (
    Move | Confirm | TakeBack | Offer | Accept | Decline | Claim | Resign | Abort | TimePasses | Forfeit | Adjudicate
    | Doubtful | GuiSilent | GuiResult | CallOff | BookMove
)  # fmt: skip
# A person names these actions so, in a terminal or through the API.
PLAIN_ACTIONS: dict[str, Action] = {
    "done": Confirm(),
    "undo": TakeBack(),
    "offer": Offer(),
    "accept": Accept(),
    "decline": Decline(),
    "resign": Resign(),
}


class Effect(Enum):
    NOTHING = auto()
    MOVED = auto()  # The move may have ended the game, or brought a held offer with it.
    PROVISIONAL = auto()
    TAKEN_BACK = auto()
    OFFERED = auto()
    HELD = auto()  # An offer or a claim waits for its maker's move.
    DECLINED = auto()
    ENDED = auto()


class RefusalReason(StrEnum):
    GAME_OVER = "game-over"
    NOT_STARTED = "not-started"
    NOT_YOUR_TURN = "not-your-turn"
    ILLEGAL_MOVE = "illegal-move"
    UNCONFIRMED_MOVE = "unconfirmed-move"
    NO_PROVISIONAL_MOVE = "no-provisional-move"
    UNDO_NOT_ALLOWED = "undo-not-allowed"
    ALREADY_OFFERED = "already-offered"
    NO_OFFER = "no-offer"
    UNFOUNDED_CLAIM = "unfounded-claim"
    TOO_LATE = "too-late"


class Refusal(Struct, frozen=True):
    """The answer to an action that was not allowed, and so changed nothing."""

    reason: RefusalReason
    message: str
