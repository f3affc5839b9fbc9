"""A game that was played, as plain data.

The store keeps these structs, so a field is never renamed, moved or removed, and a new one has a default. An
`array_like` struct is stored as a list, so the order of its fields is part of the format.
"""

from msgspec import Struct

from arbiter.play.spec import GameKey, Opening, TunedValues
from arbiter.protocol.search import Info, Score
from arbiter.rules.outcome import Outcome
from arbiter.rules.timecontrol import TimeControl
from arbiter.rules.variant import VariantName


class ScoreRecord(Struct, frozen=True, array_like=True, gc=False):
    cp: int = 0
    mate: int | None = None


class SearchRecord(Struct, array_like=True, gc=False):
    """The stored form of `Info`: what an engine reported on the search for one move."""

    stored_score: ScoreRecord | None = None
    depth: int | None = None
    seldepth: int | None = None
    nodes: int | None = None
    nps: int | None = None
    time_ms: int | None = None
    hashfull: int | None = None
    tbhits: int | None = None
    pv: str = ""
    bound: str = ""  # This and `multipv` tell nothing about a merged report, but format 1 has them.
    multipv: int = 1
    string: str = ""

    @classmethod
    def of(cls, info: Info) -> "SearchRecord":
        score = None if info.score is None else ScoreRecord(info.score.cp, info.score.mate)
        # This runs for every move, and positional arguments are the fastest.
        return cls(
            score, info.depth, info.seldepth, info.nodes, info.nps, info.time_ms, info.hashfull, info.tbhits,
            info.pv, info.bound, info.multipv, info.string,
        )  # fmt: skip

    @property
    def score(self) -> Score | None:
        """The score, from the mover's side."""
        return None if self.stored_score is None else Score(self.stored_score.cp, self.stored_score.mate)


class MoveRecord(Struct, array_like=True, gc=False):
    uci: str
    san: str
    spent_ns: int | None = None  # A book move has None.
    clock_ns: int | None = None  # This is the time that the mover has for its next move.
    info: SearchRecord | None = None
    lines: tuple[str, ...] = ()  # These are the engine's lines that `output.match_lines` picked.


class PlayerRecord(Struct, frozen=True, omit_defaults=True):
    name: str
    time: TimeControl
    engine_name: str = ""
    engine_author: str = ""
    program: str = ""  # This is the resolved path.


class Incident(Struct, frozen=True, kw_only=True):
    """Why a player forfeited."""

    player: str
    cause: str
    fen: str
    white_clock_ns: int | None  # Both clocks are as they stood when the last turn began.
    black_clock_ns: int | None
    spent_ns: int | None  # This is the time spent on the unfinished move, if it was this player's turn.
    traffic: tuple[str, ...] = ()
    stderr: str = ""
    exit_status: int | None = None  # It is negative for a signal, and None if the engine was still running.
    # Only an engine's loss on time sets the rest.
    answer: str = ""  # This says in words whether its move still came, and when.
    late_ns: int | None = None  # The move came this long after the flag fell. It is None if no move came.


class GameWarning(Struct, frozen=True, omit_defaults=True):
    """Something amiss that changed no result. `message` is for people, and code reads only the other fields."""

    kind: str
    player: str
    message: str
    # Only a PV check sets the rest.
    ply: int = 0  # This is the ply, from 1, of the move that the search chose.
    move: str = ""  # This is the move at fault, if there is one.
    line: str = ""  # This is the engine's `info` line.


class GameRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    key: GameKey
    number: int
    white: PlayerRecord
    black: PlayerRecord
    opening: Opening
    moves: list[MoveRecord]  # The book moves come first.
    outcome: Outcome
    final_fen: str
    started_ms: int  # It counts from 1970, in UTC.
    duration_ns: int
    variant: VariantName = "standard"
    armageddon: bool = False
    lag_ns: int = 0  # This is the longest that the arbiter took from reading a move to passing it on.
    incident: Incident | None = None
    warnings: tuple[GameWarning, ...] = ()
    worker: str = ""  # This names the machine that played the game, unless it was the local one.
    time_scale: float = 1.0  # That machine's clocks were multiplied by this.
    run_id: str = ""  # A run that has a store sets it, so that it can tell its games from others in a PGN file.
    tuned: TunedValues | None = None
    # These are the ECO, Opening and Variation tags from a catalogue. They are stored, so that the game is written as
    # the same bytes when the catalogue has changed.
    eco: tuple[tuple[str, str], ...] = ()

    @property
    def opening_tags(self) -> tuple[tuple[str, str], ...]:
        return self.eco or self.opening.tags
