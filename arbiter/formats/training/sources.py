"""Makes training games from a store's records and from anybody's PGN.

The hard part is what a PGN's score means. `{+0.45/12}` is the search that chose the move: it is for the position before
the move, from the mover's side. An `[%eval]` is from White's side. Where an engine gave it as it played, it is also for
the position before the move; but as analysis, such as Lichess's, it is for the position after the move.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

import chess

from arbiter.formats.notation import BadEntry, main_line, plain_spelling, quote, read_position
from arbiter.formats.pgn.engine_comments import eval_score, is_timed_search, leading_scores
from arbiter.formats.pgn.results import PgnResult
from arbiter.formats.slips import Slips
from arbiter.formats.training.game import LeftOut, TrainingGame, cp_score, mate_score, plies_to_mate
from arbiter.play.record import GameRecord, SearchRecord
from arbiter.rules.board import Board
from arbiter.rules.boards.move_codes import IllegalLine
from arbiter.rules.outcome import FORFEITS, Ending, Result
from arbiter.rules.variant import CHESS960, STANDARD, VARIANTS, Variant, variant_spelled

_RESULTS = {"1-0": 1, "1/2-1/2": 0, "0-1": -1}
_MOST_PIECES = 32  # The formats have room for no more.
# This matches the text between two comments, each shown as `{`, if it is one move and nothing else.
_LONE_MOVE = re.compile(r"\{\s*+(?:\d++\.++\s*+)?([a-hKQRBNO][a-h1-8xO=QRBNqrn-]++[+#]?)[!?]*+\s*+(?=\{)")


def from_record(record: GameRecord, place: str) -> TrainingGame | LeftOut:
    """Read a stored game. `place` names its file, for messages."""
    variant, outcome = VARIANTS[record.variant], record.outcome
    if left_out := _unusable(variant, record.variant, outcome.result, outcome.ending):
        return left_out
    scores = [_stored_score(move.info) for move in record.moves]
    try:
        return _game(variant.board(record.opening.fen), [move.uci for move in record.moves], scores, outcome.result)
    except BadEntry as error:
        return LeftOut("damaged", f"{place}, game {record.number}: {error}")


def from_pgn(game: PgnResult, place: str, *, white_scores: bool = False) -> TrainingGame | LeftOut:
    """Read a game of a PGN. With `white_scores`, comments such as `{+0.45/12}` are from White's side."""
    variant_name = game.tags.get("variant", "")
    variant = variant_spelled(variant_name)
    try:
        if game.doubt:
            raise BadEntry("its Result tag cannot be read, or differs from the result after its moves")
        if left_out := _unusable(variant, variant_name, game.result, game.ending):
            return left_out
        if not game.comments:
            return LeftOut("unscored")
        board = _first_board(variant or STANDARD, game.tags.get("fen", "").strip())
        tokens, comments = _moves_and_comments(game.pieces)
        scores = _comment_scores(comments, board.turn, is_ours="ending" in game.tags, white_scores=white_scores)
        return _game(board, tokens, scores, game.result)
    except BadEntry as error:
        return LeftOut("damaged", f"{place}, line {game.line}: {error}")


def _unusable(variant: Variant | None, name: str, result: Result, ending: Ending | None) -> LeftOut | None:
    if variant is not STANDARD and variant is not CHESS960:
        return LeftOut("variant", name)
    if result == "*":
        return LeftOut("unfinished")
    return LeftOut("forfeited") if ending in FORFEITS else None


def _game(board: Board, tokens: list[str], scores: list[int | None], result: Result) -> TrainingGame | LeftOut:
    if all(score is None for score in scores):
        return LeftOut("unscored")
    if board.piece_count > _MOST_PIECES:
        raise BadEntry(f"it has more than {_MOST_PIECES} pieces")
    try:
        moves = board.read_line(tokens)
    except IllegalLine as error:
        number = board.fullmove_number + (error.plies + (not board.turn)) // 2
        raise BadEntry(f"cannot play {quote(tokens[error.plies])} at move {number}: {error}") from None
    white_moved_last = board.turn == (len(moves) % 2 == 1)
    if tokens[-1].endswith("#") and _RESULTS[result] != (1 if white_moved_last else -1):
        raise BadEntry(f"its result is {result}, but the side that mates must win")
    return TrainingGame(board, moves, scores, _RESULTS[result])


def _stored_score(search: SearchRecord | None) -> int | None:
    if search is None or (score := search.stored_score) is None:
        return None
    return _stored_value(score.cp, score.mate)


@lru_cache(maxsize=1 << 14)
def _stored_value(cp: int, mate: int | None) -> int | None:
    return cp_score(cp) if mate is None else mate_score(plies_to_mate(mate))


def _first_board(variant: Variant, fen: str) -> Board:
    variant, fen, position = _checked_fen(variant, fen or chess.STARTING_FEN)
    return variant.board(fen, parsed=position)


@lru_cache(maxsize=256)  # The games of a pair share their opening, and checking it takes as long as reading a game.
def _checked_fen(variant: Variant, fen: str) -> tuple[Variant, str, chess.Board]:
    try:
        return variant, *read_position(fen, variant, Slips(""))[:2]
    except BadEntry:
        if variant is CHESS960:
            raise
        return _checked_fen(CHESS960, fen)  # Some programs write Chess960 with no Variant tag.


def _moves_and_comments(pieces: list[str]) -> tuple[list[str], list[str]]:
    """List the moves of the main line, and for each its comments. Raises BadEntry."""
    # A match runner writes one comment after each move and nothing else, which is read without a loop.
    tokens, comments = _LONE_MOVE.findall("{" + "{".join(pieces[::2])), pieces[1::2]
    has_remarks = min(comments)[0] == ";"  # It sorts before `{`.
    if len(tokens) == len(comments) and pieces[-1].strip() in _RESULTS and not has_remarks:
        return tokens, comments
    tokens, comments = [], []
    for token in main_line("".join(pieces)):
        if token.lastgroup == "move":
            tokens.append(plain_spelling(token[0]))
            comments.append("")
        elif comments:
            comments[-1] += token[0]
    # Each move is given just one pair of braces, so that `leading_scores` has an answer for each.
    return tokens, ["{" + comment[1:].replace("}", " ") + "}" for comment in comments]


def _comment_scores(
    comments: Sequence[str], white_first: bool, *, is_ours: bool, white_scores: bool
) -> list[int | None]:
    texts = leading_scores("".join(comments))
    if not any(texts):
        texts, white_scores = [eval_score(comment) for comment in comments], True
        if texts and not (is_ours or any(map(is_timed_search, comments))):
            texts = ["", *texts[:-1]]
    if not white_scores:
        return list(map(_score, texts))
    return [_score(text, white_first != (index % 2 == 0)) for index, text in enumerate(texts)]


@lru_cache(maxsize=1 << 14)
def _score(text: str, is_opponents: bool = False) -> int | None:
    """Convert a comment's score to the side to move. `is_opponents` says that it is written from the other side."""
    if not text:
        return None
    sign, number = -1 if ("-" in text) != is_opponents else 1, text.lstrip("+-M#")
    if "M" in text:
        return mate_score(sign * int(number))
    if "#" in text:
        return mate_score(plies_to_mate(sign * int(number)))
    return cp_score(sign * round(100 * float(number)))
