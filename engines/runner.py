"""Taking an engine through games and searches. Matches, test suites and casual play all do it this way."""

from collections.abc import Sequence
from typing import Protocol

from msgspec.structs import replace

from arbiter.engines.engine import Engine, Listener
from arbiter.engines.errors import CannotLaunch, EngineError, EngineGone, EngineUnfit
from arbiter.engines.spec import EngineSpec, GameSetup, Identity, Limits
from arbiter.errors import RunError
from arbiter.rules.read_only_game import Ply


class EngineSource(Protocol):
    """Where engines come from, such as a pool of processes."""

    def take_idle(self, spec: EngineSpec) -> Engine | None: ...

    async def start(self, spec: EngineSpec) -> Engine: ...

    async def release(self, engine: Engine, *, quickly: bool = False) -> None: ...

    def abandon(self, engine: Engine) -> None: ...


class EngineRunner:
    """Holds at most one engine from a source, and knows how much of the game it has been told.

    The order is `new_game`, `search` for each turn, `end_game` and `release`. An engine that fails is still held, so
    that the caller can gather evidence from it. A caller that cannot wait gives it up with `abandon`.
    """

    def __init__(self, spec: EngineSpec, source: EngineSource) -> None:
        self.spec, self._source = spec, source
        self.engine: Engine | None = None
        self.identity: Identity | None = None  # This is the identity of the engine that last began a game.
        self._plies_told = 0

    async def start(self) -> Engine:
        """Return the engine, which is started if there is none. Raises StartFailed, or RunError if it is our fault."""
        try:
            self.engine = self.engine or await self._source.start(self.spec)
        except CannotLaunch as error:
            raise RunError(f"{self.spec.name} {error}") from None
        return self.engine

    async def new_game(self, setup: GameSetup, seed: int | None = None) -> Engine:
        """Set a game up, on an idle engine if there is one. Raises EngineError, and whatever `start` raises."""
        if seed is not None:
            setup = replace(setup, options=(("Seed", seed % 2**31),))
        if self.engine is None and (idle := self._source.take_idle(self.spec)):
            try:
                return await self._set_up(idle, setup)
            except EngineUnfit:
                raise
            except EngineError:  # It broke between games, which must not cost it this one.
                await self.release(quickly=True)
        return await self._set_up(await self.start(), setup)

    def catch_up(self, plies: Sequence[Ply]) -> Engine:
        """Give the driver those of the game's moves that it does not have yet."""
        engine = self.engine
        assert engine is not None
        for ply in plies[self._plies_told :]:
            engine.push(ply.uci, ply.san)
        self._plies_told = len(plies)
        return engine

    def search(self, plies: Sequence[Ply], limits: Limits, listener: Listener, *, draw_offered: bool = False) -> int:
        """Ask for the move after these, and return the time from which the engine has had the question."""
        engine = self.catch_up(plies)
        engine.listener = listener
        if draw_offered:
            engine.offer_draw()
        return engine.go(limits)

    async def end_game(self, result: str = "*", reason: str = "") -> None:
        """Stop all thinking. This never fails: an engine that will not stop is closed."""
        if self.engine is not None:
            self.engine.listener = Listener()
            try:
                await self.engine.end_game(result, reason)
            except EngineError:
                await self.release(quickly=True)

    async def release(self, *, quickly: bool = False) -> None:
        """Give the engine back. With `quickly` it is closed at once, and never used again."""
        engine, self.engine = self.engine, None
        if engine is not None:
            engine.reusable &= not quickly
            await self._source.release(engine, quickly=quickly)

    def abandon(self) -> None:
        engine, self.engine = self.engine, None
        if engine is not None:
            self._source.abandon(engine)

    async def _set_up(self, engine: Engine, setup: GameSetup) -> Engine:
        self.engine, self.identity, self._plies_told = engine, engine.identity, len(setup.moves)
        await engine.new_game(setup)
        self.identity = engine.identity  # It has gained the warnings about this game's limits.
        if engine.connection.loss is not None:
            raise EngineGone(engine.connection.loss)
        return engine
