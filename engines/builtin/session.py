"""What the UCI and XBoard sessions share: running a search while listening to the controller."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass

import chess

from arbiter.engines.builtin.game import Game
from arbiter.engines.builtin.limits import SearchLimits
from arbiter.engines.builtin.search import BestLine, random_lines, searched_lines
from arbiter.engines.builtin.stdio import StandardStreams
from arbiter.protocol.options import Option
from arbiter.protocol.search import Info
from arbiter.protocol.text import integer

_MAX_SEED = 2**31 - 1
SEED = Option("Seed", "spin", "0", 0, _MAX_SEED)
_GRACE_NS = 500_000_000  # For a search to finish when `quit` or more work is waiting, as in a piped script.


@dataclass(slots=True)
class Thought:
    """A search under way, as the controller's commands steer it."""

    open_ended: bool = False  # Pondering or analysing: it is not over until the controller says so.
    deadline_ns: int | None = None
    stopped: bool = False
    abandoned: bool = False  # Its move is no longer wanted.

    def end_by(self, deadline_ns: int) -> None:
        self.deadline_ns = deadline_ns if self.deadline_ns is None else min(self.deadline_ns, deadline_ns)


class Session(ABC):
    def __init__(self, console: StandardStreams, kind: str) -> None:
        self.console = console
        self.name = f"Chess Arbiter {kind}"
        self._lines = random_lines if kind == "random" else searched_lines
        self._seed = 0
        self._put_off: str | None = None

    @abstractmethod
    def obey(self, line: str) -> None:
        """Act on a line while idle."""

    @abstractmethod
    def obey_while_thinking(self, line: str, thought: Thought) -> None: ...

    @abstractmethod
    def report(self, info: Info) -> None: ...

    def next_line(self) -> str:
        line, self._put_off = self._put_off, None
        return self.console.read() if line is None else line

    def put_off(self, line: str, thought: Thought) -> None:
        """Keep a line, and all after it, until the search is over; and see that this is soon."""
        self._put_off = line
        thought.stopped |= thought.open_ended
        thought.end_by(time.perf_counter_ns() + _GRACE_NS)

    @property
    def has_put_off(self) -> bool:
        return self._put_off is not None

    def set_seed(self, text: str | None) -> bool:
        """Whether the text was a seed."""
        seed = integer((text or "").strip())
        if seed is None or not 0 <= seed <= _MAX_SEED:
            return False
        self._seed = seed
        return True

    def start_clock(self, thought: Thought, time_ms: float | None) -> None:
        """Let a search run for a time, counted from the arrival of the last line."""
        thought.open_ended = False
        if time_ms is not None:
            thought.end_by(self.console.received_ns + int(time_ms * 1_000_000))

    def think(self, game: Game, limits: SearchLimits, thought: Thought) -> tuple[chess.Move, ...]:
        """Search until the limits or the controller end it. The line is empty if there is no legal move."""
        started_ns = time.perf_counter_ns()
        board = game.board.copy(stack=False)

        def should_stop() -> bool:
            while not thought.stopped and self._put_off is None and self.console.has_line():
                self.obey_while_thinking(self.console.read(), thought)
            return thought.stopped or (
                thought.deadline_ns is not None and time.perf_counter_ns() >= thought.deadline_ns
            )

        best = BestLine(())
        if any(board.generate_legal_moves()):
            for best in self._lines(game, limits, self._seed, should_stop):
                if best.score is not None:
                    self.report(self._info(board, best, time.perf_counter_ns() - started_ns))
        self.wait_for_end(thought)
        return best.moves

    def wait_for_end(self, thought: Thought) -> None:
        while thought.open_ended and not thought.stopped:
            self.obey_while_thinking(self.console.read(), thought)

    def notation(self, board: chess.Board, move: chess.Move) -> str:
        return board.uci(move)

    def _info(self, board: chess.Board, line: BestLine, spent_ns: int) -> Info:
        board = board.copy(stack=False)
        tokens = []
        for move in line.moves:
            tokens.append(self.notation(board, move))
            board.push(move)
        nps = line.nodes * 1_000_000_000 // max(spent_ns, 1)
        return Info(
            line.score, line.depth, nodes=line.nodes, nps=nps, time_ms=spent_ns // 1_000_000, pv=" ".join(tokens)
        )
