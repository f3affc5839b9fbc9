"""`arbiter submit`."""

import sys
import time
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from arbiter.cli.client import DaemonClient, Data, Unreachable, Url
from arbiter.cli.output.json_output import print_json
from arbiter.cli.output.match_text import link_lines, print_details
from arbiter.errors import InputError, RunError
from arbiter.protocol.text import one_line

_FIRST_POLL_S, _LONGEST_POLL_S = 0.05, 1.0
_OUTAGE_S = 300


def command(
    config: Path,
    /,
    *,
    wait: bool = False,
    overrides: Annotated[tuple[str, ...], Parameter(name="--set")] = (),
    fresh: bool = False,
    data: Data = None,
    url: Url = None,
    json: bool = False,
) -> int:
    """Put a match or tournament in a daemon's queue, and print the links to its seats.

    Parameters
    ----------
    config
        A TOML file.
    wait
        Wait for its end and print the report. The exit code is 1 if an expectation fails.
    overrides
        KEY=VALUE, as match.games=100. It may be given several times.
    fresh
        If the config names a store, set the run that is saved there aside.
    json
        Print the match as JSON.
    """
    from arbiter.config.parsing.document import read_document

    client, document = DaemonClient(data, url), read_document(config)
    body = {"config": document.text, "set": overrides, "file": str(config), "fresh": fresh}
    if client.is_local and client.get("/api/session")["role"] == "admin":
        body["folder"] = str(document.folder)
    match = client.post("/api/matches", body)
    if json and not wait:
        print_json(match)
        return 0
    lines = [one_line(f"Submitted match {match['id']} ({match['name']})."), *link_lines(match["links"])]
    print(*lines, sep="\n", file=sys.stderr if json else sys.stdout, flush=True)
    if not wait:
        return 0
    match = _until_ended(client, match)
    (print_json if json else print_details)(match)
    if match["state"] != "finished":
        raise (InputError if match["bad_config"] else RunError)(match["error"] or f"match {match['id']} was cancelled")
    return 1 if match["passed"] is False else 0


def _until_ended(client: DaemonClient, match: Any) -> Any:
    """Poll a match until it has ended. The daemon may be away for a while, as for a restart."""
    pause_s, answered = _FIRST_POLL_S, time.monotonic()
    while match["state"] not in ("finished", "cancelled", "failed"):
        time.sleep(pause_s)
        pause_s = min(1.2 * pause_s, _LONGEST_POLL_S)
        try:
            match, answered = client.get(f"/api/matches/{match['id']}"), time.monotonic()
        except Unreachable:
            if time.monotonic() > answered + _OUTAGE_S:
                raise
    return match
