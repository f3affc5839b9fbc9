"""Verdicts from Syzygy tablebases."""

import os
from functools import lru_cache

import chess.syzygy

from arbiter.config.tables.refereeing import Adjudication
from arbiter.errors import InputError, RunError
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.position import Position


@lru_cache(maxsize=4)
def open_tablebase(folders: tuple[str, ...]) -> tuple[chess.syzygy.Tablebase, int]:
    """The tables, and the most pieces in any of them. Raises InputError."""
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


def probe(settings: Adjudication, position: Position) -> Outcome | None:
    board = position.board
    tablebase, most_pieces = open_tablebase(settings.syzygy)
    if board.occupied.bit_count() > min(most_pieces, settings.syzygy_pieces) or board.castling_rights:
        return None
    if settings.syzygy_when == "zeroing" and board.halfmove_clock:
        return None
    position.searches += 1
    try:
        wdl = tablebase.get_wdl(board)
        if wdl is None:
            return None
        if settings.syzygy_fifty_moves and abs(wdl) == 1:
            wdl = 0
        elif settings.syzygy_fifty_moves and wdl and board.halfmove_clock:
            # A result table assumes a fresh count of fifty moves. Distances may be rounded by a ply.
            distance = tablebase.get_dtz(board)
            if distance is None or abs(distance) + board.halfmove_clock >= 100:
                return None
    except OSError as error:
        raise RunError(f"a Syzygy table is damaged: {error}") from None
    if settings.syzygy_results == ("draws" if wdl else "decisive"):
        return None
    return Outcome(Ending.TABLEBASE, (board.turn == (wdl > 0)) if wdl else None)
