"""`arbiter status`."""

from arbiter.cli.client import DaemonClient, Data, Url
from arbiter.cli.output.json_output import print_json
from arbiter.cli.output.match_text import link_lines, match_line, print_details
from arbiter.errors import InputError
from arbiter.protocol.text import one_line


def command(
    match: int | None = None, /, *, links: bool = False, data: Data = None, url: Url = None, json: bool = False
) -> None:
    """Show a daemon's queue, or one match with its standings.

    Parameters
    ----------
    match
        A match's number.
    links
        Show the links to the match's seats instead.
    json
        Print JSON, as the API gives it.
    """
    if links and match is None:
        raise InputError("--links needs a match's number")
    path = "/api/matches" if match is None else f"/api/matches/{match}{'/seats' if links else ''}"
    answer = DaemonClient(data, url).get(path)
    if json:
        print_json(answer)
    elif links:
        print("\n".join(link_lines(answer["links"])) or "This match has no seats.")
    elif match is None:
        print("\n".join(map(match_line, answer["matches"])) or "The queue is empty.")
    else:
        print_details(answer)
        for line in (answer["error"] or "").splitlines():
            print(f"  {one_line(line)}")
