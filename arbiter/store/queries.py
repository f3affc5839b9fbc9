"""Questions that a viewer asks of a store. None unpacks a game, so they stay quick on a long run."""

from typing import Literal

from msgspec import Struct

from arbiter.rules.outcome import Ending
from arbiter.store.database import Store
from arbiter.store.summary import GameSummary

# This expression gives the half points that the player in parameter 1 got from a game.
_POINTS = "CASE result WHEN '1/2-1/2' THEN 1 WHEN '1-0' THEN 2 * (white = ?1) WHEN '0-1' THEN 2 * (black = ?1) END"


class Filter(Struct, frozen=True):
    """Which games a viewer wants. A win or a loss is that of `player`."""

    player: str | None = None
    result: Literal["1-0", "0-1", "1/2-1/2", "*", "win", "loss", "draw"] | None = None
    ending: Ending | None = None

    def condition(self) -> tuple[str, list[object]]:
        """Write the filter as an SQL condition, with the values of its parameters."""
        terms: list[tuple[str, tuple[object, ...]]] = [("1", ())]
        if self.result in ("win", "loss"):
            as_white, as_black = ("1-0", "0-1") if self.result == "win" else ("0-1", "1-0")
            either = "(white = ? AND result = ? OR black = ? AND result = ?)"
            terms.append((either, (self.player, as_white, self.player, as_black)))
        elif self.result is not None:
            terms.append(("result = ?", ("1/2-1/2" if self.result == "draw" else self.result,)))
        if self.player is not None:
            terms.append(("? IN (white, black)", (self.player,)))
        if self.ending is not None:
            terms.append(("ending = ?", (self.ending.value,)))
        return " AND ".join(text for text, _ in terms), [value for _, values in terms for value in values]


class StoreQueries(Store):
    """A store with the queries of a viewer. Open it with `read`."""

    def matching(self, wanted: Filter) -> int:
        """Count the games that pass a filter."""
        condition, values = wanted.condition()
        return int(next(self._rows(f"SELECT count(*) FROM games WHERE {condition}", *values))[0])

    def page(self, wanted: Filter, before_id: int, limit: int) -> list[tuple[int, GameSummary]]:
        """List games that pass a filter, each with its id, the latest first."""
        condition, values = wanted.condition()
        return list(
            self._summaries(f"WHERE id < ? AND {condition} ORDER BY id DESC LIMIT ?", before_id, *values, limit)
        )

    def scores(self, player: str, *, pairs: bool) -> list[int]:
        """List a player's half points in the first stage of a match of two, for each game or each whole pair."""
        unit, size = ("pair", 2) if pairs else ("pair, leg", 1)
        rows = self._rows(
            f"SELECT sum({_POINTS}) FROM games WHERE stage = 0 AND result != '*' "
            f"GROUP BY {unit} HAVING count(*) = {size} ORDER BY {unit}",
            player,
        )
        return [score for (score,) in rows]
