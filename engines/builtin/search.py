"""Choosing a move. Nothing here knows a protocol or a clock, or outlives one search."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from random import Random

import chess

from arbiter.engines.builtin.evaluation import PIECE_CP, Evaluator
from arbiter.engines.builtin.limits import SearchLimits
from arbiter.engines.engine_side.history import History
from arbiter.protocol.search import Score
from arbiter.rules.notation import position_key

MAX_DEPTH = 64
_MAX_PLY = 100
MATE = 1_000_000
_MAX_CP = 9000  # XBoard controllers take scores from about 10000 up for mates.
_HOPELESS_MARGIN_CP = 150

Moves = tuple[chess.Move, ...]


@dataclass(frozen=True, slots=True)
class BestLine:
    """The best play found so far."""

    moves: Moves
    score: Score | None = None  # None if the search was stopped before it had valued a move.
    depth: int = 0
    nodes: int = 0


class _Stopped(Exception):
    pass


def _shuffled_moves(board: chess.Board, limits: SearchLimits, seed: int) -> list[chess.Move]:
    moves = sorted(limits.moves or board.legal_moves, key=chess.Move.uci)
    Random(f"{seed} {position_key(board)} {board.ply()}").shuffle(moves)
    return moves


def _score(value: int) -> Score:
    plies = MATE - abs(value)
    if plies > _MAX_PLY:
        return Score(max(-_MAX_CP, min(_MAX_CP, value)))
    return Score(0, (plies + 1) // 2 if value > 0 else -max(1, plies // 2))


def random_lines(game: History, limits: SearchLimits, seed: int, should_stop: Callable[[], bool]) -> Iterator[BestLine]:
    """Yield a random move with any reply, scored by what stands on the board after the move."""
    board = game.board.copy(stack=False)
    move = _shuffled_moves(board, limits, seed)[0]
    board.push(move)
    reply = next(board.generate_legal_moves(), None)
    if game.variant.own_rules:
        from arbiter.engines.builtin.variant_search import final_value, value_cp

        value = value_cp(board) if reply else final_value(board, 1)
        yield BestLine((move, reply) if reply else (move,), _score(-value), 1, 1)
    elif reply:
        yield BestLine((move, reply), _score(-Evaluator(board, 0).balance_cp(board)), 1, 1)
    else:
        yield BestLine((move,), Score(0, 1) if board.is_check() else Score(0), 1, 1)


def searched_lines(
    game: History, limits: SearchLimits, seed: int, should_stop: Callable[[], bool]
) -> Iterator[BestLine]:
    """Yield ever better lines, at least one. The position must have a legal move."""
    if game.variant.own_rules:
        from arbiter.engines.builtin.variant_search import VariantSearch

        return VariantSearch(game, limits, seed, should_stop).deepen()
    return AlphaBeta(game, limits, seed, should_stop).deepen()


def quick_search(game: History) -> BestLine:
    """Search for a few milliseconds, which is enough for a hint or for an answer to a draw offer."""
    *_, line = searched_lines(game, SearchLimits(depth=1, nodes=100), 0, lambda: False)
    return line


def claim_in(game: History) -> tuple[str, str] | None:
    """Return the result and the reason that the engine claims, if it takes the game to be over."""
    if game.variant.own_rules:
        from arbiter.engines.builtin.variant_search import variant_claim

        return variant_claim(game)
    board = game.board
    if not any(board.generate_legal_moves()):
        if not board.is_check():
            return "1/2-1/2", "Stalemate"
        return ("0-1", "Black mates") if board.turn == chess.WHITE else ("1-0", "White mates")
    if board.is_insufficient_material():
        return "1/2-1/2", "Insufficient material"
    if board.halfmove_clock >= 100:
        return "1/2-1/2", "Draw by fifty-move rule"
    return ("1/2-1/2", "Draw by repetition") if game.occurrences >= 3 else None


class AlphaBeta:
    """Alpha-beta with iterative deepening, and captures played out at the horizon."""

    def __init__(self, game: History, limits: SearchLimits, seed: int, should_stop: Callable[[], bool]) -> None:
        self._board = game.board.copy(stack=False)
        self._limits = limits
        self._should_stop = should_stop
        self._evaluator = Evaluator(self._board, seed)
        self._root_moves = _shuffled_moves(self._board, limits, seed)
        self._seen: set[Hashable] = set(game.repeatable_keys())  # A position that comes again counts as a draw.
        self._refutations: dict[int, chess.Move] = {}  # The move that was last best at each ply is tried first.
        self._nodes = 0

    def deepen(self) -> Iterator[BestLine]:
        board, limits = self._board, self._limits
        balance = self._evaluator.balance_cp(board)
        gains = {move: self._evaluator.gain_cp(board, move) for move in self._root_moves}
        moves = sorted(gains, key=lambda move: self._risk_cp(move) - gains[move])
        last_depth = min(
            MAX_DEPTH if limits.depth is None else limits.depth,
            MAX_DEPTH if limits.mate is None else 2 * limits.mate - 1,
        )
        pv: Moves = (moves[0],)
        score, reached = None, 0
        for depth in range(1, max(1, min(last_depth, MAX_DEPTH)) + 1):
            best = -MATE
            try:
                for move in moves:
                    value, rest = self._after(move, -balance - gains[move], depth - 1, 1, -MATE, -best)
                    if -value > best:  # The old best is tried first, so half an iteration is worth having.
                        best, pv, score, reached = -value, (move, *rest), _score(-value), depth
            except _Stopped:
                yield BestLine(pv, score, reached, self._nodes)
                return
            yield BestLine(pv, score, reached, self._nodes)
            if MATE - abs(best) <= depth:
                return
            moves.sort(key=lambda move: move != pv[0])
            self._refutations.update(enumerate(pv))

    def _after(self, move: chess.Move, balance: int, depth: int, ply: int, alpha: int, beta: int) -> tuple[int, Moves]:
        """Return the value of the position after a move, for the side then to move, and the best play from there."""
        if (self._limits.nodes is not None and self._nodes >= self._limits.nodes) or self._should_stop():
            raise _Stopped
        self._nodes += 1
        board = self._board
        board.push(move)
        key = position_key(board)
        found: tuple[int, Moves] = 0, ()
        if key not in self._seen and not self._is_drawn():
            self._seen.add(key)
            found = self._expand(balance, depth, ply, alpha, beta)
            self._seen.remove(key)
        board.pop()
        return found

    def _is_drawn(self) -> bool:
        board = self._board
        if board.halfmove_clock >= 100:
            return not board.is_checkmate()
        return not (board.pawns or board.rooks or board.queens) and board.is_insufficient_material()

    def _expand(self, balance: int, depth: int, ply: int, alpha: int, beta: int) -> tuple[int, Moves]:
        board, evaluator = self._board, self._evaluator
        if ply >= _MAX_PLY:
            return balance, ()
        in_check = board.is_check()
        if depth > 0 or in_check:
            moves = [(evaluator.gain_cp(board, move), move) for move in board.generate_legal_moves()]
            if not moves:
                return (ply - MATE if in_check else 0), ()
            best = -MATE
        else:
            few_pieces = (board.occupied_co[board.turn] & ~board.pawns).bit_count() <= 2
            if few_pieces and not any(board.generate_legal_moves()):
                return 0, ()
            best = balance + evaluator.mop_up_cp(board)
            if best >= beta:
                return best, ()
            moves = self._forcing_moves(alpha - best - _HOPELESS_MARGIN_CP)
        refutation = self._refutations.get(ply) if depth > 0 else None
        moves.sort(key=lambda pair: -MATE if pair[1] == refutation else -pair[0])
        pv: Moves = ()
        for gain, move in moves:
            value, rest = self._after(move, -balance - gain, depth - 1, ply + 1, -beta, -max(alpha, best))
            if -value > best:
                best, pv = -value, (move, *rest)
                if best >= beta:
                    self._refutations[ply] = move
                    break
        return best, pv

    def _forcing_moves(self, needed_cp: int) -> list[tuple[int, chess.Move]]:
        """Return the captures and promotions that gain enough and do not plainly lose material, with their gains."""
        board = self._board
        moves = list(board.generate_legal_captures())
        if (
            promoting := board.pawns
            & board.occupied_co[board.turn]
            & (chess.BB_RANK_7 if board.turn else chess.BB_RANK_2)
        ):
            moves += board.generate_legal_moves(promoting, ~board.occupied & chess.BB_ALL)
        gains = (
            (self._evaluator.gain_cp(board, move), move) for move in moves if move.promotion in (None, chess.QUEEN)
        )
        return [(gain, move) for gain, move in gains if gain > needed_cp and gain + 50 >= self._risk_cp(move)]

    def _risk_cp(self, move: chess.Move) -> int:
        """Return the value of the piece that moves, if it can be taken where it lands."""
        board = self._board
        if board.is_attacked_by(not board.turn, move.to_square):
            return PIECE_CP[board.piece_type_at(move.from_square) or 0]
        return 0
