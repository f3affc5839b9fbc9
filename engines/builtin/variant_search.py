"""The search for variants with rules of their own. It knows each one's aim, and little else."""

import chess

from arbiter.engines.builtin.evaluation import PIECE_CP, from_centre, lead_cp
from arbiter.engines.builtin.search import MATE, AlphaBeta, Moves
from arbiter.engines.engine_side.history import History
from arbiter.rules.boards.variant_board import ending_of
from arbiter.rules.read_only_game import claimable_draw
from arbiter.rules.variant import variant_of


def value_cp(board: chess.Board) -> int:
    """Value a position for the side to move."""
    us = board.turn
    if board.captures_compulsory:
        return 100 * (board.occupied_co[not us].bit_count() - board.occupied_co[us].bit_count())
    return lead_cp(board, us) + _progress_cp(board, us) - _progress_cp(board, not us)


def _progress_cp(board: chess.Board, side: chess.Color) -> int:
    """Value what a side has besides the pieces on the board."""
    if pockets := getattr(board, "pockets", None):
        return sum(PIECE_CP[kind] * pockets[side].count(kind) for kind in chess.PIECE_TYPES)
    if remaining := getattr(board, "remaining_checks", None):
        return -250 * int(remaining[side])
    if (king := board.king(side)) is None:
        return 0
    if board.uci_variant == "racingkings":
        return 200 * chess.square_rank(king)
    return -60 * from_centre(king) if board.uci_variant == "kingofthehill" else 0


def final_value(board: chess.Board, ply: int) -> int:
    """Value a position without a legal move, for the side to move."""
    outcome = board.outcome()
    if outcome is None or outcome.winner is None:
        return 0
    return MATE - ply if outcome.winner == board.turn else ply - MATE


def variant_claim(game: History) -> tuple[str, str] | None:
    board, variant = game.board, game.variant
    outcome = ending_of(board, variant) or claimable_draw(game.occurrences, variant.quiet_plies(board))
    return None if outcome is None else (outcome.result, outcome.reason)


class VariantSearch(AlphaBeta):
    """A move may change much of the board here, so each position is valued afresh, and no captures are played out."""

    def _is_drawn(self) -> bool:
        board = self._board
        is_dull = variant_of(board).quiet_plies(board) >= 100 or board.is_insufficient_material()
        return is_dull and any(board.generate_legal_moves())

    def _expand(self, balance: int, depth: int, ply: int, alpha: int, beta: int) -> tuple[int, Moves]:
        board = self._board
        if not any(board.generate_legal_moves()):
            return final_value(board, ply), ()
        if depth <= 0:
            return value_cp(board), ()
        refutation = self._refutations.get(ply)
        best, pv = -MATE, Moves()
        for move in sorted(board.legal_moves, key=lambda move: (move != refutation, not board.is_capture(move))):
            value, rest = self._after(move, 0, depth - 1, ply + 1, -beta, -max(alpha, best))
            if -value > best:
                best, pv = -value, (move, *rest)
                if best >= beta:
                    self._refutations[ply] = move
                    break
        return best, pv
