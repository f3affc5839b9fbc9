"""Pinning each game's engines to processors of their own."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from arbiter.engines.engine import Engine
from arbiter.engines.process.spawner import EngineProcess
from arbiter.engines.runner import EngineSource
from arbiter.engines.spec import EngineSpec
from arbiter.play.spec import GameSpec, PlayerSpec


class Cpus:
    def __init__(self, cpus: tuple[int, ...]) -> None:
        self._load = Counter(dict.fromkeys(cpus, 0))

    @contextmanager
    def reserve(self, spec: GameSpec) -> Iterator[list[int]]:
        """Reserve the least used processors for one game. Its two engines share them, unless one ponders."""
        threads = [_threads(player) for player in (spec.white, spec.black)]
        ponders = any(player.engine and player.engine.ponder for player in (spec.white, spec.black))
        chosen = sorted(self._load, key=self._load.__getitem__)[: sum(threads) if ponders else max(threads)]
        self._load.update(chosen)
        try:
            yield chosen
        finally:
            self._load.subtract(chosen)


class PinningSource:
    """An `EngineSource` that pins each engine which it hands out to the given processors."""

    def __init__(self, source: EngineSource, cpus: list[int]) -> None:
        self._source, self._cpus = source, cpus
        self.release, self.abandon = source.release, source.abandon

    def take_idle(self, spec: EngineSpec) -> Engine | None:
        engine = self._source.take_idle(spec)
        return engine and self._pinned(engine)

    async def start(self, spec: EngineSpec) -> Engine:
        return self._pinned(await self._source.start(spec))

    def _pinned(self, engine: Engine) -> Engine:
        if isinstance(engine.connection.transport, EngineProcess):
            engine.connection.transport.pin(self._cpus)
        return engine


def _threads(player: PlayerSpec) -> int:
    options = {name.lower(): str(value) for name, value in player.engine.options} if player.engine else {}
    threads = options.get("threads", "1")
    return max(1, int(threads)) if threads.isdecimal() else 1
