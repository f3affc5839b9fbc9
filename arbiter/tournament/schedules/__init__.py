"""Who plays whom: round robin, gauntlet, knockout and Swiss."""

from collections.abc import Callable

from arbiter.config.like import imitation_of
from arbiter.config.tables.match import Match
from arbiter.tournament.schedule import Schedule
from arbiter.tournament.schedules.armageddon import armageddon_times
from arbiter.tournament.schedules.knockout import Knockout
from arbiter.tournament.schedules.league import Gauntlet, RoundRobin
from arbiter.tournament.schedules.swiss import Swiss

__all__ = ["armageddon_times", "can_extend", "make_schedule"]

_FORMATS: dict[str, Callable[[Match, int], Schedule]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
    "knockout": Knockout,
    "swiss": Swiss,
}


def make_schedule(match: Match, player_count: int) -> Schedule:
    """Return the match's schedule. Raises InputError if its format cannot be played with so many players."""
    if match.order is not None:
        return imitation_of(match.order.like).schedule(match, match.order, player_count)
    return _FORMATS[match.format](match, player_count)


def can_extend(match: Match) -> bool:
    """Return whether every game of this run is also a game of the run with a larger `games`."""
    return match.format in ("round-robin", "gauntlet") and set(match.deciders) <= {"tiebreaks"}
