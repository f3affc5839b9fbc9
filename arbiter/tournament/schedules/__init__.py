"""Who plays whom: round robin, gauntlet, knockout, Swiss and self-play."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, cast

from arbiter.config.like import imitation_of
from arbiter.config.tables.match import Match
from arbiter.config.tables.model import Config
from arbiter.store.database import Store
from arbiter.tournament.schedule import Schedule
from arbiter.tournament.schedules.armageddon import armageddon_times
from arbiter.tournament.schedules.knockout import Knockout
from arbiter.tournament.schedules.league import Gauntlet, RoundRobin
from arbiter.tournament.schedules.self_play import SelfPlay
from arbiter.tournament.schedules.swiss import Swiss

if TYPE_CHECKING:
    from arbiter.tournament.schedules.fide_swiss import FideSwiss
    from arbiter.tuning.tuner import Tuner

__all__ = [
    "armageddon_times",
    "can_extend",
    "fide_swiss_of",
    "make_schedule",
    "pair_next_round",
    "recall_rounds",
    "schedule_of",
    "tuner_of",
]

_FORMATS: dict[str, Callable[[Match, int], Schedule]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
    "knockout": Knockout,
    "swiss": Swiss,
    "self-play": SelfPlay,
}


def make_schedule(match: Match, player_count: int) -> Schedule:
    """Return the match's schedule. Raises InputError if its format cannot be played with so many players."""
    if match.order is not None:
        return imitation_of(match.order.like).schedule(match, match.order, player_count)
    if match.pairing == "fide":
        from arbiter.tournament.schedules.fide_swiss import FideSwiss

        return FideSwiss(match, player_count)
    return _FORMATS[match.format](match, player_count)


def schedule_of(config: Config) -> Schedule:
    """Return the schedule of a config, which may be a tune. Raises InputError."""
    if config.tune is None:
        return make_schedule(config.match, len(config.players))
    from arbiter.tournament.schedules.tune import TuneSchedule

    return TuneSchedule(config.match, config.tune)


def tuner_of(schedule: Schedule | None) -> "Tuner | None":
    """Return the tuner of a tune's schedule, and None for any other."""
    return getattr(schedule, "tuner", None)


def fide_swiss_of(schedule: Schedule) -> "FideSwiss | None":
    """Return the schedule if it is a FIDE Swiss, whose modules no other run has to import."""
    return cast("FideSwiss", schedule) if hasattr(schedule, "take_round") else None


def recall_rounds(schedule: Schedule, names: Sequence[str], store: Store) -> None:
    """Spare a fresh schedule the pairing of the rounds that are stored. Only a Swiss is costly to pair."""
    if isinstance(schedule, Swiss):
        schedule.recall(names, store.summaries())
    elif (fide := fide_swiss_of(schedule)) is not None:
        fide.recall(store)


async def pair_next_round(schedule: Schedule) -> None:
    """Do in a thread any costly work that `next_game` would do on the caller's loop."""
    if isinstance(schedule, Swiss):
        await schedule.pair_in_thread()


def can_extend(match: Match) -> bool:
    """Return whether every game of this run is also a game of the run with a larger `games`."""
    return match.format in ("round-robin", "gauntlet", "self-play") and set(match.deciders) <= {"tiebreaks"}
