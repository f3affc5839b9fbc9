"""The engine's side of UCI.

After `go ponder` or `go infinite`, UCI forbids `bestmove` until `stop` or `ponderhit`. An answer that comes earlier is
held back here, so the caller may answer at any time, and every `go` gets exactly one `bestmove`.
"""

from collections.abc import Iterator, Sequence

import chess
from msgspec.structs import replace

from arbiter.engines.engine_side import events
from arbiter.engines.engine_side.events import Event, Notice, Purpose, SearchRequest
from arbiter.engines.engine_side.history import History
from arbiter.engines.engine_side.side import CHESS960_OPTION, VARIANT_OPTION, EngineSide, SideSettings, write_moves
from arbiter.engines.spec import ClockReading, Limits
from arbiter.protocol.options import Option
from arbiter.protocol.search import Info
from arbiter.protocol.uci.commands import Bare, Go, Position, SetOption, parse
from arbiter.protocol.uci.info import info_line
from arbiter.protocol.uci.replies import BestMove, Id, Ok, option_line
from arbiter.rules.notation import IllegalMove
from arbiter.rules.timecontrol import NS_PER_MS
from arbiter.rules.variant import CHESS960, STANDARD, Variant, variant_spelled

_NO_MOVE = "0000"
_PLIES_AT_ONCE = 16
_MOST_SEARCHMOVES = 256


class UciSide(EngineSide):
    protocol = "uci"

    def __init__(self, settings: SideSettings) -> None:
        super().__init__(settings)
        self._variant_name, self._shuffled_start = VARIANT_OPTION.default, False
        self._command = Position()  # The last `position`. The next one usually only adds moves to it.
        self._position: History | events.BadPosition = History.start()
        self._unsearched = False  # No `go` has followed the position.
        self._has_searched = self._stopped_before_search = False
        self._open_ended = False  # The last `go` still waits for `stop` or `ponderhit`.
        self._pondered: SearchRequest | None = None
        self._held_answer: str | None = None

    def receive(self, line: str, read_ns: int) -> Iterator[Event]:
        match parse(line):
            case Position() as command:
                yield from self._set_position(command)
                self._unsearched = True
                if self.request is None and isinstance(self._position, History):
                    yield events.PositionShown(self._position, final=False)
            case Go() as go:
                yield from self._go(go, read_ns)
            case Bare("uci"):
                yield Notice.HANDSHAKE
            case Bare("isready"):
                if self.request is None:
                    yield Notice.READY_CHECK
                self._write(Ok("readyok").line())
            case Bare("ucinewgame"):
                yield from self.leave()
                yield from self._set_position(Position())
                yield Notice.NEW_GAME
            case Bare("stop"):
                self._stopped_before_search |= not self._has_searched
                self._release_answer()
                if self.request is not None:
                    yield Notice.MOVE_NOW
            case Bare("ponderhit") if self._open_ended and self._pondered is not None:
                self._open_ended, self._held_answer = False, None
                self.request = replace(self._pondered, purpose=Purpose.MOVE, open_ended=False, read_ns=read_ns)
                yield self.request
            case Bare("ponderhit") if not isinstance(self._position, History):
                self._release_answer()
            case SetOption(name, value) if name.lower() == CHESS960_OPTION.name.lower():
                yield from self._set_variant(self._variant_name, shuffled_start=(value or "").lower() == "true")
            case SetOption(name, value) if name.lower() == VARIANT_OPTION.name.lower():
                yield from self._set_variant(value or "", shuffled_start=self._shuffled_start)
            case SetOption(name, value):
                yield events.OptionChange(name, "" if value == "<empty>" else value)

    def finish_search(self) -> Iterator[Event]:
        self._release_answer()
        yield from super().finish_search()

    def leave(self) -> Iterator[Event]:
        yield from self.finish_search()
        if self._unsearched and isinstance(self._position, History):
            yield events.PositionShown(self._position, final=True)
        self._unsearched = False

    def introduce(self, name: str, options: Sequence[Option]) -> None:
        ids = Id("name", name).line(), Id("author", "the Chess Arbiter project").line()
        self._write(*ids, *map(option_line, options), Ok("uciok").line())

    def move(self, moves: Sequence[chess.Move], claim: tuple[str, str] | None = None) -> None:
        if self.request is not None:
            self._answer(*self._write_moves(self.request.position, moves[:2]).split())

    def refuse(self, reason: str) -> None:
        if reason:
            self.say(reason)
        self.move(())

    def end(self, result: str, reason: str) -> None:
        self.refuse(f"Game over: {result} ({reason})")

    def say(self, text: str) -> None:
        self._write(info_line(Info(string=text)))

    def report(self, info: Info, pv: Sequence[chess.Move]) -> None:
        if self.request is not None:
            self._write(info_line(replace(info, pv=self._write_moves(self.request.position, pv))))

    def offer_draw(self) -> None:
        self.say("Your opponent offers a draw, which a UCI GUI cannot accept. A move declines it.")

    def _set_variant(self, name: str, *, shuffled_start: bool) -> Iterator[Event]:
        if (name, shuffled_start) != (self._variant_name, self._shuffled_start):
            self._variant_name, self._shuffled_start = name, shuffled_start
            yield from self._set_position(self._command, afresh=True)

    def _variant(self) -> Variant:
        """Raises ValueError, so that no position is taken for chess that the controller means for another game."""
        variant = variant_spelled(self._variant_name)
        if variant is None or (variant.own_rules and self._shuffled_start):
            start = " with Chess960" if self._shuffled_start else ""
            raise ValueError(f"the variant {self._variant_name[:40]}{start} is not known")
        return CHESS960 if variant == STANDARD and self._shuffled_start else variant

    def _set_position(self, command: Position, *, afresh: bool = False) -> Iterator[Event]:
        known, position, token = self._command, self._position, ""
        self._command, played = command, len(known.moves)
        try:
            if len(command.moves) > self._settings.max_plies:
                raise ValueError(f"a game has at most {self._settings.max_plies} plies")
            if afresh or not isinstance(position, History) or known != Position(command.fen, command.moves[:played]):
                position, played = self._settings.start(command.fen, self._variant()), 0
            for token in command.moves[played:]:
                position = position.after(token)
                if position.ply_count % _PLIES_AT_ONCE == 0:
                    yield events.Replaying(position)
        except IllegalMove as illegal:
            position = events.BadPosition(str(illegal), token[:20])
        except ValueError as error:
            position = events.BadPosition(str(error)[:200])
        self._position = position

    def _go(self, go: Go, read_ns: int) -> Iterator[Event]:
        yield from self.finish_search()
        # ChessX does not name itself. But it sends `stop` even before its first search, and only FENs without moves.
        self.is_chessx = self._stopped_before_search and self._command.fen is not None and not self._command.moves
        self._has_searched = True
        self._unsearched, self._open_ended, self._pondered = False, go.ponder or go.infinite, None
        if not isinstance(self._position, History):
            yield self._position
            self._answer()
            return
        limits = _limits(go, self._position)
        endless = go.infinite or (not go.ponder and limits.is_endless)
        purpose = Purpose.ANALYSIS if endless else Purpose.PONDER if go.ponder else Purpose.MOVE
        self.request = SearchRequest(
            position=self._position, limits=limits, read_ns=read_ns, purpose=purpose, open_ended=self._open_ended
        )
        if purpose is Purpose.PONDER:
            self._pondered = self.request
        yield self.request

    def _answer(self, token: str = _NO_MOVE, expected: str | None = None) -> None:
        self._close_request()
        self._held_answer = BestMove(token, expected).line()
        if not self._open_ended:
            self._release_answer()

    def _release_answer(self) -> None:
        held, self._held_answer, self._open_ended = self._held_answer, None, False
        if held is not None:
            self._write(held)

    def _write_moves(self, start: History, moves: Sequence[chess.Move]) -> str:
        if self.castling == "standard":  # A legal move already has its variant's notation, so no board is needed.
            return " ".join(move.uci() for move in moves)
        return write_moves(start, moves, self._write_with_chosen_castling)

    def _write_with_chosen_castling(self, board: chess.Board, move: chess.Move) -> str:
        if self.castling == "O-O" and board.is_castling(move):
            return "O-O" if board.is_kingside_castling(move) else "O-O-O"
        return board.uci(move, chess960=True)  # Chess960 writes castling as the king taking its own rook.


def _limits(go: Go, position: History) -> Limits:
    """Convert a `go`. A limit of zero or less becomes the least one, since many engines would take it for none."""

    def positive(number: int | None, unit: int = 1) -> int | None:
        return None if number is None else max(number, 1) * unit

    def clock(time_ms: int | None, increment_ms: int) -> ClockReading | None:
        time_ns, moves_to_go = positive(time_ms, NS_PER_MS), max(go.movestogo or 0, 0) or None
        return None if time_ns is None else ClockReading(time_ns, max(increment_ms, 0) * NS_PER_MS, moves_to_go)

    clocks = clock(go.btime, go.binc), clock(go.wtime, go.winc)
    return Limits(
        own=clocks[position.board.turn],
        other=clocks[not position.board.turn],
        move_time_ns=positive(go.movetime, NS_PER_MS),
        nodes=positive(go.nodes),
        depth=positive(go.depth),
        mate=positive(go.mate),
        searchmoves=tuple(move.uci() for token in go.searchmoves[:_MOST_SEARCHMOVES] for move in position.read(token)),
    )
