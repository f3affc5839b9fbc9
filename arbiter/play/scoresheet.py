"""Records a game's moves, with what the engines reported on them."""

from contextlib import suppress

from arbiter.engines.search import ReportReader, Search
from arbiter.play.adjudication import adjudicator_class
from arbiter.play.line_picker import picked_lines
from arbiter.play.record import MoveRecord, SearchRecord
from arbiter.play.spec import GameSpec
from arbiter.rules.boards.choice import why_not_compiled
from arbiter.rules.read_only_game import ReadOnlyGame

_MOST_UNREAD_MOVES = 24  # Reading this many takes under a millisecond, during which other games' clocks run.


class ScoreSheet:
    """Turns plies and searches into `MoveRecord`s, as late as possible.

    Just after an engine's search the processor's caches are cold, so reading one move's search costs as much as reading
    the next five. Searches therefore wait until somebody asks for the moves, or until several can be read at once.
    """

    def __init__(self, game: ReadOnlyGame, spec: GameSpec, *, watched: bool) -> None:
        self._plies, self._patterns = game.plies, spec.match_lines
        self._reading = adjudicator_class(spec.adjudication).score_reading(spec.adjudication)
        self._reader = _compiled_reader()
        # Only spectators need a search's text, unless the config asks for PVs.
        self._keeps_text, self._stores_text = spec.keep_pv or watched, spec.keep_pv
        self._moves = [MoveRecord(ply.uci, ply.san) for ply in game.plies]
        self._unread: list[Search | None] = []

    def note(self, search: Search | None) -> None:
        """Take the search behind the move that the game has just played."""
        self._unread.append(search)

    def keep_up(self) -> None:
        """Read the waiting searches if they are many or large. Call this when no player is waiting for the referee."""
        unread = self._unread
        if len(unread) >= _MOST_UNREAD_MOVES or (unread and unread[-1] is not None and unread[-1].is_large):
            self.moves()

    def restore(self, move: MoveRecord) -> None:
        """Take the record of a saved game's move, which the game has just replayed."""
        self.moves().append(move)

    def moves(self) -> list[MoveRecord]:
        """Return all moves so far, the book moves first."""
        moves = self._moves
        for search in self._unread:
            ply = self._plies[len(moves)]
            moves.append(move := MoveRecord(ply.uci, ply.san, ply.spent_ns, ply.clock_ns))
            if search is not None:
                if (info := search.summary(self._reading, self._reader)) is not None:
                    if not self._keeps_text:
                        info.pv = info.string = ""
                    move.info = SearchRecord.of(info)
                if self._patterns:
                    move.lines = picked_lines(self._patterns, search.lines())
        self._unread.clear()
        return moves

    def close(self) -> list[MoveRecord]:
        """Return the moves as they are to be stored."""
        moves = self.moves()
        for move in moves if self._keeps_text and not self._stores_text else ():
            if move.info is not None:
                move.info.pv = move.info.string = ""
        return moves


def _compiled_reader() -> ReportReader | None:
    if why_not_compiled() is None:
        with suppress(ImportError):  # A working copy may have an extension that was built from older code.
            from arbiter.rules.boards._compiled import last_reports

            return last_reports
    return None
