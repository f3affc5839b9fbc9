"""How fast and how deep each engine searched, and how it used its time.

The figures come from the games' records, and unpacking 100,000 of those takes a long while. So a run keeps the sums in
its store, and writes them now and then. A reader adds the games that were saved since. If those are many, as in a store
from a release that kept no sums, it reads an even sample of them, and each row says how many games it rests on.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from msgspec import Struct

from arbiter.engines.spec import Identity
from arbiter.play.record import GameRecord, MoveRecord
from arbiter.store.database import Store
from arbiter.tournament.scoring.openings import OpeningSums, count_opening

MOST_UNPACKED = 2000
# An engine's own time fits its count of nodes better than ours does, but it comes in whole milliseconds.
_LEAST_OWN_TIME_MS = 10
# Engines have reported garbage, and a sum must stay within what JSON readers take.
_MOST_NODES = 10**13
_MOST_DEPTH = 1000


class SearchFacts(Struct, gc=False):
    """What is known of one move's search."""

    spent_ns: int | None
    clock_ns: int | None = None
    depth: int | None = None  # A search that saw a mate has None, as it may run to any depth in no time.
    nodes: int | None = None
    own_time_ms: float | None = None


class EngineRow(Struct, frozen=True, kw_only=True):
    """One engine's row of the table. Its fields are keys of the JSON that users read. None is not known."""

    name: str
    id: str  # This is the name that the engine gives itself.
    games: int  # The figures below rest on this many games, except the forfeits, which rest on all.
    moves: int
    nps: float | None
    depth: float | None
    move_time_s: float | None
    lowest_clock_s: float | None
    forfeits: int
    defaults: dict[str, str]  # These are the engine's own values of Threads and Hash, in lower case.


class EngineRatios(Struct, frozen=True):
    """The first of two engines' figures, divided by the second's."""

    nps: float | None
    depth: float | None
    move_time: float | None


class Sums(Struct, omit_defaults=True):
    """One player's sums. They are whole numbers, so the order of the games does not matter."""

    id: str = ""
    games: int = 0
    moves: int = 0
    spent_ns: int = 0
    nodes: int = 0
    nodes_ns: int = 0  # This is the time of the searches that counted their nodes.
    depth: int = 0
    depth_moves: int = 0
    lowest_clock_ns: int | None = None
    defaults: dict[str, str] = {}

    def add_game(self, engine_id: str, searches: Iterable[SearchFacts]) -> None:
        self.id = self.id or engine_id
        self.games += 1
        # This runs for every game of a run, and adding to a list is much quicker than adding to a field.
        spent, depths, counts, counted_ns = [], [], [], []
        clocks = [] if self.lowest_clock_ns is None else [self.lowest_clock_ns]
        for search in searches:
            if (clock_ns := search.clock_ns) is not None:
                clocks.append(clock_ns)
            if (depth := search.depth) and 0 < depth < _MOST_DEPTH:
                depths.append(depth)
            if (spent_ns := search.spent_ns) is None:
                continue
            spent.append(spent_ns)
            if (nodes := search.nodes) and 0 < nodes < _MOST_NODES:
                counts.append(nodes)
                own_ms = search.own_time_ms or 0
                counted_ns.append(round(own_ms * 10**6) if _LEAST_OWN_TIME_MS <= own_ms < 10**9 else spent_ns)
        self.moves += len(spent)
        self.spent_ns += sum(spent)
        self.lowest_clock_ns = min(clocks, default=None)
        self.depth += sum(depths)
        self.depth_moves += len(depths)
        self.nodes += sum(counts)
        self.nodes_ns += sum(counted_ns)


class SearchTotals(Struct):
    """The sums of all players. The store holds it as `searches`."""

    players: dict[str, Sums] = {}
    last_id: int = 0  # It covers the store's games up to this one.
    plies: int = 0  # Those games have so many plies. If the store disagrees, games were taken out of it.
    openings: dict[str, OpeningSums] = {}  # They too come from the records, so they are kept in the same way.

    @classmethod
    def of(cls, store: Store) -> Self:
        """Read a store's totals, and add the games that they lack."""
        totals = store.get("searches", cls) or cls()
        last_id = store.count()
        if totals.last_id > last_id or totals.plies != store.plies(totals.last_id):
            totals = cls({name: Sums(defaults=sums.defaults) for name, sums in totals.players.items()})
        ids: Sequence[int] = range(totals.last_id + 1, last_id + 1)
        if len(ids) > MOST_UNPACKED:
            ids = [ids[place * len(ids) // MOST_UNPACKED] for place in range(MOST_UNPACKED)]
        for record in store.records_with(ids):
            totals.add(record)
        totals.last_id, totals.plies = last_id, store.plies(last_id)
        return totals

    def of_player(self, name: str) -> Sums:
        return self.players.get(name) or self.players.setdefault(name, Sums())

    def add(self, record: GameRecord) -> None:
        """Add the game that was saved next."""
        self.last_id += 1
        self.plies += len(record.moves)
        tags, names = dict(record.opening_tags), (record.white.name, record.black.name)
        count_opening(self.openings, tags.get("ECO", ""), tags.get("Opening", ""), names, record.outcome.result)
        if record.white.name == record.black.name:  # In self-play, every move is the one player's.
            self.of_player(record.white.name).add_game(record.white.engine_name, map(_facts, record.moves))
            return
        black_begins = record.opening.fen is not None and record.opening.fen.split()[1] == "b"
        for player, first in ((record.white, black_begins), (record.black, not black_begins)):
            self.of_player(player.name).add_game(player.engine_name, map(_facts, record.moves[first::2]))

    def note_identity(self, name: str, identity: Identity) -> None:
        options = {option.name.lower(): option.default for option in identity.options}
        self.of_player(name).defaults = {key: options[key] for key in ("threads", "hash") if key in options}

    def rows(self, names: Sequence[str], forfeits: Mapping[str, int]) -> tuple[EngineRow, ...]:
        """Give a row for each player who is known to be an engine, by its id or its searches."""
        sums = ((name, self.players.get(name)) for name in names)
        return tuple(
            _row(name, each, forfeits.get(name, 0)) for name, each in sums if each and (each.id or each.depth_moves)
        )


def ratios_of(rows: Sequence[EngineRow]) -> EngineRatios | None:
    if len(rows) != 2:
        return None
    first, second = ((row.nps, row.depth, row.move_time_s) for row in rows)
    return EngineRatios(*(one / other if one and other else None for one, other in zip(first, second, strict=True)))


def _facts(move: MoveRecord) -> SearchFacts:
    if (info := move.info) is None:
        return SearchFacts(move.spent_ns, move.clock_ns)
    sees_mate = info.stored_score is not None and info.stored_score.mate is not None
    return SearchFacts(move.spent_ns, move.clock_ns, None if sees_mate else info.depth, info.nodes, info.time_ms)


def _row(name: str, sums: Sums, forfeits: int) -> EngineRow:
    return EngineRow(
        name=name,
        id=sums.id,
        games=sums.games,
        moves=sums.moves,
        nps=sums.nodes * 1e9 / sums.nodes_ns if sums.nodes_ns else None,
        depth=sums.depth / sums.depth_moves if sums.depth_moves else None,
        move_time_s=sums.spent_ns / sums.moves / 1e9 if sums.moves else None,
        lowest_clock_s=None if sums.lowest_clock_ns is None else sums.lowest_clock_ns / 1e9,
        forfeits=forfeits,
        defaults=sums.defaults,
    )
