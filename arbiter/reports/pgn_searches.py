"""The engines' searches, from a PGN's comments.

Reading a game's comments takes longer than all else that a report does with it, so in a long file only a sample of the
games is read.
"""

import random

from arbiter.formats.pgn.engine_comments import read_effort
from arbiter.formats.pgn.results import PgnResult
from arbiter.tournament.scoring.openings import count_opening
from arbiter.tournament.scoring.searches import SearchFacts, SearchTotals

ALL_READ_UP_TO = 500


class SearchReader:
    def __init__(self) -> None:
        self.totals = SearchTotals()
        self._games = 0
        self._lots = random.Random(0)  # A fixed stride could fall in step with a tournament's pairings.

    def add(self, game: PgnResult) -> None:
        """Take the next game. The chance that its comments are read falls with the number of games before it."""
        self._games += 1
        code, opening = game.tags.get("eco", ""), game.tags.get("opening", "")
        count_opening(self.totals.openings, code, opening, (game.white, game.black), game.result)
        if not game.comments:
            return
        sides = ((True, game.white, "enginewhitename"), (False, game.black, "engineblackname"))
        is_new = game.white not in self.totals.players or game.black not in self.totals.players
        if not is_new and self._lots.random() * self._games > ALL_READ_UP_TO:
            return
        comments = list(game.move_comments())
        for side, name, tag in sides:
            searches = (SearchFacts(*read_effort(comment)) for white, comment in comments if white == side)
            self.totals.of_player(name).add_game(game.tags.get(tag, ""), searches)
