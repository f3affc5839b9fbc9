"""The schedule of a round robin or gauntlet whose field has changed.

The number of a pairing and its first White follow from the whole field, and stored games cannot follow when that
changes. So an amended store lists its pairings by name. The openings need no such care, as all pairings share them.
"""

from arbiter.config.tables.model import Config
from arbiter.store.amendment import Field
from arbiter.store.database import Store
from arbiter.tournament.schedule import Schedule
from arbiter.tournament.schedules.league import FixedLeague, Gauntlet, RoundRobin


def named_pairings(config: Config) -> list[tuple[str, str]]:
    """List White and Black of each pairing's first game, as a run that began with this config would have them."""
    league, players = _league(config)(config.match, len(config.players)), config.players
    pairings = map(league.drawn_pairing, range(league.pairing_total()))
    return [(players[white].name, players[black].name) for white, black in pairings]


def amended_schedule(config: Config, store: Store | None) -> Schedule | None:
    """Return the schedule of a store that was amended to this config, or None if it was never amended."""
    if store is None or (field := store.get("field", Field)) is None:
        return None
    wanted = set(map(frozenset, named_pairings(config)))
    places = {player.name: place for place, player in enumerate(config.players)}
    pairings = {
        number: (places[white], places[black])
        for number, (white, black) in enumerate(field.pairings)
        if frozenset((white, black)) in wanted
    }
    return _league(config)(config.match, len(places), pairings)


def _league(config: Config) -> type[FixedLeague]:
    return Gauntlet if config.match.format == "gauntlet" else RoundRobin
