"""The engine's side of UCI."""

from contextlib import suppress

import chess

from arbiter.engines.builtin.game import Game
from arbiter.engines.builtin.limits import DEFAULT_MOVE_MS, SearchLimits, share_of_clock_ms, share_of_move_time_ms
from arbiter.engines.builtin.session import SEED, Session, Thought
from arbiter.engines.builtin.stdio import StandardStreams
from arbiter.protocol.options import Option
from arbiter.protocol.search import Info, Score
from arbiter.protocol.uci.commands import Bare, Go, Position, SetOption, parse
from arbiter.protocol.uci.info import info_line
from arbiter.protocol.uci.replies import BestMove, Id, Ok, option_line
from arbiter.rules.variant import CHESS960, STANDARD

_OPTIONS = (SEED, Option("Ponder", "check", "false"), Option("UCI_Chess960", "check", "false"))
_NO_MOVE = BestMove("0000")


class UciSession(Session):
    def __init__(self, console: StandardStreams, kind: str) -> None:
        super().__init__(console, kind)
        self._variant = STANDARD
        self._position = Position()
        self._game: Game | None = Game()  # None after a position that is not legal.
        self._pondering = False
        self._time_ms: float | None = None

    def obey(self, line: str) -> None:
        match parse(line):
            case Bare("uci"):
                ids = Id("name", self.name).line(), Id("author", "the Chess Arbiter project").line()
                self.console.write(*ids, *map(option_line, _OPTIONS), Ok("uciok").line())
            case Bare("isready"):
                self.console.write(Ok("readyok").line())
            case Bare("ucinewgame"):
                self._set_position(Position())
            case SetOption(name, value):
                self._set_option(name.lower(), value)
            case Position() as position:
                self._set_position(position)
            case Go() as go:
                self.console.write(self._go(go).line())

    def obey_while_thinking(self, line: str, thought: Thought) -> None:
        match parse(line):
            case Bare("stop"):
                thought.stopped = True
            case Bare("ponderhit") if self._pondering:
                self._pondering = False
                self.start_clock(thought, self._time_ms)
            case Bare("quit") | Go():
                self.put_off(line, thought)
            case _:
                self.obey(line)  # The search has its own board.

    def report(self, info: Info) -> None:
        self.console.write(info_line(info))

    def _set_option(self, name: str, value: str | None) -> None:
        if name == "seed" and not self.set_seed(value):
            self.report(Info(string=f"Seed must be a whole number from {SEED.minimum} to {SEED.maximum}"))
        elif name == "uci_chess960":
            self._variant = CHESS960 if (value or "").lower() == "true" else STANDARD
            self._game = None
            self._set_position(self._position)

    def _set_position(self, position: Position) -> None:
        known, game = self._position, self._game
        self._position, self._game = position, None
        played = len(known.moves)
        try:
            if game is None or position.fen != known.fen or position.moves[:played] != known.moves:
                game, played = (
                    Game(position.fen, self._variant),
                    0,
                )
            for token in position.moves[played:]:
                game.push(game.parse(token))
        except ValueError as error:
            self.report(Info(string=f"position refused: {str(error)[:200]}"))
        else:
            self._game = game

    def _go(self, go: Go) -> BestMove:
        game, thought = self._game, Thought(open_ended=True)
        self._pondering = go.ponder and not go.infinite
        self._time_ms = _time_ms(go, chess.WHITE if game is None else game.board.turn)
        if not go.ponder and not go.infinite:
            self.start_clock(thought, self._time_ms)
        if game is None:
            self.wait_for_end(thought)
            return _NO_MOVE
        if not any(game.board.generate_legal_moves()):
            self.report(Info(Score(0, 0) if game.board.is_check() else Score(0), depth=0))
        moves = self.think(game, SearchLimits(go.depth, go.nodes, go.mate, _legal_moves(game, go.searchmoves)), thought)
        return BestMove(*(move.uci() for move in moves[:2])) if moves else _NO_MOVE


def _time_ms(go: Go, side: chess.Color) -> float | None:
    remaining_ms, increment_ms = (go.wtime, go.winc) if side == chess.WHITE else (go.btime, go.binc)
    shares = []
    if remaining_ms is not None:
        shares.append(share_of_clock_ms(remaining_ms, increment_ms, go.movestogo))
    if go.movetime is not None:
        shares.append(share_of_move_time_ms(go.movetime))
    return min(shares, default=DEFAULT_MOVE_MS if go.depth is go.nodes is go.mate is None else None)


def _legal_moves(game: Game, tokens: tuple[str, ...]) -> tuple[chess.Move, ...]:
    moves = []
    for token in dict.fromkeys(tokens):
        with suppress(ValueError):
            moves.append(game.parse(token))
    return tuple(moves)
