"""The engines' searches, from a PGN's comments.

Three styles are read: cutechess's `{+0.45/12 0.31s}`, the same with fastchess's and our details such as `, n=5120`, and
commands such as `{[%eval 0.45,12] [%clk 0:00:09.9] [%emt 0:00:00.31]}`. Reading a game's comments takes longer than all
else that a report does with it, so in a long file only a sample of the games is read.
"""

import random
import re

from arbiter.formats.pgn_results import PgnResult
from arbiter.tournament.scoring.openings import count_opening
from arbiter.tournament.scoring.searches import SearchFacts, SearchTotals

ALL_READ_UP_TO = 500

_SECONDS = r"(\d{1,7}(?:\.\d+)?)"
_CLOCK = rf"\s+(\d{{1,4}}):(\d\d?):{_SECONDS}"
_SEARCH = re.compile(rf"\{{\s*(?:[-+]?(M|#-?)?[\d.]+/(\d{{1,4}})\b\s*)?(?:{_SECONDS}(m?)s\b)?")
_EVAL = re.compile(r"\[%eval\s+[-+\d.]+,(\d{1,4})\]")
_EMT = re.compile(rf"\[%emt{_CLOCK}")
_CLK = re.compile(rf"\[%clk{_CLOCK}")
_DETAIL = re.compile(r"[\s,](n|nps|tl)=(\d{1,15}(?:\.\d+)?)")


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
            searches = (_facts(comment) for white, comment in comments if white == side)
            self.totals.of_player(name).add_game(game.tags.get(tag, ""), searches)


def _facts(comment: str) -> SearchFacts:
    comment = comment.partition('="')[0]  # An engine's own lines are quoted, and come last.
    search = _SEARCH.match(comment)
    mate, depth, spent, milli = search.groups() if search else (None,) * 4
    spent_ns = round(float(spent) * (1e6 if milli else 1e9)) if spent else None
    details = {name: float(value) for name, value in _DETAIL.findall(comment)} if "=" in comment else {}
    clock_ns = round(details["tl"] * 1e9) if "tl" in details else None
    if "[%" in comment:
        depth = found[1] if (found := _EVAL.search(comment)) else depth
        spent_ns, clock_ns = _time_ns(_EMT, comment, spent_ns), _time_ns(_CLK, comment, clock_ns)
    nodes, nps = details.get("n"), details.get("nps")
    if nodes is None and nps and spent_ns:
        nodes = nps * spent_ns / 1e9
    own_time_ms = 1000 * nodes / nps if nodes and nps else None
    return SearchFacts(spent_ns, clock_ns, int(depth) if depth and not mate else None, round(nodes or 0), own_time_ms)


def _time_ns(command: re.Pattern[str], comment: str, otherwise: int | None) -> int | None:
    found = command.search(comment)
    return round((3600 * int(found[1]) + 60 * int(found[2]) + float(found[3])) * 1e9) if found else otherwise
