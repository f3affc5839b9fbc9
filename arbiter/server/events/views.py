"""Games as the API shows them. The fields are the keys of its JSON."""

from collections.abc import Iterable
from typing import Literal

import chess
from msgspec import Struct

from arbiter.play.record import GameRecord, GameWarning, Incident, MoveRecord
from arbiter.rules.clock import Clock
from arbiter.rules.outcome import Ending, Outcome, Result
from arbiter.rules.variant import VARIANTS, VariantName
from arbiter.store.summary import GameSummary

Color = Literal["white", "black"]

_LONGEST_PV = 400


class ScoreView(Struct, frozen=True, gc=False):
    cp: int | None
    mate: int | None


class MoveView(Struct, gc=False):
    ply: int
    uci: str
    san: str
    fen: str
    spent_ms: int | None
    clock_ms: int | None
    score: ScoreView | None = None
    depth: int | None = None
    pv: str | None = None


class ClocksView(Struct, frozen=True):
    white_ms: int | None
    black_ms: int | None
    running: Color | None
    delay_ms: int = 0  # The running clock stands still for this much longer.
    hourglass: bool = False  # What the running clock loses, the other gains.


class BoardView(Struct, kw_only=True):
    """A game under way, with only its latest moves."""

    match: int
    id: str
    number: int
    white: str
    black: str
    ply: int
    turn: Color
    fen: str
    clocks: ClocksView
    moves: list[MoveView]


class OutcomeView(Struct, frozen=True, kw_only=True):
    result: Result
    ending: str  # This is a string, so that the terminal can read the view of a daemon that knows more endings.
    winner: Color | None
    culprit: Color | None
    reason: str

    def __str__(self) -> str:
        return f"{self.result} ({self.reason})"


class IncidentView(Struct, frozen=True, kw_only=True):
    player: str
    cause: str
    fen: str
    white_clock_ms: int | None
    black_clock_ms: int | None
    spent_ms: int | None
    traffic: tuple[str, ...]
    stderr: str
    exit_status: int | None
    answer: str
    late_ms: int | None


class GameView(BoardView, kw_only=True):
    """A game with all its moves."""

    start_fen: str
    variant: str
    controls: dict[Color, str]
    outcome: OutcomeView | None = None
    incident: IncidentView | None = None
    warnings: tuple[GameWarning, ...] = ()


def milliseconds(time_ns: int | None) -> int | None:
    return None if time_ns is None else time_ns // 1_000_000


def color_of(side: bool | None) -> Color | None:
    return None if side is None else "white" if side else "black"


def opposite(color: Color) -> Color:
    return "black" if color == "white" else "white"


def turn_in(fen: str) -> Color:
    return "white" if " w " in fen else "black"


def move_view(ply: int, move: MoveRecord, fen: str) -> MoveView:
    """Show a move, given the position after it. The score is turned to White's side."""
    spent_ms, clock_ms = milliseconds(move.spent_ns), milliseconds(move.clock_ns)
    view = MoveView(ply=ply, uci=move.uci, san=move.san, fen=fen, spent_ms=spent_ms, clock_ms=clock_ms)
    if (info := move.info) is not None:
        view.depth, view.pv = info.depth, info.pv[:_LONGEST_PV] or None
        if info.score is not None:
            for_white = info.score if turn_in(fen) == "black" else -info.score
            view.score = ScoreView(for_white.cp if for_white.mate is None else None, for_white.mate)
    return view


def first_fen(opening_fen: str | None, variant: VariantName) -> str:
    """Give the FEN at which a game's moves begin, with pockets and checks in the one form that clients read."""
    return (
        VARIANTS[variant].position(opening_fen).fen()
        if VARIANTS[variant].own_rules
        else opening_fen or chess.STARTING_FEN
    )


def replayed(start_fen: str, variant: VariantName, moves: Iterable[MoveRecord | str]) -> list[MoveView]:
    """Show each move with the position after it. A move that is a string is a book move in UCI."""
    board, views = VARIANTS[variant].position(start_fen), []
    for ply, move in enumerate(moves, 1):
        if isinstance(move, str):
            move = MoveRecord(move, board.san(chess.Move.from_uci(move)))
        board.push(chess.Move.from_uci(move.uci))
        views.append(move_view(ply, move, board.fen()))
    return views


def outcome_view(outcome: Outcome | None) -> OutcomeView | None:
    if outcome is None:
        return None
    winner, culprit = color_of(outcome.winner), color_of(outcome.culprit)
    return OutcomeView(
        result=outcome.result, ending=outcome.ending, winner=winner, culprit=culprit, reason=outcome.reason
    )


def list_entry(match: int, game: GameSummary) -> dict[str, object]:
    return {
        "match": match,
        "id": str(game.key),
        "number": game.number,
        "white": game.white,
        "black": game.black,
        "result": game.result,
        "ending": game.ending,
        "forfeited_by": color_of(game.forfeited_by),
        "plies": game.plies,
    }


def finished_game(match: int, record: GameRecord) -> GameView:
    """Show a stored game. A record has no final clocks, so each is what its player had after the last move."""
    start_fen = first_fen(record.opening.fen, record.variant)
    moves = replayed(start_fen, record.variant, record.moves)
    fen = moves[-1].fen if moves else start_fen
    left = {"white": Clock(record.white.time), "black": Clock(record.black.time)}
    left_ms = {color: milliseconds(clock.left_after_ns(0)) for color, clock in left.items()}
    left_ms |= {_mover(move): move.clock_ms for move in moves[-2:] if move.clock_ms is not None}
    turn, total_ms = turn_in(fen), sum(milliseconds(clock.remaining_ns) or 0 for clock in left.values())
    is_hourglass, waiting = record.white.time.is_hourglass and record.black.time.is_hourglass, opposite(turn)
    if is_hourglass:  # The two clocks always add up to the same time.
        left_ms[turn] = total_ms - (left_ms[waiting] or 0)
    if record.outcome.ending is Ending.TIME:
        left_ms |= {turn: 0, waiting: total_ms} if is_hourglass else {turn: 0}
    return GameView(
        match=match,
        id=str(record.key),
        number=record.number,
        white=record.white.name,
        black=record.black.name,
        ply=len(moves),
        turn=turn,
        fen=fen,
        clocks=ClocksView(left_ms["white"], left_ms["black"], None, hourglass=is_hourglass),
        moves=moves,
        start_fen=start_fen,
        variant=record.variant,
        controls={"white": str(record.white.time), "black": str(record.black.time)},
        outcome=outcome_view(record.outcome),
        incident=None if record.incident is None else _incident_view(record.incident),
        warnings=record.warnings,
    )


def _mover(move: MoveView) -> Color:
    return "black" if turn_in(move.fen) == "white" else "white"


def _incident_view(incident: Incident) -> IncidentView:
    return IncidentView(
        player=incident.player,
        cause=incident.cause,
        fen=incident.fen,
        white_clock_ms=milliseconds(incident.white_clock_ns),
        black_clock_ms=milliseconds(incident.black_clock_ns),
        spent_ms=milliseconds(incident.spent_ns),
        traffic=incident.traffic,
        stderr=incident.stderr,
        exit_status=incident.exit_status,
        answer=incident.answer,
        late_ms=milliseconds(incident.late_ns),
    )
