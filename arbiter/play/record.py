"""A game that was played, as plain data. The store keeps these, so a field is never renamed, moved or removed."""

from msgspec import Struct

from arbiter.play.spec import GameKey, Opening
from arbiter.protocol.search import Info
from arbiter.rules.outcome import Outcome
from arbiter.rules.timecontrol import TimeControl
from arbiter.rules.variant import VariantName


class MoveRecord(Struct, array_like=True, omit_defaults=True, gc=False):
    uci: str
    san: str
    spent_ns: int | None = None  # None for a book move.
    clock_ns: int | None = None  # What the mover has for the next move.
    info: Info | None = None  # Its score is exact, and from the mover's side.
    lines: tuple[str, ...] = ()  # The engine's lines that `output.match_lines` picked.


class PlayerRecord(Struct, frozen=True, omit_defaults=True):
    name: str
    time: TimeControl
    engine_name: str = ""
    engine_author: str = ""
    program: str = ""  # The resolved path.


class Incident(Struct, frozen=True):
    """Why a player forfeited."""

    player: str
    cause: str
    fen: str
    white_clock_ns: int | None  # Both as they stood when the last turn began.
    black_clock_ns: int | None
    spent_ns: int | None  # On the unfinished move, if it was this player's.
    traffic: tuple[str, ...] = ()
    stderr: str = ""
    exit_status: int | None = None  # Negative: ended by that signal. None: it was still running.


class GameWarning(Struct, frozen=True):
    kind: str
    player: str
    message: str


class GameRecord(Struct, frozen=True, omit_defaults=True):
    key: GameKey
    number: int
    white: PlayerRecord
    black: PlayerRecord
    opening: Opening
    moves: list[MoveRecord]  # Book moves first.
    outcome: Outcome
    final_fen: str
    started_ms: int  # Since 1970, UTC.
    duration_ns: int
    variant: VariantName = "standard"
    armageddon: bool = False
    lag_ns: int = 0  # The longest that the arbiter took from reading a move to passing it on.
    incident: Incident | None = None
    warnings: tuple[GameWarning, ...] = ()
    worker: str = ""  # The machine that played it, if not this one.
    time_scale: float = 1.0  # By which that machine's clocks were multiplied.
