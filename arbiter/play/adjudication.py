"""Ending a game early, on the engines' scores, its length or a tablebase."""

import chess

from arbiter.config.tables.refereeing import Adjudication, ResignRule
from arbiter.protocol.search import Info, Score
from arbiter.protocol.uci.info import Reading
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.read_only_game import ReadOnlyGame


def reading(settings: Adjudication) -> Reading:
    if settings.like == "cutechess":
        return "latest"
    if settings.bound_scores:
        return "bounds"
    return "one-line" if settings.like == "fastchess" else "exact"


class Adjudicator:
    """Asked once before play, and after each move. A move without a score breaks every streak that needs it."""

    @staticmethod
    def wanted(settings: Adjudication, game: ReadOnlyGame) -> "Adjudicator | None":
        kind = {None: Adjudicator, "cutechess": _LikeCutechess, "fastchess": _LikeFastchess}[settings.like]
        adjudicator = kind(settings, game)
        return adjudicator if adjudicator.needs_scores or settings.max_moves is not None or settings.syzygy else None

    def __init__(self, settings: Adjudication, game: ReadOnlyGame) -> None:
        self._settings, self._game = settings, game
        self.needs_scores = bool(settings.resign or settings.draw or settings.trusted_mates)
        self.probes = 0  # How often a tablebase was read.
        self._losing = [0, 0]
        self._winning = [0, 0]
        self._level_plies = 0
        self._judged_plies = len(game.plies)

    def judge(self, info: Info | None) -> Outcome | None:
        settings, game = self._settings, self._game
        moved, self._judged_plies = len(game.plies) > self._judged_plies, len(game.plies)
        if settings.syzygy and (moved or settings.syzygy_when != "after-move"):
            from arbiter.play.tablebase import covers, probe

            if covers(settings, game.board):
                self.probes += 1
                if verdict := probe(settings, game.board):
                    return verdict
        if verdict := self._judge_search(info or Info()) if moved else self._judge_start():
            return verdict
        limit = settings.max_moves
        if limit is not None and (moved or not limit) and self._moves(settings.max_moves_from) >= limit:
            return Outcome(Ending.MOVE_LIMIT)
        return None

    def _judge_start(self) -> Outcome | None:
        return None

    def _judge_search(self, info: Info) -> Outcome | None:
        return self._resignation(info.score) or self._draw(info.score) or self._trusted_mate(info.score)

    def _resignation(self, score: Score | None) -> Outcome | None:
        rule, mover = self._settings.resign, not self._game.board.turn
        if rule is None:
            return None
        losing, winning = self._losing, self._winning
        losing[mover] = losing[mover] + 1 if score is not None and score.ordinal_cp <= -rule.score else 0
        winning[mover] = winning[mover] + 1 if score is not None and score.ordinal_cp >= rule.score else 0
        return Outcome(Ending.ADJUDICATION, not mover) if self._resigns(rule, mover, score) else None

    def _resigns(self, rule: ResignRule, mover: chess.Color, score: Score | None) -> bool:
        return self._losing[mover] >= rule.moves and (not rule.two_sided or self._winning[not mover] >= rule.moves)

    def _draw(self, score: Score | None) -> Outcome | None:
        rule = self._settings.draw
        if rule is None:
            return None
        earlier = self._level_plies if self._game.board.halfmove_clock else 0
        self._level_plies = earlier + 1 if score is not None and abs(score.ordinal_cp) <= rule.score else 0
        drawn = self._level_plies >= 2 * rule.moves and self._moves(rule.count_from) >= rule.after_move
        return Outcome(Ending.ADJUDICATION) if drawn else None

    def _trusted_mate(self, score: Score | None) -> Outcome | None:
        mover, mates = not self._game.board.turn, score is not None and (score.mate or 0) > 0
        if mates and self._settings.trusted_mates and self._game.player_rules[mover].trusted:
            return Outcome(Ending.ADJUDICATION, mover, detail="trusted mate score")
        return None

    def _moves(self, count_from: str) -> int:
        """Whole moves, of both sides."""
        game = self._game
        if count_from == "fen":
            return game.board.fullmove_number - 1
        return (len(game.plies) - (game.book_plies if count_from == "book" else 0)) // 2


class _LikeCutechess(Adjudicator):
    def _judge_search(self, info: Info) -> Outcome | None:
        if (info.depth or 0) <= 0:
            mover = not self._game.board.turn
            self._level_plies = self._losing[mover] = self._winning[mover] = 0
            return None
        return self._draw(info.score) or self._resignation(info.score) or self._trusted_mate(info.score)


class _LikeFastchess(Adjudicator):
    _lopsided_plies = 0

    def _judge_start(self) -> Outcome | None:
        rule = self._settings.draw
        return self._draw(None) if rule and not rule.moves else None

    def _resigns(self, rule: ResignRule, mover: chess.Color, score: Score | None) -> bool:
        lopsided = self._losing[mover] or self._winning[mover]
        self._lopsided_plies = self._lopsided_plies + 1 if lopsided else 0
        due = self._lopsided_plies >= 2 * rule.moves if rule.two_sided else max(self._losing) >= rule.moves
        return due and score is not None and score.ordinal_cp < 0
