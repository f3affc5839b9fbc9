"""Playing a stand-in's config, with a console that speaks for the peer."""

import os
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

import trio
from msgspec.structs import replace

from arbiter.cli.background_writer import BackgroundWriter
from arbiter.cli.interrupts import run_until_interrupted
from arbiter.cli.main import is_closed_pipe, tolerate_any_text
from arbiter.compat.imitations import IMITATIONS
from arbiter.config.parsing.paths import identity
from arbiter.config.tables.model import Config
from arbiter.engines.spec import Identity
from arbiter.errors import ArbiterError, InputError, first_cause
from arbiter.hosts.choice import prepare_host
from arbiter.hosts.host import Host
from arbiter.play.events import Event, GameStarted, OnEvent, ignore
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameSpec, Opening, PlayerSpec
from arbiter.protocol.text import one_line
from arbiter.rules.outcome import Ending
from arbiter.rules.ruleset import RuleSet
from arbiter.store.pgn_file import PgnFile
from arbiter.tournament.observer import RunObserver
from arbiter.tournament.run import open_run

CRASHES = (Ending.DISCONNECT, Ending.STALL)


class Console(RunObserver, ABC):
    """Prints and saves each game, and decides when to stop."""

    def __init__(self, config: Config, out: BackgroundWriter) -> None:
        order = config.match.order
        assert order is not None
        self.config, self.out = config, out
        self.schedule = IMITATIONS[order.like].schedule(config.match, order, len(config.players))
        self.names = [player.name for player in config.players]  # As they are shown.
        self.indexes = {name: index for index, name in enumerate(self.names)}
        self.under_way: dict[int, tuple[GameSpec, int]] = {}  # By number, with the start in ms since 1970.
        self.files = ExitStack()
        self.scope = trio.CancelScope()

    @abstractmethod
    def begin(self, identities: list[Identity | None]) -> None:
        """The engines are fit to play. No file is touched before this."""

    @abstractmethod
    def conclude(self, record: GameRecord, white: int, black: int) -> None: ...

    def save_unfinished(self) -> None:
        """Play is over, and the files are still open."""

    def stop(self) -> None:
        self.scope.cancel()

    def event(self, event: Event) -> None:
        if isinstance(event, GameStarted) and not self.scope.cancel_called:
            spec = event.spec
            self.under_way[spec.number] = spec, time.time_ns() // 10**6
            players = self.versus(spec.white.name, spec.black.name)
            self.out.line(f"Started game {spec.number} of {self.schedule.total} ({players})")

    def finished(self, record: GameRecord) -> None:
        if not self.scope.cancel_called:  # Or the last verdict would not be the one on the games in the file.
            self.under_way.pop(record.number, None)
            self.conclude(record, self.indexes[record.white.name], self.indexes[record.black.name])

    def versus(self, white: str, black: str) -> str:
        return f"{self.names[self.indexes[white]]} vs {self.names[self.indexes[black]]}"

    def say_finished(self, record: GameRecord, reason: str) -> None:
        players = self.versus(record.white.name, record.black.name)
        self.out.line(f"Finished game {record.number} ({players}): {record.outcome.result} {{{reason}}}")

    def open_pgn(self, *, append: bool = True) -> PgnFile | None:
        path = self.config.output.pgn
        if path is None:
            return None
        self.open_text(path, append=append)
        return self.files.enter_context(closing(PgnFile(path)))

    def open_text(self, path: str, *, append: bool = True) -> Callable[[str], None]:
        book = self.config.openings.file
        if book is not None and identity(path) == identity(book):
            raise InputError(f"{path} is also the opening book; name another file")
        with file_errors(path):
            os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
            file = self.files.enter_context(open(path, "ab" if append else "wb", buffering=0))  # noqa: SIM115

        def write(text: str) -> None:
            with file_errors(path):
                file.write(text.encode("utf-8", "replace"))

        return write


class _PacedHost:
    """Takes no game ahead of its turn, and pauses before each but the first ones."""

    def __init__(self, host: Host, capacity: int, pause_s: float) -> None:
        self._host, self.capacity, self._pause_s = host, capacity, pause_s
        self._any_finished = False

    async def check(self, player: PlayerSpec, rules: RuleSet, opening: Opening) -> Identity | None:
        return await self._host.check(player, rules, opening)

    async def play(self, spec: GameSpec, on_event: OnEvent = ignore) -> GameRecord:
        if self._any_finished:
            await trio.sleep(self._pause_s)
        record = await self._host.play(spec, on_event)
        self._any_finished = True
        return record


def play(console: Console, *, wait_ms: int = 0) -> bool:
    """Whether it ended without an interrupt. The console keeps the files and judges the test, so the run does not."""
    config = replace(console.config, sprt=None, output=replace(console.config.output, pgn=None, store=None))
    open_host = prepare_host(config, on_traffic=console.event, may_fork=True)

    async def play_games() -> None:
        async with open_host() as host:
            console.begin(await run.check(host))
            paced = wait_ms or config.match.format == "knockout"  # There, each result decides what comes next.
            with console.scope:
                await run.play(_PacedHost(host, config.match.concurrency, wait_ms / 1000) if paced else host, console)

    with open_run(config, schedule=console.schedule) as run, console.files:
        completed = run_until_interrupted(play_games)
        console.save_unfinished()
    return completed


@contextmanager
def file_errors(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def exit_code(body: Callable[[], int], prefix: str) -> int:
    """Both peers know one code for failure."""
    tolerate_any_text()
    try:
        return body()
    except BaseException as raised:
        error = first_cause(raised)
        if isinstance(error, ArbiterError):
            print(prefix + "\n  ".join(map(one_line, str(error).split("\n"))), file=sys.stderr)
        elif not (isinstance(error, KeyboardInterrupt) or is_closed_pipe(error)):
            raise
        return 1
