"""The functions behind the names that `import arbiter` gives."""

import os
from collections.abc import Mapping, Sequence
from functools import partial

import trio

from arbiter.config import load
from arbiter.config.tables.model import Config
from arbiter.errors import ArbiterError, first_cause
from arbiter.testing.match import RunResult, play_match
from arbiter.tournament.finding import Finding
from arbiter.tournament.report import Report

__all__ = ["Config", "Finding", "Report", "RunResult", "load_config", "run", "run_async"]


def load_config(path: str | os.PathLike[str], overrides: Sequence[str] = ()) -> Config:
    """Read and check a match's config. Each override is KEY=VALUE, as `--set` takes it.

    Raises InputError, with every mistake in the file.
    """
    if isinstance(overrides, Mapping):
        raise TypeError('overrides are a list of KEY=VALUE, as ["match.games=2"], not a mapping')
    return load.load_config(path, [overrides] if isinstance(overrides, str) else overrides)


def run(config: Config, *, save: bool = False, fresh: bool = False) -> RunResult:
    """Play a match or tournament, and judge it by its `[expect]`. A failed expectation is a result, not an error.

    By default every game is played afresh, and none is saved. With `save`, the store and the PGN are kept and a saved
    run is resumed, as by `arbiter run`; `fresh` then sets the saved run aside first.

    Raises InputError if nothing could be played, and RunError if the run could not go on.
    """
    if trio.lowlevel.in_trio_run():
        raise RuntimeError("arbiter.run would block trio; write `await arbiter.run_async(config)`")
    return trio.run(partial(run_async, config, save=save, fresh=fresh))


async def run_async(config: Config, *, save: bool = False, fresh: bool = False) -> RunResult:
    """Do what `run` does, for callers under trio. Cancelling it ends its engines."""
    if not trio.lowlevel.in_trio_run():
        raise RuntimeError("arbiter.run_async needs trio; under asyncio, await asyncio.to_thread(arbiter.run, config)")
    if not isinstance(config, Config):
        raise TypeError(f"expected a Config, as arbiter.load_config returns, not {type(config).__name__}")
    try:
        return await play_match(config, save=save, fresh=fresh)
    except BaseExceptionGroup as group:
        if isinstance(cause := first_cause(group), ArbiterError | KeyboardInterrupt):
            raise cause from None
        raise
