"""How long a run will be. An SPRT ends at its verdict, so its schedule gives only a limit."""

from arbiter.config.tables.model import Config
from arbiter.config.tables.sprt import SPRT_GAMES
from arbiter.stats.sprt_length import games_to_verdict
from arbiter.tournament.run import Run


def is_open_ended(config: Config) -> bool:
    """Whether the run is an SPRT without `match.games`. Its scheduled number of games would mislead a reader."""
    return config.sprt is not None and config.match.games == SPRT_GAMES


def expected_games(run: Run) -> int | None:
    """Give the likely number of games at the end of the run, or None if it is too early to tell."""
    scoreboard, total = run.scoreboard, run.schedule.total
    test, status = scoreboard.test, scoreboard.sprt
    if test is None or status is None:
        return total
    more = games_to_verdict(test, status, scoreboard.pentanomial if test.pairs else scoreboard.wdl[::-1])
    if more is None:
        return None if is_open_ended(run.config) else total
    # More than two digits would look exact.
    return min(total, scoreboard.games + more if more < 100 else _rounded_up(scoreboard.games + more))


def _rounded_up(games: int) -> int:
    unit: int = 10 ** (len(str(games)) - 2)
    return -(-games // unit) * unit
