"""Turning the players that name a git revision into programs.

There are two steps. `pin` is quick: it settles which source each revision means, and writes that into the config.
`build` may take minutes, and gives each such player its command. The store keeps the resulting config, so an unfinished
run goes on with its own commits wherever the branches are by then. The fingerprint has the digest of each program, as
for any engine, so the games of two builds never count together.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec.structs import replace

from arbiter.config.tables.git import WORKING_TREE, GitSource
from arbiter.config.tables.model import Config
from arbiter.config.tables.player import PlayerTable
from arbiter.engines.builds import git
from arbiter.engines.builds.cache import CachedBuild
from arbiter.engines.builds.changes import save_changes
from arbiter.errors import ArbiterError, InputError
from arbiter.os_errors import explain_os_error
from arbiter.store.database import Store
from arbiter.store.lock import StoreInUse, locked
from arbiter.tournament.schedules import schedule_of
from arbiter.tournament.scoring.scoreboard import Scoreboard
from arbiter.user_folders import cache_folder

Tell = Callable[[str], object]  # It takes a line for the user.
_POLL_S = 0.2


def pin(config: Config, *, fresh: bool = False, replayed: Sequence[str] = (), tell: Tell = str) -> Config:
    """Settle the source of each git player. Unless `fresh`, those of an unfinished run stay, if not `replayed`."""
    if all(player.git is None or player.git.commit for player in config.players):
        return config
    former = {} if fresh else {player.name: player.git for player in unfinished_players(config)}
    former = {name: source for name, source in former.items() if name not in replayed}
    pinned: dict[GitSource, GitSource] = {}  # A tune's two sides have one source, which is read once.
    players = []
    for player in config.players:
        if player.git is not None and player.git.commit is None and not player.withdrawn:
            if player.git not in pinned:
                pinned[player.git] = _pinned(player.name, player.git, former.get(player.name), tell)
            player = replace(player, git=pinned[player.git])
        players.append(player)
    return replace(config, players=tuple(players))


def build(config: Config, tell: Tell, check: Callable[[], None]) -> Config:
    """Give each git player of a pinned config its program. Raises InputError."""
    jobs = config.match.concurrency if config.cluster is None else 1
    players = (player if player.withdrawn else _built(player, jobs, tell, check) for player in config.players)
    return replace(config, players=tuple(players))


def current_source(source: GitSource) -> GitSource:
    """Return the source with what its `ref` names now. Raises InputError."""
    assert source.repo is not None
    repo, is_tree = git.root_of(Path(source.repo)), source.ref == WORKING_TREE
    commit = git.commit_of(repo, "HEAD" if is_tree else source.ref)
    if commit is None:
        raise InputError(f"{repo} has no " + ("commit yet" if is_tree else f'branch, tag or commit "{source.ref}"'))
    with explain_os_error(f"cannot save the uncommitted changes of {repo}"):
        changes = save_changes(repo, cache_folder() / "changes") if is_tree else None
    return replace(source, commit=commit, changes=changes)


def unfinished_players(config: Config) -> tuple[PlayerTable, ...]:
    """Return the players of the run in the config's store, if it is unfinished or the config makes it longer."""
    if config.output.store is None or not os.path.isfile(config.output.store):
        return ()
    try:
        with Store.read(config.output.store) as store:
            former = store.config()
            scoreboard = Scoreboard([player.name for player in former.players], former.sprt)
            for summary in store.summaries():
                scoreboard.add(summary)
    except ArbiterError:  # Opening the run will say what is wrong with the store.
        return ()
    is_decided = scoreboard.sprt is not None and scoreboard.sprt.verdict is not None
    total = max(schedule_of(each).total for each in (former, config.without_withdrawn()))
    return former.players if 0 < scoreboard.games < total and not is_decided else ()


def _pinned(name: str, source: GitSource, former: GitSource | None, tell: Tell) -> GitSource:
    if former is None or (former.repo, former.ref) != (source.repo, source.ref):
        try:
            return current_source(source)
        except InputError as error:
            raise InputError(f"cannot build {name}: {error}") from None
    try:
        now = current_source(source).version
    except InputError:  # The branch may have been deleted.
        now = "gone"
    if now != former.version:
        what = "The working tree" if source.ref == WORKING_TREE else source.ref
        tell(f"{what} is now {now}, but this run goes on with {former.version} as {name}. To start anew, use --fresh.")
    return replace(source, commit=former.commit, changes=former.changes)


def _built(player: PlayerTable, jobs: int, tell: Tell, check: Callable[[], None]) -> PlayerTable:
    source, cache = player.git, cache_folder()
    if source is None or player.command:
        return player
    assert source.repo is not None
    assert source.commit is not None
    changes = cache / "changes" / source.changes if source.changes else None
    cached, title = (
        CachedBuild(cache / "builds", source.commit, changes, source.build),
        f"{player.name}, {source.title}",
    )
    try:
        with _alone(cached.folder, lambda: tell(f"Waiting for another command that builds {title}."), check):
            is_new = not cached.is_built()
            tell(f"Building {title}." if is_new else f"Using the kept build of {title}.")
            if is_new:
                cached.build(git.root_of(Path(source.repo)), jobs, check)
            if source.bench and (nodes := cached.check_bench(check)) is not None:
                tell(f"Its bench is {nodes}, as its commit says.")
    except (InputError, OSError) as error:
        raise InputError(f"cannot build {title}: {error}") from None
    return replace(player, command=(str(cached.program),))


@contextmanager
def _alone(folder: Path, on_wait: Callable[[], object], check: Callable[[], None]) -> Iterator[None]:
    """Hold the lock of a build's folder, after waiting for any other holder."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    has_waited = False
    with ExitStack() as held:
        while True:
            try:
                held.enter_context(locked(str(folder)))
                break
            except StoreInUse:
                if not has_waited:
                    on_wait()
                has_waited = True
                check()
                time.sleep(_POLL_S)
        yield
