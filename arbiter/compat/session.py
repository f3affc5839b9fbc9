"""Plays a stand-in's match, with a console that prints and saves what the peer would."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack, closing

import trio
from msgspec.structs import replace

from arbiter.cli.interrupts import run_until_interrupted
from arbiter.cli.output.background_writer import BackgroundWriter
from arbiter.compat.files import text_writer
from arbiter.compat.imitations import IMITATIONS
from arbiter.config.tables.model import Config
from arbiter.engines.spec import Identity
from arbiter.hosts.host import Host
from arbiter.play.events import Event, GameStarted, OnEvent, ignore
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameSpec
from arbiter.rules.outcome import Ending
from arbiter.store.pgn_file import PgnFile
from arbiter.tournament.observer import RunObserver
from arbiter.tournament.runner import open_match

CRASHES = (Ending.DISCONNECT, Ending.STALL)


class PeerConsole(RunObserver, ABC):
    """Prints and saves each game, and decides when to stop."""

    def __init__(self, config: Config, out: BackgroundWriter) -> None:
        order = config.match.order
        assert order is not None
        self.config, self.out = config, out
        self.schedule = IMITATIONS[order.like].schedule(config.match, order, len(config.players))
        self.names = [player.name for player in config.players]  # These are the names as they are printed.
        self.indexes = {name: index for index, name in enumerate(self.names)}
        self.under_way: dict[int, tuple[GameSpec, int]] = {}  # It maps a number to the game and its start in ms.
        self.files = ExitStack()
        self.pgn: PgnFile | None = None
        self.write_epd: Callable[[str], None] | None = None
        self.scope = trio.CancelScope()

    @abstractmethod
    def begin(self, identities: list[Identity | None]) -> None:
        """Open the files, once the engines have passed their check. No file is touched before this."""

    @abstractmethod
    def conclude(self, record: GameRecord, white: int, black: int) -> None:
        """Print, save and count a finished game, whose players have these indexes."""

    def save_unfinished(self) -> None:
        """Save the games that were cut off. Play is over, and the files are still open."""

    def stop(self) -> None:
        self.scope.cancel()

    def event(self, event: Event) -> None:
        if isinstance(event, GameStarted) and not self.scope.cancel_called:
            spec = event.spec
            self.under_way[spec.number] = spec, time.time_ns() // 10**6
            players = self.versus(spec.white.name, spec.black.name)
            self.out.line(f"Started game {spec.number} of {self.schedule.total} ({players})")

    def finished(self, record: GameRecord) -> None:
        # A game that ends after the stop is dropped, so that the last verdict is about exactly the games in the file.
        if not self.scope.cancel_called:
            self.under_way.pop(record.number, None)
            self.conclude(record, self.indexes[record.white.name], self.indexes[record.black.name])

    def versus(self, white: str, black: str) -> str:
        return f"{self.names[self.indexes[white]]} vs {self.names[self.indexes[black]]}"

    def say_finished(self, record: GameRecord, reason: str) -> None:
        players = self.versus(record.white.name, record.black.name)
        self.out.line(f"Finished game {record.number} ({players}): {record.outcome.result} {{{reason}}}")

    def roster(self, record: GameRecord) -> list[tuple[str, str]]:
        """Return the seven PGN tags that come first."""
        return [
            ("Event", self.config.output.event or "?"),
            ("Site", self.config.output.site or "?"),
            ("Date", time.strftime("%Y.%m.%d", time.localtime(record.started_ms // 1000))),
            ("Round", str(self.schedule.round_of(record.key, record.number))),
            ("White", self.names[self.indexes[record.white.name]]),
            ("Black", self.names[self.indexes[record.black.name]]),
            ("Result", record.outcome.result),
        ]

    def open_files(self, epd: str, *, append_pgn: bool = True, append_epd: bool = True) -> None:
        """Set `pgn` and `write_epd`, for those of the two files that the flags name."""
        if pgn := self.config.output.pgn:
            self._create(pgn, append=append_pgn)
            self.pgn = self.files.enter_context(closing(PgnFile(pgn)))
        if epd:
            self.write_epd = self._create(epd, append=append_epd)
        if self.config.openings.order == "random":
            self.out.line("Indexing opening suite...")

    def _create(self, path: str, *, append: bool) -> Callable[[str], None]:
        return self.files.enter_context(text_writer(path, append=append))


class _PacedHost:
    """Takes no game ahead of its turn, and pauses before each game once any has finished."""

    def __init__(self, host: Host, capacity: int, pause_s: float) -> None:
        self._play, self.check, self.capacity, self._pause_s = host.play, host.check, capacity, pause_s
        self._any_finished = False

    async def play(self, spec: GameSpec, on_event: OnEvent = ignore) -> GameRecord:
        if self._any_finished:
            await trio.sleep(self._pause_s)
        record = await self._play(spec, on_event)
        self._any_finished = True
        return record


def play(console: PeerConsole, *, wait_ms: int = 0) -> bool:
    """Play the console's match, and return whether it ended without an interrupt."""
    # The console writes the files and judges the SPRT in the peer's way, so the run must do neither.
    config = replace(console.config, sprt=None, output=replace(console.config.output, pgn=None, store=None))

    async def play_games() -> None:
        async with runner.start() as checked:
            console.begin(checked.identities)
            # In a knockout each result decides which game comes next, so no game may wait in a worker's queue.
            if wait_ms or config.match.format == "knockout":
                checked.host = _PacedHost(checked.host, config.match.concurrency, wait_ms / 1000)
            with console.scope:
                await checked.play()

    with (
        open_match(config, console, schedule=console.schedule, fixed_programs=False, may_fork=True) as runner,
        console.files,
    ):
        runner.run.sums_searches = False
        completed = run_until_interrupted(play_games)
        console.save_unfinished()
    return completed


def is_due(count: int, interval: int) -> bool:
    """Return whether something that happens every `interval` games is due. An interval of 0 means never."""
    return interval > 0 and count % interval == 0
