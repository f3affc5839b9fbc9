"""Adjudicates positions from Syzygy tablebases."""

import os
from functools import lru_cache

import chess.syzygy

from arbiter.config.tables.refereeing import Adjudication
from arbiter.errors import InputError, RunError
from arbiter.rules.board import ReadOnlyBoard
from arbiter.rules.outcome import Ending, Outcome


@lru_cache(maxsize=4)
def open_tablebase(folders: tuple[str, ...]) -> tuple[chess.syzygy.Tablebase, int]:
    """Return the tables in the folders, and the most pieces in any of them. Raises InputError."""
    tablebase, names = chess.syzygy.Tablebase(), []
    for folder in folders:
        try:
            found = tablebase.add_directory(folder)
            names += [name.removesuffix(".rtbw") for name in os.listdir(folder) if name.endswith(".rtbw")]
        except OSError as error:
            raise InputError(f"adjudication.syzygy: cannot read {folder}: {error.strerror}") from None
        if not found:
            raise InputError(f"adjudication.syzygy: {folder} holds no tablebase; name the folder of the .rtbw files")
    if not names:
        raise InputError("adjudication.syzygy: there are no .rtbw files, which hold the results")
    return tablebase, max(len(name) - 1 for name in names)


def covers(settings: Adjudication, board: ReadOnlyBoard) -> bool:
    """Return whether to probe the tables for this position. It is called after every move, so it reads no file."""
    most_pieces = min(open_tablebase(settings.syzygy)[1], settings.syzygy_pieces)
    if board.piece_count > most_pieces or (settings.syzygy_when == "zeroing" and board.halfmove_clock):
        return False
    # A config with such a variant is refused, but a GUI may choose one later.
    return not board.variant.own_rules and not board.position().castling_rights


def probe(settings: Adjudication, board: ReadOnlyBoard) -> Outcome | None:
    """Return the tables' verdict on a position that they cover, or None if the game should go on."""
    tablebase, position = open_tablebase(settings.syzygy)[0], board.position()
    try:
        wdl = tablebase.get_wdl(position)
        if wdl is None:
            return None
        if settings.syzygy_fifty_moves and abs(wdl) == 1:  # This is a win or a loss that the fifty-move rule spoils.
            wdl = 0
        elif settings.syzygy_fifty_moves and wdl and board.halfmove_clock:
            # A win in the result table assumes that the fifty-move count is 0, so the distance table must confirm it.
            # Its distances may be rounded by a ply, so a total of exactly 100 is in doubt too.
            distance = tablebase.get_dtz(position)
            if distance is None or abs(distance) + board.halfmove_clock >= 100:
                return None
    except OSError as error:
        raise RunError(f"a Syzygy table is damaged: {error}") from None
    if settings.syzygy_results == ("draws" if wdl else "decisive"):
        return None
    return Outcome(Ending.TABLEBASE, (board.turn == (wdl > 0)) if wdl else None)
