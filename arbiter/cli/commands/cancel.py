"""`arbiter cancel`."""

from arbiter.cli.client import DaemonClient, Data, Url, change_state


def command(match: int, /, *, data: Data = None, url: Url = None, json: bool = False) -> None:
    """End a daemon's match for good. Its finished games are kept.

    Parameters
    ----------
    match
        Its number, as `arbiter status` shows it.
    json
        Print the match as JSON.
    """
    change_state("cancel", match, DaemonClient(data, url), json)
