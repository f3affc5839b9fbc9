"""When forfeits are so many that a run's figures no longer measure strength."""

from collections.abc import Iterator

from arbiter.tournament.caution import Caution
from arbiter.tournament.scoring.scoreboard import Scoreboard
from arbiter.tournament.scoring.sprt_feed import LONG_STREAK

MANY_FORFEITS = "forfeits"
_USUAL_PERCENT = 5
_MOST_NAMED = 5


def are_many(forfeits: int, games: int) -> bool:
    return 100 * forfeits > _USUAL_PERCENT * games


def forfeit_cautions(scoreboard: Scoreboard) -> Iterator[Caution]:
    """Yield the cautions that follow from the forfeits, for a run or a PGN file alike."""
    counts = {name: causes.total() for name, causes in scoreboard.forfeits.items()}
    total, opponents = sum(counts.values()), scoreboard.crosstable.opponents
    games = {
        name: max(counts[name], min(scoreboard.games, sum(sum(tally.wdl) for tally in opponents[index].values())))
        for index, name in enumerate(scoreboard.names)
        if name in counts
    }
    # In a large tournament, one player may forfeit every game and still leave the share of all games small.
    suspects = [name for name in games if are_many(total, scoreboard.games) or are_many(counts[name], games[name])]
    if suspects:
        named = sorted(suspects, key=lambda name: -counts[name])[:_MOST_NAMED]
        listed = ", ".join(f"{name} forfeited {counts[name]} of {games[name]}" for name in named)
        yield Caution(
            MANY_FORFEITS,
            f"forfeits ended {total / scoreboard.games:.1%} of the games ({listed}), "
            "so the figures and any verdict may show faults and not strength",
            tuple(named),
        )
    if scoreboard.sprt_feed is not None and (left_out := scoreboard.sprt_feed.left_out):
        yield Caution(
            "forfeit-streak",
            f"the SPRT leaves out {left_out} games, which were forfeited {LONG_STREAK} or more in a row; "
            "the score and the Elo still count them",
        )
