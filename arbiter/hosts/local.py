"""The host that plays games in this process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from arbiter.engines.errors import CannotLaunch, EngineError, EngineStalled, EngineUnfit
from arbiter.engines.launcher import Evidence, StartFailed, gather_evidence
from arbiter.engines.pool import EnginePool, open_pool
from arbiter.engines.runner import EngineSource
from arbiter.engines.spec import GameSetup, Identity
from arbiter.engines.timing import now_ns
from arbiter.errors import InputError, RunError
from arbiter.hosts.affinity import Cpus, PinningSource
from arbiter.hosts.host import CheckFailed, HostSetup
from arbiter.play.engine_player import EnginePlayer, limits_of
from arbiter.play.events import GameStarted, MoveForwarder, OnEvent, ProtocolLine, ignore
from arbiter.play.lag import LagMonitor
from arbiter.play.player import Player
from arbiter.play.record import GameRecord
from arbiter.play.referee import Referee
from arbiter.play.spec import GameSpec, Opening, PlayerSpec
from arbiter.rules.game import Game
from arbiter.rules.read_only_game import PlayerRules
from arbiter.rules.ruleset import RuleSet

_SPARE_ENGINES = 2
_SHOWN_LINES = 6


class LocalHost:
    def __init__(self, pool: EnginePool, lag: LagMonitor, setup: HostSetup) -> None:
        self.pool, self.lag, self.capacity, self._watch = pool, lag, setup.concurrency, setup.watch
        self._cpus = Cpus(setup.cpus) if setup.cpus else None

    async def check(self, player: PlayerSpec, rules: RuleSet, opening: Opening) -> Identity | None:
        """Start the engine and set up a game without playing it, so that a bad option or limit shows now."""
        if player.engine is None:
            return None
        time = player.time
        if not (time.stages or time.move_time_ns or time.nodes or time.depth or player.limits_itself):
            raise InputError(
                f"{player.name} has no limit, and would never move; set control, move_time, nodes or depth"
            )
        if player.book is not None:
            from arbiter.hosts.book_player import check_book

            await trio.to_thread.run_sync(check_book, player.book)
        try:
            engine = self.pool.take_idle(player.engine) or await self.pool.start(player.engine)
        except CannotLaunch as error:
            raise InputError(f"{player.name} {error}") from None
        except StartFailed as failure:
            raise _unfit(player, failure.error, str(failure), failure.evidence) from None
        game = Game(rules, PlayerRules(player.time), PlayerRules(player.time), opening.fen, opening.moves)
        moves = [(ply.uci, ply.san) for ply in game.plies]
        try:
            await engine.new_game(
                GameSetup(limits=limits_of(*game.clocks), fen=opening.fen, moves=moves, variant=game.board.variant)
            )
            await engine.end_game()
        except EngineError as error:
            evidence = await gather_evidence(engine.connection, now_ns())
            self.pool.abandon(engine)
            raise _unfit(player, error, evidence.exit_reason or str(error), evidence) from None
        except BaseException:
            self.pool.abandon(engine)
            raise
        await self.pool.release(engine)
        return engine.identity

    async def play(self, spec: GameSpec, on_event: OnEvent = ignore) -> GameRecord:
        on_event(GameStarted(spec))
        if self._cpus is None:
            return await self._referee(spec, self.pool, on_event)
        with self._cpus.reserve(spec) as cpus:
            return await self._referee(spec, PinningSource(self.pool, cpus), on_event)

    async def _referee(self, spec: GameSpec, source: EngineSource, on_event: OnEvent) -> GameRecord:
        white, black = engine_player(spec.white, source), engine_player(spec.black, source)
        observers = [MoveForwarder(on_event)] if self._watch.moves else []
        return await Referee(spec, white, black, lag=self.lag, observers=observers).play()


@asynccontextmanager
async def open_local_host(
    setup: HostSetup, on_traffic: OnEvent = ignore, *, may_block: bool = False
) -> AsyncIterator[LocalHost]:
    lag, most_engines = LagMonitor(), 2 * setup.concurrency + _SPARE_ENGINES
    tap = (lambda *line: on_traffic(ProtocolLine(*line))) if setup.watch.traffic else None
    async with (
        open_pool(most_engines, tap, may_block=may_block, untimed=lag.searches_are_untimed) as pool,
        trio.open_nursery() as nursery,
    ):
        nursery.start_soon(lag.beat)
        yield LocalHost(pool, lag, setup)
        nursery.cancel_scope.cancel()


def engine_player(player: PlayerSpec, source: EngineSource) -> Player:
    if player.engine is None:
        raise RunError(f"{player.name} is a seat, which only the daemon can offer; use `arbiter serve`")
    if player.book is None:
        return EnginePlayer(player.engine, source)
    from arbiter.hosts.book_player import BookPlayer

    return BookPlayer(player.engine, source, player.book)


def _unfit(player: PlayerSpec, error: EngineError, cause: str, evidence: Evidence) -> InputError:
    lines = [f"{player.name} {cause}"]
    if not isinstance(error, EngineUnfit):
        lines += evidence.traffic[-_SHOWN_LINES:]
        lines += [f"stderr: {line[:300]}" for line in evidence.stderr.splitlines()[-_SHOWN_LINES:]]
    return CheckFailed("\n".join(lines), error.awaited if isinstance(error, EngineStalled) else "")
