"""What a GUI has on its board, and how that relates to a game of ours."""

from collections.abc import Sequence

import chess

from arbiter.engines.engine_side.history import History
from arbiter.rules.notation import position_key
from arbiter.rules.read_only_game import ReadOnlyGame, claimable_draw
from arbiter.rules.variant import CHESS960, STANDARD, Variant

MAX_PLIES = 2000  # The longest game in a GUI. It bounds the memory that one connection can take.
_STANDARD_START_NUMBER = 518  # Among the starts of Chess960.


def start_position(fen: str | None, variant: Variant) -> History:
    """Like `History.start`. But some GUIs do not announce Chess960, and then the pieces and castling rights tell."""
    if fen is not None and variant == STANDARD:
        board = CHESS960.position(fen)
        names_files = not set("".join(fen.split()[2:3])) <= set("KQkq-")
        is_shuffled = board.chess960_pos() not in (None, _STANDARD_START_NUMBER)
        if is_shuffled or (names_files and board.has_chess960_castling_rights()):
            variant = CHESS960
    return History.start(fen, variant)


def opening_fen(position: History) -> str | None:
    """Return the FEN at which the moves begin, or None for the start of standard chess."""
    return None if position.first_fen == chess.STARTING_FEN and position.variant == STANDARD else position.first_fen


def gui_may_stop_at(position: History) -> bool:
    """Return whether the rule book lets a game end here. A GUI may then end it, and send nothing more."""
    board = position.variant.board(position.board.fen())
    quiet_plies = position.variant.quiet_plies(position.board)
    return (board.ending() or claimable_draw(position.occurrences, quiet_plies)) is not None


def has_other_rules(position: History, game: ReadOnlyGame) -> bool:
    """Return whether the GUI plays by other rules than the game's. A FEN cannot tell: atomic has that of chess."""
    shown, played = position.variant, game.board.variant
    if (shown.name, played.name) == ("giveaway", "antichess"):  # Some GUIs play it so, from a FEN without castling.
        return False
    return shown != played and (shown.own_rules or played.own_rules)


def moves_in_game(position: History, game: ReadOnlyGame) -> list[str] | None:
    """Return the moves, as SAN, from the game's start to the position; None if the position starts outside the game.

    They need not agree with the game's. Some GUIs send no moves but a FEN, which may be that of any position of the
    game, or of one that is a single move further on.
    """
    if has_other_rules(position, game):
        return None
    board, sans = game.board.position(0), [san for _, san in position.plies]
    if board.fen() == position.first_fen:
        return sans
    wanted = position_key(game.board.variant.position(position.first_fen))
    found = 0 if position_key(board) == wanted else None
    for count, ply in enumerate(game.plies, start=1):
        board.push(chess.Move.from_uci(ply.uci))
        if position_key(board) == wanted:
            found = count
    played = [ply.san for ply in game.plies]
    for move in list(board.legal_moves):
        san = board.san_and_push(move)
        if position_key(board) == wanted and position.first_fen != position.variant.start_fen:
            return [*played, san, *sans]
        board.pop()
    return None if found is None else played[:found] + sans


def common_plies(moves: Sequence[str], game: ReadOnlyGame) -> int:
    """Count the moves, from the start, that are the same as the game's."""
    pairs = zip(moves, game.plies, strict=False)
    return next((count for count, (san, ply) in enumerate(pairs) if san != ply.san), min(len(moves), len(game.plies)))
