"""Where games start: books, single positions and Chess960."""

from collections.abc import Callable
from functools import partial

from arbiter.config.like import imitation_of
from arbiter.config.tables.openings import Openings
from arbiter.errors import InputError
from arbiter.formats.book_file import BookFile, detect_format
from arbiter.rules.variant import CHESS960, VARIANTS, Variant, VariantName
from arbiter.tournament.openings.book import Book, Source
from arbiter.tournament.openings.starts import Chess960Starts, SingleOpening
from arbiter.tournament.seeded_hash import shuffled

__all__ = ["Book", "open_book"]


def open_book(openings: Openings, variant_name: VariantName, seed: int) -> Book:
    """Index the book. `Book.check` then looks for bad entries. Raises InputError."""
    variant = VARIANTS[variant_name]
    if openings.double_chess960 and variant != CHESS960:
        raise InputError('openings.double_chess960: it needs variant = "chess960" in [rules]')
    source: Source
    shuffle = openings.order == "random"
    if openings.file is not None:
        source = _open_file(openings.file, openings, variant, seed)
    elif variant == CHESS960 and openings.fen is None and openings.moves is None:
        source, shuffle = Chess960Starts(double=openings.double_chess960), True
    else:
        source = SingleOpening(openings, variant)
    order = _shuffle(source.size, seed, openings) if shuffle and source.size else None
    return Book(source, first=openings.start - 1, shuffle=order, count=openings.count)


def _shuffle(size: int, seed: int, openings: Openings) -> Callable[[int], int]:
    if openings.shuffle_like is None:
        return partial(shuffled, size=size, seed=seed, occasion="openings")
    return imitation_of(openings.shuffle_like).shuffle(size, seed)


def _open_file(path: str, openings: Openings, variant: Variant, seed: int) -> Source:
    file = BookFile(path)
    try:
        kind = openings.format or detect_format(file)
        if kind == "polyglot":
            from arbiter.tournament.openings.polyglot import PolyglotLines

            return PolyglotLines(file, variant, openings.plies, seed)

        from arbiter.tournament.openings.text_index import TextIndex

        if kind == "pgn":
            from arbiter.formats.pgn_openings import PgnSyntax

            return TextIndex(file, PgnSyntax(variant, openings.plies))

        from arbiter.formats.epd import EpdSyntax

        return TextIndex(file, EpdSyntax(variant, openings.plies, reset_counters=openings.reset_counters))
    except BaseException:
        file.close()
        raise
