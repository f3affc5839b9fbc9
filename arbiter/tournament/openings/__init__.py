"""The openings of a run: their sources, and the order in which they are played. arbiter.formats reads the files."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial

from arbiter.config.like import imitation_of
from arbiter.config.tables.openings import Openings
from arbiter.errors import InputError
from arbiter.formats.book_file import BookFile
from arbiter.rules.variant import CHESS960, VARIANTS, Variant, VariantName
from arbiter.tournament.openings.book import Book, Source
from arbiter.tournament.openings.starts import Chess960Starts, SingleOpening
from arbiter.tournament.seeded_hash import shuffled

__all__ = ["Book", "open_book"]


def open_book(openings: Openings, variant_name: VariantName, seed: int) -> Book:
    """Open and index the book that a config names. `Book.check` then looks for bad entries. Raises InputError."""
    variant = VARIANTS[variant_name]
    if openings.double_chess960 and variant != CHESS960:
        raise InputError('openings.double_chess960: it needs variant = "chess960" in [rules]')
    source: Source
    shuffle = openings.order == "random"
    with ExitStack() as on_failure:
        if openings.file is not None:
            source = _file_source(on_failure.enter_context(closing(BookFile(openings.file))), openings, variant, seed)
        elif variant == CHESS960 and openings.fen is None and openings.moves is None:
            source, shuffle = Chess960Starts(double=openings.double_chess960), True
        else:
            source = SingleOpening(openings, variant)
        order = _shuffle(source.size, seed, openings) if shuffle and source.size else None
        book = Book(source, first=openings.start - 1, shuffle=order, count=openings.count)
        book.push(on_failure.pop_all())  # From here on, closing the book closes its file.
    return book


def _shuffle(size: int, seed: int, openings: Openings) -> Callable[[int], int]:
    if openings.shuffle_like is None:
        return partial(shuffled, size=size, seed=seed, occasion="openings")
    return imitation_of(openings.shuffle_like).shuffle(size, seed)


def _file_source(file: BookFile, openings: Openings, variant: Variant, seed: int) -> Source:
    """Make the source for a file. Only the reader of its format is imported, so that a run starts quickly."""
    kind = openings.format or file.detect_format()
    if kind == "polyglot":
        from arbiter.tournament.openings.polyglot import PolyglotLines

        return PolyglotLines(file, variant, openings.plies, seed)

    from arbiter.tournament.openings.text_index import TextIndex

    if kind == "pgn":
        from arbiter.formats.pgn_openings import PgnSyntax

        return TextIndex(file, PgnSyntax(variant, openings.plies))

    from arbiter.formats.epd import EpdSyntax

    return TextIndex(file, EpdSyntax(variant, openings.plies, reset_counters=openings.reset_counters))
