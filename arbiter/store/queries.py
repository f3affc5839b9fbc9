"""Questions that a viewer asks of a store. None unpacks a game, so they stay quick on a long run."""

from typing import Literal

from msgspec import Struct

from arbiter.rules.outcome import Ending
from arbiter.store.database import Store
from arbiter.store.summary import GameSummary

# This expression gives the half points that the player in parameter 1 got from a game.
_POINTS = "CASE result WHEN '1/2-1/2' THEN 1 WHEN '1-0' THEN 2 * (white = ?1) WHEN '0-1' THEN 2 * (black = ?1) END"
_PLACE = "2 * pair + leg"  # This is a game's place in its pairing, from 0.
# This condition takes a Filter's fields as parameters 1 to 3. A field that is NULL lets every game pass.
_PASSES = f"""(?1 IS NULL OR ?1 IN (white, black)) AND (?3 IS NULL OR ending = ?3) AND CASE ?2
    WHEN 'win' THEN {_POINTS} = 2 WHEN 'loss' THEN {_POINTS} = 0 WHEN 'draw' THEN result = '1/2-1/2'
    WHEN 'forfeit' THEN ?1 = CASE forfeited_by WHEN 'white' THEN white WHEN 'black' THEN black END
    ELSE ?2 IS NULL OR result = ?2 END"""


class Filter(Struct, frozen=True):
    """Which games a viewer wants. A win, a loss or a forfeit is that of `player`."""

    player: str | None = None
    result: Literal["1-0", "0-1", "1/2-1/2", "*", "win", "loss", "draw", "forfeit"] | None = None
    ending: Ending | None = None

    @property
    def parameters(self) -> tuple[str | None, ...]:
        return self.player, self.result, self.ending.value if self.ending else None


class StoreQueries(Store):
    """A store with the queries of a viewer. Open it with `read`."""

    def matching(self, wanted: Filter) -> int:
        """Count the games that pass a filter."""
        return int(next(self._rows(f"SELECT count(*) FROM games WHERE {_PASSES}", *wanted.parameters))[0])

    def page(self, wanted: Filter, before_id: int, limit: int) -> list[tuple[int, GameSummary]]:
        """List games that pass a filter, each with its id, the latest first."""
        clauses = f"WHERE id < ?4 AND {_PASSES} ORDER BY id DESC LIMIT ?5"
        return list(self._summaries(clauses, *wanted.parameters, before_id, limit))

    def scores(self, player: str, *, pairs: bool) -> list[tuple[int, int]]:
        """List the place and a player's half points for each game or whole pair in the first stage of a match of two.

        A pair has the place of its first game.
        """
        unit, size = ("pair", 2) if pairs else ("pair, leg", 1)
        rows = self._rows(
            f"SELECT min({_PLACE}), sum({_POINTS}) FROM games WHERE stage = 0 AND result != '*' "
            f"GROUP BY {unit} HAVING count(*) = {size} ORDER BY {unit}",
            player,
        )
        return [(place, score) for place, score in rows]

    def forfeited_places(self) -> list[int]:
        """List the places of the forfeited games in the first stage of a match of two, in order."""
        rows = self._rows(f"SELECT {_PLACE} FROM games WHERE stage = 0 AND forfeited_by IS NOT NULL ORDER BY pair, leg")
        return [place for (place,) in rows]
