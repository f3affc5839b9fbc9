"""Keeping a run's players the same programs from its first game to its last.

Each host's launcher checks an engine's files when it starts the engine. This module adds what only the run can do: it
stops before the next game, even if that would reuse a process, and it drops a forfeit that a rebuild may have caused.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from arbiter.config.tables.model import Config
from arbiter.engines.program_files import ProgramChanged, ProgramChecker, stamp_of
from arbiter.engines.spec import ProgramFile
from arbiter.errors import RunError, first_cause
from arbiter.hosts.host import Host
from arbiter.play.events import OnEvent
from arbiter.play.plan import player_specs
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameSpec, PlayerSpec
from arbiter.store.fingerprint import player_files


def with_builds(
    config: Config,
    *,
    fresh: bool = False,
    replayed: Sequence[str] = (),
    tell: Callable[[str], object] = str,
    check: Callable[[], None] = lambda: None,
) -> Config:
    """Give a program to each player that is to be built from git. It blocks, and raises InputError.

    The `replayed` players are built from what their refs name now, even in an unfinished run.
    `tell` takes lines for the user. `check` is called now and then, and may raise to stop a build.
    """
    if all(player.git is None or player.command or player.withdrawn for player in config.players):
        return config
    from arbiter.tournament import builds

    return builds.build(builds.pin(config, fresh=fresh, replayed=replayed, tell=tell), tell, check)


def watched_players(config: Config, known: dict[str, ProgramFile]) -> list[PlayerSpec]:
    """Return the players with their engines' files as they are now, and add those to `known`. Raises InputError."""
    players = player_specs(config)
    if config.cluster is not None:  # A cluster's workers play copies that were made at the start.
        return players
    return [
        replace(spec, engine=replace(spec.engine, files=player_files(table, known))) if spec.engine else spec
        for spec, table in zip(players, config.players, strict=True)
    ]


async def play_unchanged(host: Host, spec: GameSpec, on_event: OnEvent, checker: ProgramChecker) -> GameRecord:
    """Play a game. Raises ProgramChanged in place of a game, or a forfeit, of a program that has changed."""

    async def check() -> None:
        for player in (spec.white, spec.black):
            await checker.check(player.name, _files(player))

    stamps = {file: stamp_of(file.path) for file in (*_files(spec.white), *_files(spec.black))}
    await check()
    try:
        record = await host.play(spec, on_event)
    except Exception as raised:
        if isinstance(first_cause(raised), RunError):
            await check()  # A worker's error has lost its type on the way here, and with it the remedy.
        raise
    if (side := record.outcome.forfeited_by) is not None:
        culprit = spec.white if side else spec.black
        # The content is not compared, because a file that is whole again may have been half-written during the game.
        if written := next((file for file in _files(culprit) if stamp_of(file.path) != stamps[file]), None):
            raise ProgramChanged(culprit.name, written.path)
    return record


def _files(player: PlayerSpec) -> Sequence[ProgramFile]:
    return () if player.engine is None else player.engine.files
