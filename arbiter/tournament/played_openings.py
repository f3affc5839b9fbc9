"""Lets a run go on after a bad entry. The mended book must give every stored game the opening that the game had."""

from arbiter.config.tables.model import Config
from arbiter.errors import InputError
from arbiter.play.spec import Opening
from arbiter.store.database import Store
from arbiter.tournament.openings import Book
from arbiter.tournament.schedule import ScheduledGame
from arbiter.tournament.schedules import make_schedule


def opening_in_run(book: Book, scheduled: ScheduledGame, *, resumable: bool) -> Opening:
    """Read a game's opening. Raises InputError, which says how to go on if the run has a store."""
    try:
        return book.opening(scheduled.opening)
    except InputError as error:
        if not resumable:
            raise
        raise InputError(f"{error}\nThe finished games are saved: mend the book, and run again to go on.") from None


def changed_opening(config: Config, book: Book, store: Store) -> str | None:
    """Describe the first stored game that would now get another opening, if there is one. Raises InputError."""
    schedule, unmatched = make_schedule(config.match, len(config.players)), store.count()
    while unmatched and (scheduled := schedule.next_game()) is not None:
        if (record := store.record(scheduled.key)) is None:
            continue
        was, now = record.opening, book.opening(scheduled.opening)
        if (was.fen, was.moves) != (now.fen, now.moves):
            advice = ""
            if config.openings.order == "random" and book.size is not None:
                advice = "; a random order depends on the number of entries, so replace a bad one and delete none"
            return f"game {record.number} would now get another opening{advice}"
        schedule.record(scheduled, record.outcome.result)
        unmatched -= 1
    return f"{unmatched} stored games are not in the schedule" if unmatched else None
