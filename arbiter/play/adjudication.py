"""Ends a game early, on the engines' scores, the game's length or a tablebase."""

import chess

from arbiter.config.like import imitation_of
from arbiter.config.tables.refereeing import Adjudication, ResignRule
from arbiter.engines.search import LAST_EXACT_SCORE, LAST_SCORE, ScoreReading
from arbiter.play.record import SearchRecord
from arbiter.protocol.search import Score
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.read_only_game import ReadOnlyGame


class Adjudicator:
    """Applies `[adjudication]` to one game. A subclass may weigh the scores in another way.

    The score rules count moves in a row, so a move without a score starts their counts again.
    """

    @staticmethod
    def score_reading(settings: Adjudication) -> ScoreReading:
        """Return the way in which a search's reports are reduced to the one that `judge` gets."""
        return LAST_SCORE if settings.bound_scores else LAST_EXACT_SCORE

    def __init__(self, settings: Adjudication, game: ReadOnlyGame) -> None:
        self._settings, self._game = settings, game
        self.needs_scores = bool(settings.resign or settings.draw or settings.trusted_mates)
        self.probes = 0  # This counts tablebase reads, whose time the referee refunds.
        # For each colour, these count its latest moves in a row with a score past the resign threshold.
        self._losing = [0, 0]
        self._winning = [0, 0]
        self._level_plies = 0  # This counts the latest plies in a row with a score inside the draw threshold.
        self._judged_plies = len(game.plies)

    def judge(self, info: SearchRecord | None) -> Outcome | None:
        """Return a verdict, if one is due. Call this once before play, and then with each move's search."""
        settings, game = self._settings, self._game
        moved, self._judged_plies = len(game.plies) > self._judged_plies, len(game.plies)
        if settings.syzygy and (moved or settings.syzygy_when != "after-move"):
            from arbiter.play.tablebase import covers, probe

            if covers(settings, game.board):
                self.probes += 1
                if verdict := probe(settings, game.board):
                    return verdict
        if verdict := self._judge_search(info or SearchRecord()) if moved else self._judge_start():
            return verdict
        limit = settings.max_moves
        if limit is not None and (moved or not limit) and self._moves(settings.max_moves_from) >= limit:
            return Outcome(Ending.MOVE_LIMIT)
        return None

    def _judge_start(self) -> Outcome | None:
        return None

    def _judge_search(self, info: SearchRecord) -> Outcome | None:
        score = info.score
        return self._resignation(score) or self._draw(score) or self._trusted_mate(score)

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
        # A capture or a pawn move starts the count again.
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
        """Return how many moves both sides have completed."""
        game = self._game
        if count_from == "fen":
            return game.board.fullmove_number - 1
        return (len(game.plies) - (game.book_plies if count_from == "book" else 0)) // 2


def adjudicator_class(settings: Adjudication) -> type[Adjudicator]:
    return Adjudicator if settings.like is None else imitation_of(settings.like).adjudicator


def make_adjudicator(settings: Adjudication, game: ReadOnlyGame) -> Adjudicator | None:
    """Return the game's adjudicator, or None if the settings can never end a game."""
    adjudicator = adjudicator_class(settings)(settings, game)
    return adjudicator if adjudicator.needs_scores or settings.max_moves is not None or settings.syzygy else None
