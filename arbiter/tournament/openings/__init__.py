"""The openings of a run: their sources, and the order in which they are played. arbiter.formats reads the files."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import TYPE_CHECKING

from arbiter.config.like import imitation_of
from arbiter.config.tables.model import Config
from arbiter.config.tables.openings import Openings
from arbiter.errors import InputError
from arbiter.formats.book_file import BookFile
from arbiter.formats.slips import Slips
from arbiter.play.spec import PlayerSpec
from arbiter.rules.variant import CHESS960, VARIANTS, Variant, VariantName
from arbiter.tournament.openings.book import SMALL_BOOK, Book, Source
from arbiter.tournament.openings.gaps import OrderWithGaps
from arbiter.tournament.openings.starts import Chess960Starts, SingleOpening
from arbiter.tournament.seeded_hash import shuffled

if TYPE_CHECKING:
    from arbiter.tournament.openings.from_engine import EngineOpenings

__all__ = ["Book", "engine_openings", "open_book"]


def open_book(openings: Openings, variant_name: VariantName, seed: int) -> Book:
    """Open and index the book that a config names. `Book.check` then looks for bad entries. Raises InputError."""
    variant = VARIANTS[variant_name]
    if openings.double_chess960 and variant != CHESS960:
        raise InputError('openings.double_chess960: it needs variant = "chess960" in [rules]')
    source: Source
    gaps: Sequence[int] = ()
    shuffle, first, slips = openings.order == "random", openings.start - 1, Slips(openings.file or "")
    with ExitStack() as on_failure:
        if openings.file is not None:
            file = on_failure.enter_context(closing(BookFile(openings.file)))
            source, gaps = _file_source(file, openings, variant, seed, slips)
        elif variant == CHESS960 and openings.fen is None and openings.moves is None:
            source, shuffle = Chess960Starts(double=openings.double_chess960), True
        else:
            source = SingleOpening(openings, variant)
        order = _shuffle(source.size + len(gaps), seed, openings) if shuffle and source.size else None
        if gaps and source.size:
            first, order = 0, OrderWithGaps(source.size, gaps, first, order).entry_at
        random_plies = None
        if openings.random_plies:
            from arbiter.tournament.openings.random_plies import RandomPlies

            random_plies = RandomPlies(variant, openings.random_plies, seed)
        book = Book(source, slips, first=first, shuffle=order, count=openings.count, random_plies=random_plies)
        book.push(on_failure.pop_all())  # From here on, closing the book closes its file.
    return book


def engine_openings(config: Config, book: Book, player: PlayerSpec) -> "EngineOpenings | None":
    """Give what takes the place of the book's openings if this player, the first, makes or approves them."""
    if config.openings.engine_key is None:
        return None
    from arbiter.tournament.openings.from_engine import EngineOpenings

    return EngineOpenings(config, book, player)


def _shuffle(size: int, seed: int, openings: Openings) -> Callable[[int], int]:
    if openings.shuffle_like is None:
        return partial(shuffled, size=size, seed=seed, occasion="openings")
    return imitation_of(openings.shuffle_like).shuffle(size, seed)


def _file_source(
    file: BookFile, openings: Openings, variant: Variant, seed: int, slips: Slips
) -> tuple[Source, Sequence[int]]:
    """Make a file's source, and list its gaps. Only its format's reader is imported, so that a run starts quickly."""
    kind = openings.format or file.detect_format()
    if kind == "polyglot":
        if variant.own_rules:
            raise InputError(f"{file.path}: a Polyglot book is for standard chess, not {variant.title}; use PGN or EPD")
        from arbiter.tournament.openings.polyglot import PolyglotLines

        return PolyglotLines(file, variant, openings.plies, seed), ()

    from arbiter.tournament.openings.text_index import TextIndex

    if kind == "pgn":
        from arbiter.formats.pgn.openings import PgnSyntax

        index = TextIndex(file, PgnSyntax(variant, openings.plies), slips)
    else:
        from arbiter.formats.epd import EpdSyntax

        index = TextIndex(file, EpdSyntax(variant, openings.plies, reset_counters=openings.reset_counters), slips)
    # A small book is checked whole, so one with gaps was refused, and has no earlier order to keep.
    return index, index.gaps if (index.size or 0) + len(index.gaps) > SMALL_BOOK else ()
