"""Ending a game early, on the engines' scores, its length or a tablebase."""

import chess

from arbiter.config.refereeing import Adjudication, DrawRule, ResignRule
from arbiter.rules.game import Game
from arbiter.rules.outcome import Ending, Outcome
from protocol.search import Info


class Adjudicator:
    """Asked once before play, and after each move. A move without a score breaks every streak that needs it."""

    @classmethod
    def wanted(cls, settings: Adjudication, game: Game) -> "Adjudicator | None":
        active = settings.resign or settings.draw or settings.max_moves is not None or settings.syzygy
        return cls(settings, game) if active else None

    def __init__(self, settings: Adjudication, game: Game) -> None:
        self._settings, self._game = settings, game
        self._losing = [0, 0]
        self._winning = [0, 0]
        self._level_plies = 0
        self._judged_plies = len(game.plies)

    def judge(self, info: Info | None) -> Outcome | None:
        settings, game = self._settings, self._game
        if settings.syzygy:
            from arbiter.play.tablebase import probe

            if verdict := probe(settings, game.position):
                return verdict
        if len(game.plies) > self._judged_plies:
            self._judged_plies = len(game.plies)
            score_cp = None if info is None or info.score is None else info.score.ordinal_cp
            mover = not game.board.turn
            if settings.resign and (loser := self._resigner(settings.resign, mover, score_cp)) is not None:
                return Outcome(Ending.ADJUDICATION, not loser)
            if settings.draw and self._is_drawn(settings.draw, score_cp):
                return Outcome(Ending.ADJUDICATION)
        if settings.max_moves is not None and self._moves(settings.max_moves_from) >= settings.max_moves:
            return Outcome(Ending.MOVE_LIMIT)
        return None

    def _resigner(self, rule: ResignRule, mover: chess.Color, score_cp: int | None) -> chess.Color | None:
        losing, winning = self._losing, self._winning
        losing[mover] = losing[mover] + 1 if score_cp is not None and score_cp <= -rule.score else 0
        winning[mover] = winning[mover] + 1 if score_cp is not None and score_cp >= rule.score else 0
        for side in (mover, not mover):
            if losing[side] >= rule.moves and (not rule.two_sided or winning[not side] >= rule.moves):
                return side
        return None

    def _is_drawn(self, rule: DrawRule, score_cp: int | None) -> bool:
        if not self._game.board.halfmove_clock:
            self._level_plies = 0
        else:
            self._level_plies = self._level_plies + 1 if score_cp is not None and abs(score_cp) <= rule.score else 0
        return self._level_plies >= 2 * rule.moves and self._moves(rule.count_from) >= rule.after_move

    def _moves(self, count_from: str) -> int:
        """Whole moves, of both sides."""
        game = self._game
        if count_from == "fen":
            return game.board.fullmove_number - 1
        return (len(game.plies) - (game.book_plies if count_from == "book" else 0)) // 2
