"""`arbiter sprt`."""

import os
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from arbiter.cli import patch_test
from arbiter.cli.commands.run import play_config
from arbiter.cli.statistics_flags import sprt_from_flags
from arbiter.config.tables.git import WORKING_TREE
from arbiter.errors import InputError


def command(
    dev: str,
    base: str,
    /,
    *,
    repo: Path | None = None,
    build: str | None = None,
    tc: str | None = None,
    nodes: int | None = None,
    elo0: float | None = None,
    elo1: float | None = None,
    book: Path | None = None,
    games: int | None = None,
    overrides: Annotated[tuple[str, ...], Parameter(name="--set", show_default=False)] = (),
    no_bench: bool = False,
    fresh: bool = False,
    resume: bool = False,
    json: bool = False,
    watch: bool = False,
    quiet: bool = False,
) -> int:
    """Test whether a patch is stronger: build two git revisions, or take two programs, and play an SPRT.

    Run again, it goes on. The exit code is 0 for H1, and 1 for H0 or no verdict.

    Parameters
    ----------
    dev
        What is tested: a program, a git revision, or . for the working tree with its uncommitted changes.
    base
        What it is tested against, in the same forms.
    repo
        The repository; by default the one that holds this folder.
    build
        A shell command that writes the engine to {exe}; by default make EXE={exe}, or Cargo.
    tc
        The time control; 8+0.08 by default.
    nodes
        Nodes for each move. Without --tc, there is then no clock.
    elo0
        The normalized Elo difference under H0; 0 by default.
    elo1
        The normalized Elo difference under H1; 5 by default.
    book
        An EPD, PGN or Polyglot book, which is shuffled. By default, openings are 8 random plies.
    games
        Stop after this many games, even without a verdict.
    overrides
        KEY=VALUE of a config, as players.*.options.Hash=16. The players are dev and base.
    no_bench
        Do not hold a commit to the Bench in its message.
    fresh
        Set the saved test aside, and start anew.
    resume
        Go on with the last unfinished test of DEV as it was then, although DEV has changed.
    json
        Print only the final report, as JSON.
    watch
        Print a link at which a browser shows the games live.
    quiet
        Print no progress, only the final report.
    """
    if fresh and resume:
        raise InputError("give either --fresh or --resume")
    if repo is not None and not repo.is_dir():
        raise InputError(f"--repo: {repo} is not a folder")
    sprt_from_flags(elo0=elo0, elo1=elo1)  # Its errors name the flags.
    sides, folder = {"dev": dev, "base": base}, (repo or Path()).absolute()
    players = [patch_test.player_table(name, side, folder, build, bench=not no_bench) for name, side in sides.items()]
    if build is not None and all("git" not in player for player in players):
        raise InputError("--build is for git revisions, and DEV and BASE are both programs")
    titles = [
        "working tree" if side == WORKING_TREE else side if "git" in player else os.path.basename(side)
        for side, player in zip(sides.values(), players, strict=True)
    ]
    tables = {
        "players": players,
        "sprt": {"elo0": elo0, "elo1": elo1},
        "time": {"control": tc, "nodes": nodes},
        "match": {"games": games},
        "openings": {"file": str(book), "order": "random"} if book else {},
    }
    config = patch_test.config_of(" vs ".join(titles), tables, overrides)
    config, fresh = patch_test.with_store(config, fresh=fresh, resume=resume)
    return play_config(config, patch_test.SOURCE, fresh=fresh, json=json, watch=watch, quiet=quiet, needs_h1=True)
