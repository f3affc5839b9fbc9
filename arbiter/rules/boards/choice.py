"""Chooses between the compiled board and the reference board, which give the same answers, or a variant's."""

import os
from contextlib import suppress
from functools import cache

import chess

from arbiter.rules.board import Board
from arbiter.rules.boards.reference import ReferenceBoard
from arbiter.rules.variant import Variant

NO_EXTENSION = "ARBITER_NO_EXTENSION"


def new_board(variant: Variant, fen: str | None, parsed: chess.Board | None = None) -> Board:
    if variant.own_rules:
        from arbiter.rules.boards.variant_board import VariantBoard

        return VariantBoard(variant, fen)
    if why_not_compiled() is None:
        from arbiter.rules.boards.compiled import CompiledBoard

        # The extension refuses what its integers cannot hold, such as a FEN's move number of ten digits.
        with suppress(ValueError, OverflowError):
            return CompiledBoard(variant, fen, parsed)
    return ReferenceBoard(variant, fen)


def board_in_use() -> str:
    """Name the board, for `arbiter --version`."""
    reason = why_not_compiled()
    return "compiled" if reason is None else f"python-chess ({reason})"


def why_not_compiled() -> str | None:
    return f"{NO_EXTENSION} is set" if os.environ.get(NO_EXTENSION, "") not in ("", "0") else _import_failure()


@cache
def _import_failure() -> str | None:
    try:
        import arbiter.rules.boards._compiled  # noqa: F401
    except ModuleNotFoundError:
        return "the extension was not built"
    except ImportError as error:
        return f"the extension cannot be loaded: {error}"
    return None
