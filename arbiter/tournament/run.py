"""The state of one match or tournament, and the loop that plays the games which its store lacks.

A run may be stopped at any moment, and its games finish in any order. So it keeps no place in the schedule: on opening,
it feeds the stored results to a fresh schedule, and whatever is handed out without a stored result is still to play.
A game is saved before it is counted or shown, so the scoreboard never holds a game that the store lacks.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import trio
from msgspec.structs import replace

from arbiter.config.tables.model import Config
from arbiter.engines.program_files import ProgramChecker
from arbiter.engines.spec import ProgramFile
from arbiter.errors import RunStopped
from arbiter.formats.eco import opening_namer
from arbiter.hosts.host import Host
from arbiter.play.plan import player_specs
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameSpec, PlayerSpec, TunedValues
from arbiter.store.fingerprint import Fingerprint, fingerprint
from arbiter.store.saved_run import SavedRun, open_saved_run
from arbiter.store.summary import GameSummary, summarize
from arbiter.tournament.amending import NO_REPLAYS, FieldAmender, Replays
from arbiter.tournament.observer import RunObserver
from arbiter.tournament.openings import Book, engine_openings, open_book
from arbiter.tournament.openings.played import changed_opening, opening_in_run, refuse_repeats
from arbiter.tournament.programs import play_unchanged, watched_players
from arbiter.tournament.report import Report, amendments_of, build_report, with_engines
from arbiter.tournament.run_warnings import RebuildWarnings, RunCautions
from arbiter.tournament.schedule import Schedule, ScheduledGame
from arbiter.tournament.schedules import (
    armageddon_times,
    can_extend,
    fide_swiss_of,
    pair_next_round,
    recall_rounds,
    schedule_of,
    tuner_of,
)
from arbiter.tournament.schedules.amended import amended_schedule
from arbiter.tournament.scoring.scoreboard import Scoreboard
from arbiter.tournament.scoring.searches import SearchTotals
from arbiter.tournament.scoring.sprt_feed import LONG_STREAK
from arbiter.tournament.seeded_hash import seeded_number

_SEARCHES_SAVED_EVERY = 100  # A reader of the store unpacks the games since then.


class Run:
    def __init__(
        self,
        config: Config,
        book: Book,
        schedule: Schedule,
        saved: SavedRun,
        players: Sequence[PlayerSpec],
        facts: Fingerprint | None,
    ) -> None:
        """Without `facts`, the run's fingerprint, a program that changes causes only a warning."""
        self.config, self.book, self.schedule, self.saved = config, book, schedule, saved
        self.players = players
        self.places_in_config: Sequence[int] = range(len(players))  # Messages count the withdrawn players too.
        self.amendments = amendments_of(saved.store)
        self.notes: list[str] = []  # These lines tell the user how the run was amended on opening.
        self.name_opening = opening_namer(config.output.eco)
        self.resumable = saved.store is not None  # A caller that always starts afresh sets it to False.
        self.cautions = RunCautions(config, facts or {}, saved.store)
        self.scoreboard = Scoreboard([player.name for player in self.players], config.sprt)
        for summary in saved.store.summaries() if saved.store is not None else ():
            self.scoreboard.add(summary)
            self.cautions.add_stored(summary)
        self.searches = SearchTotals() if saved.store is None else SearchTotals.of(saved.store)
        self.sums_searches = True  # A caller that has no store and shows no table of engines sets it to False.
        self._searches_due = 0  # The totals are saved again when they reach this game.
        self.resumed_games = self.scoreboard.games
        self.kept_summaries: list[GameSummary] | None = None  # Set it to a list to have `summaries` without a store.
        self._waiting: list[ScheduledGame] = []
        self._numbers = saved.store.unused_numbers() if saved.store is not None and saved.store.has_begun() else None
        self._unsaved: list[tuple[ScheduledGame, GameRecord]] = []
        self._rebuilds = RebuildWarnings(players if facts is None else ())
        self._saved_cautions: int | None = None  # The store has this many of them, if it was written in this session.
        self._engine_openings = engine_openings(config, book, players[0])
        self._skip_stored()
        self.fide_director = None
        if (fide := fide_swiss_of(schedule)) is not None:
            from arbiter.tournament.fide_director import FideDirector

            self.fide_director = FideDirector(config, fide, saved.store, self.cautions)

    @property
    def decided(self) -> bool:
        """Whether an SPRT has reached its verdict."""
        status = self.scoreboard.sprt
        return status is not None and status.verdict is not None

    @property
    def finished(self) -> bool:
        return self.decided or self.schedule.finished

    def summaries(self) -> Iterable[GameSummary]:
        """Return every finished game, from the store, which must still be open, or else from `kept_summaries`."""
        if self.saved.store is not None:
            return self.saved.store.summaries()
        assert self.kept_summaries is not None, "a run without a store remembers its games only if it is asked to"
        return self.kept_summaries

    def report(self) -> Report:
        report = build_report(self.config.name, self.scoreboard, self.schedule, self.cautions.all)
        return replace(with_engines(report, self.searches), amendments=self.amendments)

    async def play(self, host: Host, observer: RunObserver | None = None) -> None:
        """Play the missing games. If this is cancelled, finished games are saved and the others leave no trace."""
        observer = observer or RunObserver()
        under_way, progress, programs = 0, trio.Event(), ProgramChecker()
        feed = self.scoreboard.sprt_feed
        former_alarms = 0 if feed is None else feed.alarms

        def has_new_streak() -> bool:
            return feed is not None and feed.alarms > former_alarms

        async def play_one(scheduled: ScheduledGame) -> None:
            spec = self.game_spec(scheduled)
            if (source := self._engine_openings) is not None:
                spec = replace(spec, opening=await source.opening(scheduled.opening, host, observer.warned))
            record = await play_unchanged(host, spec, observer.event, programs)
            record = self.name_opening(record)
            self._unsaved.append((scheduled, replace(record, run_id=self.saved.run_id_of(record))))
            progress.set()

        try:
            async with trio.open_nursery() as nursery:
                while not self.decided:
                    await pair_next_round(self.schedule)
                    if self.fide_director is not None:
                        await self.fide_director.prepare(observer.warned)
                    # After a streak of forfeits, the games under way are played out. If they were left as gaps, a
                    # mended engine would cut the streak into short ones, which the SPRT counts.
                    while not has_new_streak() and under_way < host.capacity and (scheduled := self._next_game()):
                        under_way += 1
                        nursery.start_soon(play_one, scheduled)
                    if not under_way:
                        break
                    await progress.wait()
                    progress = trio.Event()
                    under_way -= await self._save(observer, alone=host.capacity == 1)
                nursery.cancel_scope.cancel()
        finally:
            await self._save(observer, alone=host.capacity == 1)
        if has_new_streak() and not self.decided:
            raise self._streak_error()
        if self.config.sprt is not None and not self.decided:
            advice = "; raise it and run again to go on" if self.resumable and can_extend(self.config.match) else ""
            observer.warned("no-verdict", f"the SPRT has no verdict at match.games = {self.config.match.games}{advice}")

    def game_spec(self, scheduled: ScheduledGame) -> GameSpec:
        config = self.config
        white, black = self.players[scheduled.white], self.players[scheduled.black]
        if scheduled.armageddon:
            white_time, black_time = armageddon_times(config.match, white.time, black.time)
            white, black = replace(white, time=white_time), replace(black, time=black_time)
        return GameSpec(
            white=white,
            black=black,
            key=scheduled.key,
            number=scheduled.number,
            opening=opening_in_run(self.book, scheduled, resumable=self.resumable),
            rules=config.rules,
            adjudication=config.adjudication,
            checks=config.checks,
            seed=seeded_number(config.match.seed, "engines", str(scheduled.key)) % 2**31,
            keep_pv="pv" in config.output.details,
            armageddon=scheduled.armageddon,
            match_lines=config.output.match_lines,
            tuned=self._tuned_values(scheduled),
            # Games that share an opening draw alike, so two engines with one book play each line with both colours.
            book_seed=seeded_number(config.match.seed, "books", scheduled.opening)
            if white.book or black.book
            else None,
        )

    def _tuned_values(self, scheduled: ScheduledGame) -> TunedValues | None:
        if (tuner := tuner_of(self.schedule)) is None:
            return None
        sides = tuner.sides(scheduled.key.pair)
        return TunedValues(tuner.names, sides[scheduled.white], sides[scheduled.black])

    def _streak_error(self) -> RunStopped:
        culprits = [
            f"{name} has forfeited {causes.total()} ({', '.join(causes)})"
            for name, causes in self.scoreboard.forfeits.items()
        ]
        return RunStopped(
            f"the SPRT is stopped without a verdict, because {LONG_STREAK} games in a row were forfeited\n"
            f"Of {self.scoreboard.games} games, {' and '.join(culprits)}.",
            remedy="Remove the cause and run again to go on; the SPRT leaves those games out. "
            "If that takes another program or other settings, use --fresh.",
        )

    def _skip_stored(self) -> None:
        """Give the schedule every stored result, and keep the unplayed games between them in `_waiting`."""
        store, unmatched, scheduled = self.saved.store, self.resumed_games, None
        if store is not None:
            recall_rounds(self.schedule, [player.name for player in self.players], store)
        while store is not None and unmatched and (scheduled := self.schedule.next_game()) is not None:
            result = store.result_of(scheduled.key)
            if result is None:
                self._waiting.append(scheduled)
            else:
                self.schedule.record(scheduled, result)
                unmatched -= 1
        if store is not None and scheduled is not None and self._engine_openings is not None:
            self._engine_openings.recall(store, [*self._waiting, scheduled])
        self._waiting.reverse()

    def _next_game(self) -> ScheduledGame | None:
        scheduled = self._waiting.pop() if self._waiting else self.schedule.next_game()
        if scheduled is None or self._numbers is None:
            return scheduled
        # Raising `match.games` can move stored games to other places in the schedule, but they keep their numbers. So
        # a missing game takes the lowest unused number, which is the schedule's own if nothing has moved.
        return replace(scheduled, number=next(self._numbers))

    async def _save(self, observer: RunObserver, *, alone: bool) -> int:
        """Save all finished games in one transaction, and return how many they were.

        With `alone`, no other game is under way, so blocking the loop costs no engine any time.
        """
        batch, self._unsaved = self._unsaved, []
        games = [(record, summarize(record)) for _, record in batch]
        if games and (alone or (self.saved.store is None and self.saved.pgn is None)):
            self.saved.save(games)
        elif games:
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(self.saved.save, games)
        for (scheduled, record), (_, summary) in zip(batch, games, strict=True):
            if (fide := fide_swiss_of(self.schedule)) is not None:
                fide.note_game(record)
            self.schedule.record(scheduled, summary.result)
            self.scoreboard.add(summary)
            if self.sums_searches:
                self.searches.add(record)
            if self.kept_summaries is not None:
                self.kept_summaries.append(summary)
            observer.finished(record)
            for caution in (*self.cautions.after(record, summary), *self._rebuilds.after(summary)):
                observer.warned(caution.kind, caution.message)
        if games and self.saved.store is not None and self._saved_cautions != len(self.cautions.all):
            self._saved_cautions = len(self.cautions.all)
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(partial(self.saved.store.save, cautions=self.cautions.all))
        if games and self.saved.store is not None and self.searches.last_id >= self._searches_due:
            self._searches_due = self.searches.last_id + _SEARCHES_SAVED_EVERY
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(partial(self.saved.store.save, searches=self.searches))
        if slips := self.book.slips.take_warning():  # A large book's entries are read only when their turn comes.
            observer.warned("book-slips", slips)
        return len(batch)


@contextmanager
def open_run(
    config: Config,
    *,
    fresh: bool = False,
    schedule: Schedule | None = None,
    label: str = "",
    fixed_programs: bool = True,
    replays: Replays = NO_REPLAYS,
) -> Iterator[Run]:
    """Open a config's book, store and PGN file. Raises InputError.

    A file whose setting in `[output]` is None is not kept. `fresh` sets a saved run aside, and `schedule` takes the
    place of the config's own. `label` is as for `open_saved_run`. With `fixed_programs`, the run stops if a file of an
    engine changes. A stored run is amended to the config's players and by the `replays`, unless `schedule` is given.
    """
    amender = FieldAmender(config, replays) if schedule is None else None
    places = [place for place, player in enumerate(config.players) if not player.withdrawn]
    config = config.without_withdrawn()
    schedule = schedule or schedule_of(config)
    with open_book(config.openings, config.rules.variant, config.match.seed) as book:
        book.check(schedule.total)
        refuse_repeats(config, book)
        opening_namer(config.output.eco)  # A bad catalogue is refused before any file is touched.
        compare = partial(changed_opening, config, book)
        files: dict[str, ProgramFile] = {}
        players = watched_players(config, files) if fixed_programs else player_specs(config)
        facts = fingerprint(config, book.fingerprint, files) if fixed_programs else None
        # A tune's steps depend on its length, except by weather-factory's rule.
        extendable = can_extend(config.match) and (config.tune is None or config.tune.rule == "weather-factory")
        first = book.opening(0)
        with open_saved_run(
            config,
            book.fingerprint,
            compare,
            fresh=fresh,
            extendable=extendable,
            first_opening=" ".join((first.fen or "", *first.moves)),
            label=label,
            facts=facts,
            amender=amender,
        ) as saved:
            run = Run(config, book, amended_schedule(config, saved.store) or schedule, saved, players, facts)
            run.places_in_config, run.notes = places, amender.notes if amender else []
            yield run
