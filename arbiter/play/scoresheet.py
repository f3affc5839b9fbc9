"""A game's moves, with what the engines said of them."""

import re

from arbiter.engines.search import Search
from arbiter.play.adjudication import reading
from arbiter.play.record import MoveRecord
from arbiter.play.spec import GameSpec
from arbiter.rules.read_only_game import ReadOnlyGame

_MOST_PICKED_LINES = 16
_MOST_UNREAD_MOVES = 24  # They are read in a fraction of a millisecond, while other clocks run.


class ScoreSheet:
    """It is written up when somebody looks, or several moves at a time: just after an engine's search the
    processor's caches are cold, and the first move costs as much as the next five."""

    def __init__(self, game: ReadOnlyGame, spec: GameSpec, *, watched: bool) -> None:
        self._plies, self._patterns = game.plies, spec.match_lines
        self._reading = reading(spec.adjudication)
        self._keeps_pv, self._watched = spec.keep_pv, watched
        self._moves = [MoveRecord(ply.uci, ply.san) for ply in game.plies]
        self._unread: list[Search | None] = []

    def note(self, search: Search | None) -> None:
        """The game has one more move."""
        self._unread.append(search)

    def keep_up(self) -> None:
        """For a moment at which no player waits for us. A flood of lines is not kept."""
        unread = self._unread
        if len(unread) >= _MOST_UNREAD_MOVES or (unread and unread[-1] is not None and unread[-1].is_large):
            self.moves()

    def restore(self, move: MoveRecord) -> None:
        self.moves().append(move)

    def moves(self) -> list[MoveRecord]:
        """Book moves first."""
        moves = self._moves
        for search in self._unread:
            ply = self._plies[len(moves)]
            moves.append(move := MoveRecord(ply.uci, ply.san, ply.spent_ns, ply.clock_ns))
            if search is not None:
                move.info = search.summary(self._reading)
                if self._patterns:
                    move.lines = self._picked(search)
                if not self._watched:
                    self._trim(move)
        self._unread.clear()
        return moves

    def close(self) -> list[MoveRecord]:
        """The moves as they are saved."""
        moves = self.moves()
        for move in moves if self._watched else ():
            self._trim(move)
        return moves

    def _picked(self, search: Search) -> tuple[str, ...]:
        lines = map(str.strip, search.lines())
        picked = [line for line in lines if any(re.fullmatch(pattern, line) for pattern in self._patterns)]
        return tuple(picked[-_MOST_PICKED_LINES:])

    def _trim(self, move: MoveRecord) -> None:
        if move.info is not None and not self._keeps_pv:
            move.info.pv = move.info.string = ""
