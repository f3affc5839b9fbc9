"""Appending a person's game to a PGN file."""

import os
from contextlib import closing

from arbiter.config.tables.output import Output
from arbiter.errors import ArbiterError, RunError
from arbiter.formats.eco import with_opening_name
from arbiter.formats.pgn.writer import render
from arbiter.gui.settings import default_pgn
from arbiter.play.record import GameRecord
from arbiter.store.pgn_file import PgnFile


class GameNotSaved(RunError):
    """No PGN file has taken the game."""


def save_game(record: GameRecord, output: Output) -> None:
    """Append a game to the config's PGN file, or failing that to the default one.

    On any failure it raises RunError, which names the other file or holds the moves, so that the game is never lost.
    """
    text, path = render(with_opening_name(record, output.eco), output), output.pgn or default_pgn()
    if (fault := append_games(path, text)) is None:
        return
    if path != default_pgn() and append_games(default_pgn(), text) is None:
        raise RunError(f"{fault}; the game is in {default_pgn()}")
    moves = " ".join(move.san for move in record.moves)
    raise GameNotSaved(f"{fault}; the game went {moves} {record.outcome.result}")


def append_games(path: str, text: str) -> str | None:
    """Append, and return what went wrong if anything. The file is not kept open, as the GUI may use it too."""
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with closing(PgnFile(path)) as file:
            file.append(text)
    except OSError as error:
        return f"cannot write the PGN file {path}: {error.strerror}"
    except ArbiterError as error:
        return str(error).partition("\n")[0]
    return None
