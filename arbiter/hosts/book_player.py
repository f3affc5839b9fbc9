"""An engine with a Polyglot book of its own. The arbiter plays the book's moves, and the engine only hears of them."""

from contextlib import ExitStack, closing
from hashlib import blake2b

import trio

from arbiter.engines.runner import EngineSource
from arbiter.engines.spec import EngineSpec
from arbiter.engines.timing import now_ns
from arbiter.errors import InputError, RunError
from arbiter.formats.book_file import BookFile
from arbiter.formats.polyglot import PolyglotFile, weighted_move
from arbiter.play.engine_player import EnginePlayer
from arbiter.play.player import PlayerContext
from arbiter.play.spec import OwnBook
from arbiter.rules import actions
from arbiter.rules.variant import STANDARD


class BookPlayer(EnginePlayer):
    """It looks in the book at each turn, since a game that has left the book may come back to it."""

    _file: PolyglotFile

    def __init__(self, spec: EngineSpec, source: EngineSource, book: OwnBook) -> None:
        super().__init__(spec, source)
        self._book, self._open_files = book, ExitStack()

    async def prepare(self, context: PlayerContext) -> None:
        try:
            self._file = await trio.to_thread.run_sync(_open, self._book.path, self._open_files)
        except InputError as error:  # This is no forfeit, because the engine is not at fault.
            raise RunError(f"the book of {self._spec.name}: {error}") from None
        await super().prepare(context)

    def take_turn(self) -> int:
        if (move := self._book_move()) is None:
            return super().take_turn()
        if self.engine is not None:
            # The engine may be pondering on a position that is now past, which no later move may turn into a hit.
            self.engine.expected = None
        at_ns = now_ns()
        self._context.inbox.act(self._context.side, actions.BookMove(move), at_ns)
        return at_ns

    def abandon(self) -> None:
        self._open_files.close()
        super().abandon()

    def _book_move(self) -> str | None:
        context, depth = self._context, self._book.depth
        board, ply, spec = context.game.board, len(context.game.plies), context.spec
        if depth is not None and ply >= 2 * depth:
            return None
        try:
            choices = self._file.moves(board.position())
        except InputError as error:
            context.inbox.warn(context.side, "book", f"searched by itself, as its book failed: {error}")
            return None
        if not choices:
            return None
        lot = blake2b(f"{spec.seed if spec.book_seed is None else spec.book_seed}:{ply}".encode(), digest_size=8)
        move = weighted_move(choices, int.from_bytes(lot.digest(), "big")).uci()
        # A book's moves may lead round in a circle, and a draw by repetition must be the engine's own choice.
        return move if board.counts_after(move)[0] == 1 else None


def check_book(book: OwnBook) -> None:
    """Raise InputError if the file is no Polyglot book. It blocks."""
    with ExitStack() as open_files:
        _open(book.path, open_files).moves(STANDARD.position())


def _open(path: str, open_files: ExitStack) -> PolyglotFile:
    file = open_files.enter_context(closing(BookFile(path)))
    if not file.is_polyglot():
        raise InputError(f"{path} is not a Polyglot book; a book of PGN or EPD belongs in [openings]")
    return PolyglotFile(file)
