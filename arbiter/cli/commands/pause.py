"""`arbiter pause`."""

from arbiter.cli.client import DaemonClient, Data, Url, change_state


def command(match: int, /, *, data: Data = None, url: Url = None, json: bool = False) -> None:
    """Pause a daemon's match. Games under way are played to their end.

    Parameters
    ----------
    match
        Its number, as `arbiter status` shows it.
    json
        Print the match as JSON.
    """
    change_state("pause", match, DaemonClient(data, url), json)
