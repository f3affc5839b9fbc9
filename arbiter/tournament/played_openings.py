"""Checks a book against a run. After a bad entry, the mended book must give every stored game the opening it had."""

from arbiter.config.tables.model import Config
from arbiter.errors import InputError
from arbiter.play.plan import player_specs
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


def refuse_repeats(config: Config, book: Book) -> None:
    """Raise InputError if self-play would go through its openings again, with limits that give the same games."""
    settings, games = config.openings, config.match.games
    if config.match.format != "self-play" or settings.genfens:
        return
    player = player_specs(config)[0]
    if player.seeded or player.book or player.time.stages or player.time.move_time_ns:
        return
    different = min(settings.count or games, games if settings.random_plies else book.size or games)
    if different < games:
        advice = "raise or remove count" if different == settings.count else "add random_plies = 8 to [openings]"
        raise InputError(
            f"openings: self-play would repeat its games, since {games} games have {different} "
            f"opening{'s' * (different > 1)} and no clock; {advice}"
        )


def changed_opening(config: Config, book: Book, store: Store) -> str | None:
    """Describe the first stored game that would now get another opening, if there is one. Raises InputError."""
    if config.openings.genfens:
        return "the book from which the engine makes them has changed"
    schedule, unmatched = make_schedule(config.match, len(config.players)), store.count()
    while unmatched and (scheduled := schedule.next_game()) is not None:
        if (record := store.record(scheduled.key)) is None:
            continue
        was, now = record.opening, book.opening(scheduled.opening)
        # The random plies that an engine approved are not always the first that were drawn.
        end = None if config.openings.max_score is None else -config.openings.random_plies
        if (was.fen, was.moves[:end]) != (now.fen, now.moves[:end]):
            advice = ""
            if config.openings.order == "random" and book.size is not None:
                advice = "; a random order depends on the number of entries, so replace a bad one and delete none"
            return f"game {record.number} would now get another opening{advice}"
        schedule.record(scheduled, record.outcome.result)
        unmatched -= 1
    return f"{unmatched} stored games are not in the schedule" if unmatched else None
