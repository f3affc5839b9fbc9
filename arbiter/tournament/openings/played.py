"""Checks a book against a run. After a bad entry, the mended book must give every stored game the opening it had."""

from arbiter.config.tables.model import Config
from arbiter.errors import InputError
from arbiter.play.plan import player_specs
from arbiter.play.record import GameRecord
from arbiter.play.spec import Opening
from arbiter.store.set_aside import AmendableStore
from arbiter.tournament.openings import Book
from arbiter.tournament.schedule import ScheduledGame
from arbiter.tournament.schedules import make_schedule, recall_rounds
from arbiter.tournament.schedules.amended import amended_schedule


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


def changed_opening(config: Config, book: Book, store: AmendableStore) -> str | None:
    """Describe the first stored game that would now get another opening, if there is one. Raises InputError."""
    if config.openings.genfens:
        return "the book from which the engine makes them has changed"
    former, unmatched = store.config(), store.count()
    schedule = amended_schedule(former, store) or make_schedule(former.match, len(former.players))
    recall_rounds(schedule, [player.name for player in former.players], store)
    while unmatched and (scheduled := schedule.next_game()) is not None:
        if (record := store.record(scheduled.key)) is None:
            continue
        if change := _other_opening(config, book, record, scheduled.opening):
            return change
        schedule.record(scheduled, record.outcome.result)
        unmatched -= 1
    for record in store.set_aside_records(only_if_may_return=True):
        index = record.key.pair if config.match.repeat else 2 * record.key.pair + record.key.leg
        if change := _other_opening(config, book, record, index):
            return change
    return f"{unmatched} stored games are not in the schedule" if unmatched else None


def _other_opening(config: Config, book: Book, record: GameRecord, index: int) -> str | None:
    was, now = record.opening, book.opening(index)
    # The random plies that an engine approved are not always the first that were drawn.
    end = None if config.openings.max_score is None else -config.openings.random_plies
    if (was.fen, was.moves[:end]) == (now.fen, now.moves[:end]):
        return None
    advice = ""
    if config.openings.order == "random" and book.size is not None:
        advice = "; a random order depends on the number of entries, so replace a bad one and delete none"
    return f"game {record.number} would now get another opening{advice}"
