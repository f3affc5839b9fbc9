"""The clocks of an Armageddon game: Black has less time but wins by a draw (rule 16 in docs/reference/rules.md)."""

from msgspec.structs import replace

from arbiter.config.tables.match import Armageddon, Match
from arbiter.rules.timecontrol import TimeControl

_BLACK_SHARE = 4 / 5


def armageddon_times(match: Match, white: TimeControl, black: TimeControl) -> tuple[TimeControl, TimeControl]:
    """Return White's and Black's limits in an Armageddon game, given their usual ones."""
    clocks = match.armageddon or Armageddon()
    if clocks.white is not None:
        white = black = clocks.white.time_control()
    if clocks.black is not None:
        return white, clocks.black.time_control()
    # In a match by nodes, the node limit stands for the thinking time, so it is cut too.
    nodes = None if black.nodes is None else max(1, round(black.nodes * _BLACK_SHARE))
    return white, replace(black.scaled(_BLACK_SHARE), nodes=nodes)
