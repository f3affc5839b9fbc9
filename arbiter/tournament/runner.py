"""The one way to open, check and play a match or tournament.

The steps have a fixed order: fork the workers, open the book and the store, open the host, check the players, play.
`open_match` does the first two, which block, and `MatchRunner` does the rest under trio:

    with open_match(config, observer) as runner:
        trio.run(runner.play)

A caller that must act between the check and the first game uses `MatchRunner.start` in place of `MatchRunner.play`.
"""

import shlex
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import trio

from arbiter.config.tables.model import Config
from arbiter.config.tables.tune import Tune
from arbiter.engines.program_files import ProgramChanged
from arbiter.engines.spec import Identity
from arbiter.errors import InputError, RunError, RunStopped, first_cause
from arbiter.hosts.choice import prepare_host
from arbiter.hosts.host import Host, OpenHost
from arbiter.play.plan import player_specs
from arbiter.play.spec import PlayerSpec
from arbiter.rules.variant import VARIANTS
from arbiter.tournament.amending import NO_REPLAYS, Replays
from arbiter.tournament.caution import Caution
from arbiter.tournament.observer import RunObserver, RunObservers
from arbiter.tournament.openings import Book
from arbiter.tournament.programs import with_builds
from arbiter.tournament.run import Run, open_run
from arbiter.tournament.schedule import Schedule

if TYPE_CHECKING:
    from arbiter.tournament.broadcast.live_file import UnderWay


class UnfitPlayers(InputError):
    """Some engines failed their check. `faults` has the reason for each, by its index among the config's players."""

    def __init__(self, faults: dict[int, InputError], source: str = "") -> None:
        super().__init__(faults, source)
        self.faults, self._prefix = faults, f"{source}: " if source else ""

    def __str__(self) -> str:
        return "\n".join(f"{self._prefix}players.{index}: {fault}" for index, fault in self.faults.items())


@dataclass(kw_only=True)
class CheckedRun:
    """A run whose host is open and whose engines are fit to play. A caller may wrap `host` before it calls `play`."""

    run: Run
    host: Host
    observer: RunObserver
    identities: list[Identity | None]  # Each player has one, and a seat has None.
    under_way: "UnderWay | None" = None  # A daemon sets it for a broadcast, as the run gets no events of seats' games.

    async def play(self, *observers: RunObserver) -> None:
        """Play the missing games. The given observers are told of each thing before the runner's own observer is."""
        everyone = RunObservers([*observers, self.observer])
        if (path := self.run.config.output.live_pgn) is None:
            await self.run.play(self.host, everyone)
            return
        from arbiter.tournament.broadcast.live_file import open_broadcast

        async with open_broadcast(path, self.run, everyone.warned, self.under_way) as broadcast:
            await self.run.play(self.host, RunObservers([broadcast, everyone]))


class MatchRunner:
    """Checks and plays an open run, on the host that `open_host` gives."""

    def __init__(self, run: Run, open_host: OpenHost, observer: RunObserver) -> None:
        self.run, self._open_host, self._observer = run, open_host, observer

    async def play(self, under_way: "UnderWay | None" = None) -> None:
        """Check the players and play the missing games. A finished run starts no engine."""
        if self.run.finished:
            await self.correct_broadcast()
            return
        async with self.start() as checked:
            checked.under_way = under_way
            await checked.play()

    async def correct_broadcast(self) -> None:
        """Rewrite the broadcast of a run that was just amended and has nothing to play, as after a withdrawal."""
        if self.run.notes and (path := self.run.config.output.live_pgn) is not None:
            from arbiter.tournament.broadcast.live_file import open_broadcast

            async with open_broadcast(path, self.run, self._observer.warned, None):
                pass

    @asynccontextmanager
    async def start(self, *, source: str = "") -> AsyncIterator[CheckedRun]:
        """Open the host and check the players. Raises UnfitPlayers, whose message names the config as `source`."""
        run, observer = self.run, self._observer
        try:
            async with self._open_host() as host:
                try:
                    identities = await check_players(run.config, run.book, host, observer, specs=run.players)
                except UnfitPlayers as unfit:
                    faults = {run.places_in_config[index]: fault for index, fault in unfit.faults.items()}
                    raise UnfitPlayers(faults, source) from None
                for player, identity in zip(run.players, identities, strict=True):
                    if identity is not None:
                        run.searches.note_identity(player.name, identity)
                    for warning in identity.warnings if identity else ():
                        run.cautions.add(Caution("option", f"{player.name} {warning}", (player.name,)))
                yield CheckedRun(run=run, host=host, observer=observer, identities=identities)
        except Exception as raised:
            if run.resumable and isinstance(stop := first_cause(raised), RunStopped):
                remedy = stop.remedy
                if isinstance(stop, ProgramChanged) and run.config.why_field_is_fixed() is None:
                    remedy += f" To play only its games again, give `arbiter run` --replay {shlex.quote(stop.player)}."
                raise RunError(f"{stop}\nThe finished games are saved. {remedy}") from None
            raise


@contextmanager
def open_match(
    config: Config,
    observer: RunObserver,
    *,
    fresh: bool = False,
    schedule: Schedule | None = None,
    label: str = "",
    fixed_programs: bool = True,
    replays: Replays = NO_REPLAYS,
    moves: bool = False,
    may_fork: bool = False,
    open_host: OpenHost | None = None,
) -> Iterator[MatchRunner]:
    """Build the players that need it, open a config's run, and choose its host. Raises InputError.

    `fresh`, `schedule`, `label`, `fixed_programs` and `replays` are as for `open_run`.
    With `moves`, the observer is told of every move.
    `may_fork` says that this process is ours alone and that trio is not running yet.
    `open_host` takes the place of the host that the config asks for.
    """
    config = with_builds(config, fresh=fresh, replayed=replays.players)
    playing = config.without_withdrawn()
    prepare = partial(prepare_host, playing, moves=moves, on_traffic=observer.event, on_warning=observer.warned)
    if open_host is None:
        # A forked worker must not inherit the open store or its lock, so the fork comes first. Workers that are not
        # forked start only when they are needed, or a finished run would leave them in the caller's process tree.
        open_host = prepare(may_fork=True) if may_fork else lambda: prepare()()
    with open_run(
        config, fresh=fresh, schedule=schedule, label=label, fixed_programs=fixed_programs, replays=replays
    ) as run:
        yield MatchRunner(run, open_host, observer)


async def check_players(
    config: Config, book: Book, host: Host, observer: RunObserver, *, source: str = "", specs: Sequence[PlayerSpec] = ()
) -> list[Identity | None]:
    """Shake hands with every engine, and return their identities. Raises one UnfitPlayers for all that fail.

    A run gives its own `specs`, so that its games can reuse the engines that are started here.
    """
    players, opening = specs or player_specs(config), book.opening(0)
    if slips := book.slips.take_warning():
        observer.warned("book-slips", slips)
    identities: list[Identity | None] = [None] * len(players)
    faults: dict[int, InputError] = {}
    at_once = trio.Semaphore(2 * host.capacity)

    async def check(index: int) -> None:
        async with at_once:
            try:
                identities[index] = await host.check(players[index], config.rules, opening)
            except InputError as fault:
                faults[index] = fault

    if config.adjudication.syzygy:
        from arbiter.play.tablebase import open_tablebase

        open_tablebase(config.adjudication.syzygy)  # A bad folder is then reported before any game starts.
    async with trio.open_nursery() as nursery:
        for index in range(len(players)):
            if not config.players[index].withdrawn:
                nursery.start_soon(check, index)
    if config.tune is not None:
        _check_tune(config.tune, players[0].name, identities[0], faults)
    if faults:
        raise UnfitPlayers(dict(sorted(faults.items())), source)
    if VARIANTS[config.rules.variant].shuffled_start and config.openings.file and opening.fen is None:
        advice = "for shuffled starts, use a book of FENs, or none"
        observer.warned("standard-start", f"the book's first opening begins from the standard position; {advice}")
    for player, identity in zip(players, identities, strict=True):
        for warning in identity.warnings if identity else ():
            observer.warned("option", f"{player.name} {warning}")
    if config.tune is not None and config.cluster is None:
        most = 2 * config.tune.iteration_pairs * config.tune.iterations_at_once
        if config.match.concurrency > most:
            observer.warned("tune-overlap", f"this tune plays only {most} games at once; for more, raise tune.overlap")
    return identities


def _check_tune(tune: Tune, name: str, identity: Identity | None, faults: dict[int, InputError]) -> None:
    """Add the parameters that the engine cannot take to `faults`, and report a fault of both sides only once."""
    from arbiter.tuning.handshake import unfit_parameters

    if identity is not None and (unfit := list(unfit_parameters(tune, identity.options))):
        faults[0] = InputError(f"{name.removesuffix('+')} " + "\nand ".join(unfit))
    if 0 in faults:
        faults.pop(1, None)
