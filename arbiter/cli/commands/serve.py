"""`arbiter serve`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from arbiter.errors import InputError


def command(
    config: Path | None = None,
    /,
    *,
    port: int | None = None,
    host: str | None = None,
    data: Path | None = None,
    overrides: Annotated[tuple[str, ...], Parameter(name="--set")] = (),
) -> int:
    """Run the daemon: a queue of matches, an HTTP API, and seats for people and remote engines.

    Parameters
    ----------
    config
        A TOML file with the daemon's settings, and the engines that it lists.
    port
        The port, in place of 7864; 0 is any free one.
    host
        The address to listen on, in place of 127.0.0.1.
    data
        The folder of the queue, the tokens and the games.
    overrides
        KEY=VALUE, as daemon.concurrency=8. It may be given several times.
    """
    from arbiter.cli.interrupts import run_until_interrupted
    from arbiter.cli.runlog import open_log
    from arbiter.config.daemon import DaemonConfig, resolve_daemon
    from arbiter.config.document import build, parse_document, read_document
    from arbiter.config.overrides import with_overrides
    from arbiter.server.folder import DataFolder
    from arbiter.server.serve import serve

    document = parse_document("", folder=Path.cwd(), source="flags") if config is None else read_document(config)
    if "players" in document.data:
        raise InputError(f"{config} is a match; start `arbiter serve` without it, and then `arbiter submit {config}`")
    flags = {"port": port, "host": host, "data": data and str(data.absolute())}
    given = [
        f"daemon.{key}={json.dumps(value, ensure_ascii=False)}" for key, value in flags.items() if value is not None
    ]
    settings = build(DaemonConfig, with_overrides(document, [*overrides, *given]), resolve_daemon)
    folder = DataFolder(settings.daemon.data)

    def announce(origin: str) -> None:
        print(f"Listening on {origin}\nData and tokens: {folder.path}")
        if sys.stdout.isatty():  # Anything else may be a log, where no token belongs.
            print(f"Open: {origin}/#token={folder.token('admin')}")
        sys.stdout.flush()

    with open_log(settings.log) as log:
        run_until_interrupted(lambda: serve(settings, log.log, open_log, announce))
    return 0
