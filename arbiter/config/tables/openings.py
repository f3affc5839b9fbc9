"""The `[openings]` table."""

from collections.abc import Iterator
from typing import Annotated, Literal

from arbiter.config.tables.table import ConfigTable, Mistake, doc, line_doc, path_doc
from arbiter.config.tables.time import Time

BookFormat = Literal["epd", "pgn", "polyglot"]


class Openings(ConfigTable, frozen=True):
    """Where games start."""

    file: Annotated[str | None, path_doc("An EPD, FEN, PGN or Polyglot book, also gzipped or zipped.")] = None
    format: Annotated[BookFormat | None, doc("Left out, it is detected. A list of FENs is epd.")] = None
    order: Annotated[
        Literal["sequential", "random"], doc("The file's order, or a shuffle decided by the match's seed.")
    ] = "sequential"
    shuffle_like: Annotated[
        Literal["cutechess", "fastchess"] | None, doc("Shuffle as that program does with the same seed.")
    ] = None
    start: Annotated[int, doc("The place in that order at which to begin, from 1.", ge=1, le=10**15)] = 1
    count: Annotated[int, doc("Go back to start after this many openings.", ge=1, le=10**15)] | None = None
    reset_counters: Annotated[bool, doc("Pass over the two move counters of each FEN in a book.")] = False
    plies: Annotated[int, doc("Play at most this many half-moves of each opening.", ge=0, le=10**6)] | None = None
    fen: Annotated[str, doc("One position for every game, in place of a file.", max_length=1000)] | None = None
    moves: (
        Annotated[str, doc('Moves for every game, in place of a file: "1. e4 e5" or "e2e4 e7e5".', max_length=100_000)]
        | None
    ) = None
    double_chess960: Annotated[bool, doc("Draw White's and Black's Chess960 start separately.")] = False
    random_plies: Annotated[
        int, doc("Add this many random half-moves to the start, or to each opening of the book.", ge=0, le=100)
    ] = 0
    max_score: (
        Annotated[int, doc("Draw the random plies again if the first player's score is beyond this.", ge=0, le=10_000)]
        | None
    ) = None
    score_time: Annotated[Time | None, doc("The limits of the search for max_score; by default the player's.")] = None
    genfens: Annotated[
        bool | str, line_doc("Have the first player make the openings, as in OpenBench. Text is added to the command.")
    ] = False

    @property
    def engine_key(self) -> str | None:
        """The key, if any, by which the openings need the first player's engine."""
        return "genfens" if self.genfens else "max_score" if self.max_score is not None else None

    def mistakes(self) -> Iterator[Mistake]:
        given = [key for key in ("fen", "moves") if getattr(self, key) is not None]
        if self.file is not None:
            for key in given:
                yield Mistake(key, "it takes the place of file; keep one of the two")
        elif self.format is not None:
            yield Mistake("format", 'it describes a book; add file = "..."', depends_on=("file",))
        if self.shuffle_like is not None and self.order != "random":
            yield Mistake("shuffle_like", 'nothing is shuffled; add order = "random"', depends_on=("order",))
        if self.double_chess960 and (given or self.file is not None):
            yield Mistake("double_chess960", "it takes the place of file, fen and moves; keep one of them")
        if self.max_score is not None and not self.random_plies:
            yield Mistake("max_score", "it chooses among random plies; add random_plies", depends_on=("random_plies",))
        if self.score_time is not None and self.max_score is None:
            yield Mistake("score_time", "no opening is scored; add max_score", depends_on=("max_score",))
        if self.genfens:
            plain = Openings()
            for key in ("fen", "moves", "double_chess960", "random_plies", "order", "start", "count", "plies"):
                if getattr(self, key) != getattr(plain, key):
                    yield Mistake(key, "with genfens the engine decides this; keep one of the two")
