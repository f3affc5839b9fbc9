"""`arbiter serve`."""

import gc
import json
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

# Each garbage collection stops all games while it walks their waiting tasks, and moves make no cycles for it to find.
# With 500 games, Python's default would bring one several times a second.
_OBJECTS_A_COLLECTION = 50_000


def command(
    config: Path | None = None,
    /,
    *,
    port: int | None = None,
    ics: int | None = None,
    host: str | None = None,
    data: Path | None = None,
    overrides: Annotated[tuple[str, ...], Parameter(name="--set")] = (),
) -> None:
    """Run the daemon: a queue of matches, an HTTP API, and seats for people and remote engines.

    Parameters
    ----------
    config
        A TOML file with the daemon's settings, a match to queue, or both. A restart goes on with that match.
    port
        The port, in place of 7864; 0 is any free one.
    ics
        Also let chess GUIs in over ICS, on this port; 5000 is usual.
    host
        The address to listen on, in place of 127.0.0.1.
    data
        The folder of the queue, the tokens and the games.
    overrides
        KEY=VALUE, as daemon.concurrency=8. It may be given several times.
    """
    from arbiter.cli.interrupts import run_until_interrupted
    from arbiter.cli.output.match_text import link_lines, match_line
    from arbiter.cli.output.runlog import open_log
    from arbiter.config.load import with_includes
    from arbiter.config.parsing.document import parse_document, read_document
    from arbiter.config.tables.daemon import read_daemon
    from arbiter.server.folder import DataFolder
    from arbiter.server.queue.match import QueuedMatch
    from arbiter.server.queue.submission import InitialMatch
    from arbiter.server.serve import serve

    document = parse_document("", folder=Path.cwd(), source="flags") if config is None else read_document(config)
    flags = {"port": port, "ics": ics, "host": host, "data": data and str(data.absolute())}
    given = [
        f"daemon.{key}={json.dumps(value, ensure_ascii=False)}" for key, value in flags.items() if value is not None
    ]
    joined, others = with_includes(document, overrides)
    settings = read_daemon(joined, [*others, *given])
    initial = InitialMatch.of(document, overrides) if "players" in joined.data else None
    folder = DataFolder(settings.daemon.data)

    def announce(origin: str, ics_port: int | None, match: QueuedMatch | None) -> None:
        may_show_tokens = sys.stdout.isatty()  # Any other output may be a log file, which must hold no token.
        print(f"Listening on {origin}\nData and tokens: {folder.path}")
        if ics_port is not None:
            print(f"ICS for chess GUIs: port {ics_port}")
        if may_show_tokens:
            print(f"Open: {origin}/#token={folder.token('admin')}")
        if match is not None:
            print(match_line(match.status.summary()))
            if match.status.ended:
                print(f"To play it again: arbiter submit {config}")
            elif match.seats and may_show_tokens:
                print(*link_lines(match.links(settings.daemon.url or origin)), sep="\n")
            elif match.seats:
                print(f'For its seats\' links: arbiter status {match.status.id} --links --data "{folder.path}"')
        sys.stdout.flush()

    gc.set_threshold(_OBJECTS_A_COLLECTION)
    with open_log(settings.log) as log:
        run_until_interrupted(lambda: serve(settings, initial, log=log.log, open_log=open_log, on_ready=announce))
