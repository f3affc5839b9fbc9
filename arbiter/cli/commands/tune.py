"""`arbiter tune`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from arbiter.cli.commands.run import play_config
from arbiter.config.load import config_from, with_includes
from arbiter.config.parsing.document import read_document
from arbiter.errors import InputError


def command(
    config: Path,
    /,
    *,
    overrides: Annotated[tuple[str, ...], Parameter(name="--set")] = (),
    fresh: bool = False,
    json: bool = False,
    watch: bool = False,
    quiet: bool = False,
) -> int:
    """Tune an engine's options by SPSA. Run again, it plays only the games that are missing.

    It ends with the values in the parameter file's format, and as `options` for a test of them.

    Parameters
    ----------
    config
        A TOML file with one player and `[tune]`.
    overrides
        KEY=VALUE, as match.games=20000. It may be given several times.
    fresh
        Set the saved run aside, and start anew.
    json
        Print only the final report, as JSON. Its `parameters` has the value for each name.
    watch
        Print a link at which a browser shows the games and the parameters' course.
    quiet
        Print no progress, only the final report.
    """
    document, others = with_includes(read_document(config), overrides)
    if "tune" not in document.data and not any(each.lstrip().startswith("tune") for each in others):
        raise InputError(f'{config} has no [tune]; add it, with parameters = "spsa.txt", or use `arbiter run`')
    return play_config(config_from(document, others), str(config), fresh=fresh, json=json, watch=watch, quiet=quiet)
