"""Ending a game early, on the engines' scores, its length or a tablebase."""

from collections.abc import Sequence

import chess

from arbiter.config.refereeing import Adjudication, DrawRule, ResignRule
from arbiter.rules.game import Game
from arbiter.rules.outcome import Ending, Outcome
from protocol.search import Info, Score
from protocol.uci.info import parse_info


def with_last_bound(info: Info | None, lines: Sequence[str]) -> Info | None:
    """For `bound_scores`: a search's summary, with the score and depth of its last line if that gives a bound."""
    for line in reversed(lines):
        if " score " not in line or "info string" in line:
            continue
        if "bound" not in line and (" multipv 1 " in line or " multipv " not in line):
            break
        if (last := parse_info(line)).multipv <= 1:
            if info is not None and last.score is not None:
                info.score, info.depth = last.score, last.depth or info.depth
            break
    return info


class Adjudicator:
    """Asked once before play, and after each move. A move without a score breaks every streak that needs it."""

    @classmethod
    def wanted(cls, settings: Adjudication, game: Game) -> "Adjudicator | None":
        by_score = settings.resign or settings.draw or settings.trusted_mates
        return cls(settings, game) if by_score or settings.max_moves is not None or settings.syzygy else None

    def __init__(self, settings: Adjudication, game: Game) -> None:
        self._settings, self._game = settings, game
        self._losing = [0, 0]
        self._winning = [0, 0]
        self._level_plies = 0
        self._judged_plies = len(game.plies)

    def judge(self, info: Info | None) -> Outcome | None:
        settings, game = self._settings, self._game
        moved, self._judged_plies = len(game.plies) > self._judged_plies, len(game.plies)
        if settings.syzygy and (moved or settings.syzygy_when != "after-move"):
            from arbiter.play.tablebase import probe

            if verdict := probe(settings, game.position):
                return verdict
        if moved and (verdict := self._judge_score(None if info is None else info.score)):
            return verdict
        limit = settings.max_moves
        if limit is not None and (moved or not limit) and self._moves(settings.max_moves_from) >= limit:
            return Outcome(Ending.MOVE_LIMIT)
        return None

    def _judge_score(self, score: Score | None) -> Outcome | None:
        settings, mover = self._settings, not self._game.board.turn
        score_cp = None if score is None else score.ordinal_cp
        if settings.resign and self._resigns(settings.resign, mover, score_cp):
            return Outcome(Ending.ADJUDICATION, not mover)
        if settings.draw and self._is_drawn(settings.draw, score_cp):
            return Outcome(Ending.ADJUDICATION)
        if settings.trusted_mates and self._game.terms[mover].trusted and score is not None and (score.mate or 0) > 0:
            return Outcome(Ending.ADJUDICATION, mover, detail="trusted mate score")
        return None

    def _resigns(self, rule: ResignRule, mover: chess.Color, score_cp: int | None) -> bool:
        losing, winning = self._losing, self._winning
        losing[mover] = losing[mover] + 1 if score_cp is not None and score_cp <= -rule.score else 0
        winning[mover] = winning[mover] + 1 if score_cp is not None and score_cp >= rule.score else 0
        return losing[mover] >= rule.moves and (not rule.two_sided or winning[not mover] >= rule.moves)

    def _is_drawn(self, rule: DrawRule, score_cp: int | None) -> bool:
        earlier = self._level_plies if self._game.board.halfmove_clock else 0
        self._level_plies = earlier + 1 if score_cp is not None and abs(score_cp) <= rule.score else 0
        return self._level_plies >= 2 * rule.moves and self._moves(rule.count_from) >= rule.after_move

    def _moves(self, count_from: str) -> int:
        """Whole moves, of both sides."""
        game = self._game
        if count_from == "fen":
            return game.board.fullmove_number - 1
        return (len(game.plies) - (game.book_plies if count_from == "book" else 0)) // 2
