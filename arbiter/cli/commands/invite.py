"""`arbiter invite`."""

import time
from contextlib import closing, suppress
from typing import Any

from arbiter.cli.client import DaemonClient, Data, Url
from arbiter.cli.output.json_output import print_json
from arbiter.errors import InputError
from arbiter.server.folder import DataFolder

_BUSY_FOLDER_S = 30  # A daemon that is starting, or another invitation, may hold the folder for a while.


def command(name: str, /, *, data: Data = None, url: Url = None, revoke: bool = False, json: bool = False) -> None:
    """Make a member of a daemon, who can then play in its lobby. The daemon need not be running.

    Parameters
    ----------
    name
        2 to 17 letters from A to Z.
    revoke
        Make the member's link and password void, and end the member's connections.
    json
        Print the name, the link and the password as JSON.
    """
    from arbiter.server.errors import Rejected
    from arbiter.server.lobby.names import check_name

    client = DaemonClient(data, url)
    try:
        check_name(name)
        answer = _without_daemon(DataFolder(data), name, revoke) if client.is_local else None
    except Rejected as rejection:
        raise InputError(str(rejection)) from None
    if answer is None:
        answer = client.delete(f"/api/members/{name}") if revoke else client.post("/api/members", {"name": name})
    if json:
        print_json(answer)
    elif revoke:
        print(f"The link and the password of {answer['name']} no longer work.")
    else:
        print(f"{answer['name']} is a member. Pass these on now, as they cannot be shown again.")
        print(f"Link: {answer['link']}\nPassword for a chess GUI (ICS): {answer['password']}")


def _without_daemon(folder: DataFolder, name: str, revoke: bool) -> dict[str, Any] | None:
    """Change the queue's file itself, or return None if a daemon has the folder and must be asked."""
    from arbiter.config.tables.daemon import DEFAULT_PORT
    from arbiter.server.lobby.database import LobbyDatabase
    from arbiter.server.queue.database import QueueDatabase
    from arbiter.store.lock import StoreInUse, locked

    if revoke and not folder.queue.exists():
        raise InputError(f"{folder.path} is no daemon's data folder; name it with --data")
    folder.create()
    deadline = time.monotonic() + _BUSY_FOLDER_S
    while True:
        with suppress(StoreInUse), locked(str(folder.queue)), closing(QueueDatabase(str(folder.queue))) as queue:
            if revoke:
                return {"name": LobbyDatabase(queue).revoke(name), "revoked": True}
            origin = folder.last_origin() or f"http://127.0.0.1:{DEFAULT_PORT}"
            return LobbyDatabase(queue).add_person(name, "member")[1].invitation(origin)
        if folder.address.exists() or time.monotonic() > deadline:
            return None
        time.sleep(0.05)
