"""`arbiter resume`."""

from arbiter.cli.client import DaemonClient, Data, Url, change_state


def command(match: int, /, *, data: Data = None, url: Url = None, json: bool = False) -> None:
    """Let a daemon's paused or failed match go on.

    Parameters
    ----------
    match
        Its number, as `arbiter status` shows it.
    json
        Print the match as JSON.
    """
    change_state("resume", match, DaemonClient(data, url), json)
