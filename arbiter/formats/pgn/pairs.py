"""Finds the games of a two-player PGN that share an opening, with colours reversed."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from msgspec import Struct

from arbiter.formats.pgn.results import PgnResult
from arbiter.rules.outcome import Result

_OUR_ID = re.compile(r"(\d+\.\d+\.\d+)\.[12]")
_FIRST_NUMBER = re.compile(r"[0-9]{1,18}")


class PairedGame(Struct, frozen=True, gc=False):
    white: str
    result: Result


class PairFinder:
    """Matches each game with its partner. It keeps only the games whose partner it has not seen."""

    def __init__(self) -> None:
        self._waiting: dict[tuple[str, str], list[PairedGame]] = {}  # The key is an opening and a round.

    def add(self, game: PgnResult) -> tuple[PairedGame, PairedGame] | None:
        """Take a game, and return the pair that it completes, going by our own GameId, or by opening and round."""
        ours = _OUR_ID.fullmatch(game.game_id)
        key = ("", ours[1]) if ours else (game.opening, game.round)
        if not any(key):
            return None
        leg = PairedGame(game.white, game.result)
        legs = self._waiting.setdefault(key, [])
        if not legs or legs[-1].white == leg.white:
            legs.append(leg)
            return None
        partner = legs.pop(0)
        if not legs:
            del self._waiting[key]
        return partner, leg

    def across_rounds(self) -> Iterator[tuple[PairedGame, PairedGame]]:
        """Pair the remaining games by opening alone, as `cutechess-cli -repeat` may give each game its own round."""
        earlier: dict[str, deque[PairedGame]] = defaultdict(deque)
        for opening, round_name in sorted((key for key in self._waiting if key[0]), key=_round_number):
            for leg in self._waiting[opening, round_name]:
                legs = earlier[opening]
                if legs and legs[0].white != leg.white:
                    yield legs.popleft(), leg
                    if not legs:
                        del earlier[opening]
                else:
                    legs.append(leg)


def _round_number(key: tuple[str, str]) -> int:
    number = _FIRST_NUMBER.match(key[1])
    return int(number[0]) if number else 0
