"""The config that `arbiter sprt` makes from its arguments, and the choice of the store in which it is played.

Nothing may be written to the user's checkout, so the stores are kept in the user's data folder. A store is named after
the test's settings and the source of DEV. The same command therefore finds its games again, and an edit to DEV begins a
new test. BASE counts by its name, so that an unfinished test goes on with its old base after a `git pull`.
"""

import glob
import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from arbiter.cli.output.runlog import print_note
from arbiter.config.load import config_from
from arbiter.config.parsing.document import Document
from arbiter.config.parsing.programs import installed, is_path
from arbiter.config.tables.git import WORKING_TREE
from arbiter.config.tables.model import Config
from arbiter.engines.builds import git
from arbiter.errors import InputError
from arbiter.hosts.processors import cpu_count
from arbiter.store.database import Store
from arbiter.store.fingerprint import fingerprint
from arbiter.tournament.builds import pin, unfinished_players
from arbiter.user_folders import games_folder

CONTROL = "8+0.08"
RANDOM_PLIES = 8
SOURCE = "arbiter sprt"
_UNNAMED = "unnamed"


def player_table(name: str, side: str, repo: Path, build: str | None, *, bench: bool) -> dict[str, Any]:
    """Make a player of DEV or BASE. A revision goes before a program on PATH, since branches have names like `test`."""
    try:
        is_revision, why_not = git.commit_of(repo, side) is not None, f"{repo} has no such branch, tag or commit"
    except InputError as error:
        is_revision, why_not = False, str(error)
    is_file = os.path.isfile(side) or (os.name == "nt" and os.path.isfile(f"{side}.exe"))
    if is_revision and is_file and os.access(side, os.X_OK):
        raise InputError(f'"{side}" is both a program and a revision; write ./{side} or {side}~0')
    if is_revision or side == WORKING_TREE:
        return {"name": name, "git": {"repo": str(git.root_of(repo)), "ref": side, "build": build, "bench": bench}}
    if is_file or (not is_path(side) and installed(side)):
        return {"name": name, "command": os.path.abspath(side) if is_file else side}
    raise InputError(f'"{side}" is neither a program nor a revision: there is no such file, and {why_not}')


def config_of(name: str, tables: dict[str, Any], overrides: Sequence[str]) -> Config:
    """Check the tables that the flags gave, with `--set` and the defaults."""
    # With these details, a report on the PGN alone has the same table of speeds.
    data = {"name": name[:200], "output": {"details": ["nodes", "nps", "timeleft"]}, **tables}
    document = Document(data=data, folder=Path.cwd(), source=SOURCE, stem=str(_folder() / _UNNAMED))
    config = config_from(document, overrides)
    if config.sprt is None:
        raise InputError("--set has removed the SPRT; for a match without one, use `arbiter run`")
    openings, time = config.openings, config.time
    # These defaults depend on what `--set` says. They come before it, so that it can still change them.
    defaults = [f"match.concurrency={max(1, cpu_count() // _threads(config))}"]
    if openings.file is None and openings.fen is None and openings.moves is None and not openings.genfens:
        defaults.append(f"openings.random_plies={RANDOM_PLIES}")
    if (time.control, time.move_time, time.nodes, time.depth) == (None,) * 4:
        defaults.append(f"time.control={CONTROL}")
    return config_from(document, [*defaults, *overrides])


def with_store(config: Config, *, fresh: bool, resume: bool) -> tuple[Config, bool]:
    """Pin the revisions and choose the store. Also return whether the run in that store is to be set aside."""
    if config.output.store != f"{_folder() / _UNNAMED}.sqlite":  # The user has named the files.
        return pin(config, fresh=fresh, tell=print_note), fresh
    dev, *others = config.players
    sources = [player.git and (player.git.repo, player.git.ref, player.git.build) for player in config.players]
    settings = msgspec.json.encode([fingerprint(config, config.openings.file or ""), sources], order="sorted")
    words = re.sub(r"[^\w.]+", "-", config.name, flags=re.ASCII).strip("-.")[:60]
    stem = f"{_folder() / words}-{hashlib.sha256(settings).hexdigest()[:10]}"
    dev = pin(replace(config, players=(dev,)), fresh=True).players[0]
    own = _stored_as(config, f"{stem}-{dev.git.version}" if dev.git else stem)
    earlier = _last_unfinished(config, stem, besides=own)
    if resume:
        if earlier is None and not unfinished_players(own):
            raise InputError("there is no unfinished test of these two with these settings; leave out --resume")
        return pin(earlier or own, tell=print_note), False
    if earlier is not None and not os.path.exists(own.output.store or ""):
        print_note("DEV has changed, so this is a new test. To go on with the unfinished one instead, add --resume.")
    pinned = pin(replace(own, players=(dev, *others)), fresh=fresh, tell=print_note)
    return pinned, fresh or _has_other_base(pinned)


def _folder() -> Path:
    return games_folder() / "sprt"


def _threads(config: Config) -> int:
    options = (each for player in config.players for each in player.options.items())
    return max([1, *(int(value) for name, value in options if name.lower() == "threads" and str(value).isdecimal())])


def _stored_as(config: Config, stem: str) -> Config:
    return replace(config, output=replace(config.output, pgn=f"{stem}.pgn", store=f"{stem}.sqlite"))


def _last_unfinished(config: Config, stem: str, *, besides: Config) -> Config | None:
    """Find the latest unfinished test that differs from `besides` only in the source of DEV."""
    for store in sorted(glob.glob(f"{glob.escape(stem)}*.sqlite"), key=os.path.getmtime, reverse=True):
        other = store.removesuffix(".sqlite")
        is_set_aside = "." in other.removeprefix(stem)
        found = _stored_as(config, other)
        if not is_set_aside and store != besides.output.store and unfinished_players(found):
            return found
    return None


def _has_other_base(config: Config) -> bool:
    """Tell if the store holds a test against another commit. It is a finished one, or `pin` would have kept that."""
    path = config.output.store
    if path is None or not os.path.isfile(path):
        return False
    try:
        with Store.read(path) as store:
            former = store.config()
    except InputError:  # A run that was killed at its very start has left an empty store.
        return False
    was, now = ([player.git and player.git.version for player in each.players] for each in (former, config))
    return was != now
