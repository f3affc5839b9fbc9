"""`arbiter export`."""

import sys
from pathlib import Path

import msgspec

from arbiter.formats import pgn_writer
from arbiter.store.saved_run import titled_output
from arbiter.store.set_aside import AmendableStore


def command(store: Path, /, *, json: bool = False, forfeits: bool = False, set_aside: bool = False) -> None:
    """Print a store's games as PGN, in the order of the schedule.

    Parameters
    ----------
    store
        A run's SQLite file, even while the run is going on.
    json
        Print each game's whole record, with its incident, as a line of JSON.
    forfeits
        Only the games that were forfeited.
    set_aside
        The games that amendments have set aside, in place of those that count.
    """
    with AmendableStore.read(store) as opened:
        output = titled_output(opened.config())
        for record in opened.set_aside_records() if set_aside else opened.records():
            if record.incident is not None or not forfeits:
                text = msgspec.json.encode(record) + b"\n" if json else pgn_writer.render(record, output).encode()
                sys.stdout.buffer.write(text)
    sys.stdout.flush()
