"""The report on a PGN file from any program."""

import io
from collections import Counter

from msgspec.structs import replace

from arbiter.config.tables.sprt import Sprt
from arbiter.errors import InputError
from arbiter.formats.pgn_pairs import PairedGame, PairFinder
from arbiter.formats.pgn_results import UNNAMED, read_results
from arbiter.reports.pgn_searches import SearchReader
from arbiter.reports.repeats import RepeatFinder
from arbiter.stats.sprt import judge
from arbiter.store.run_id import players_digest
from arbiter.tournament.caution import Caution
from arbiter.tournament.report import Report, build_report, with_engines
from arbiter.tournament.scoring.scoreboard import Scoreboard

MAX_PLAYERS = 100_000

_WARNINGS = {
    "unnamed": "Left out, as neither player is named",
    "same-name": "Left out, as White and Black have the same name",
    "conflicting-result": "Scored by the Result tag, though the moves end with another result",
    "unreadable-result": "Not scored, as the Result tag is not 1-0, 0-1, 1/2-1/2 or *",
}


def report_from_pgn(file: io.BufferedReader, name: str, test: Sprt | None = None, first: str | None = None) -> Report:
    """Report on a PGN file. Two players' statistics are from the side of `first`, or else of the first White."""
    scoreboard = Scoreboard([] if first is None else [first])
    finder, repeats, searches = PairFinder(), RepeatFinder(), SearchReader()
    event: str | None = None
    oddities: Counter[str] = Counter()
    first_lines: dict[str, int] = {}
    first_is_missing = first is not None
    setups: dict[str, int] = {}  # Each digest of the players in a RunId tag has the line of its first game.

    def count_pair(legs: tuple[PairedGame, PairedGame]) -> None:
        scoreboard.add_pair(*(scoreboard.half_points(leg.white, leg.result) for leg in legs))

    for game in repeats.without_copies(read_results(file, name)):
        # The report takes the name of the event only if all games share it.
        event = game.event if event in (None, game.event) else ""
        left_out = game.white == game.black
        if oddity := ("unnamed" if game.white == UNNAMED else "same-name") if left_out else game.doubt:
            oddities[oddity] += 1
            first_lines.setdefault(oddity, game.line)
        if left_out:
            continue
        first_is_missing &= first not in (game.white, game.black)
        scoreboard.add_game(game.white, game.black, game.result, game.ending, game.forfeited_by)
        searches.add(game)
        if len(scoreboard.names) > MAX_PLAYERS:
            raise InputError(f"{name}, line {game.line}: a report can hold {MAX_PLAYERS:,} players at most")
        if len(setups) < 2 and (setup := players_digest(game.tags.get("runid", ""))):
            setups.setdefault(setup, game.line)
        if len(scoreboard.names) == 2 and (legs := finder.add(game)):
            count_pair(legs)
    if event is None:
        raise InputError(f"{name} is not a run's store, and holds no PGN game")
    warnings = tuple(
        f"{_WARNINGS[oddity]}: {count} of the games, first at line {first_lines[oddity]}."
        for oddity, count in oddities.items()
    )
    if not scoreboard.games:
        raise InputError("\n".join((f"{name} holds no game between two players", *warnings)))
    if first_is_missing:
        raise InputError(f'no player in {name} is called "{first}"; there are {", ".join(scoreboard.names[1:11])}')
    if test is not None and len(scoreboard.names) != 2:
        raise InputError(f"an SPRT compares two players, and {name} has {len(scoreboard.names)}")
    if len(scoreboard.names) == 2:
        for legs in finder.across_rounds():
            count_pair(legs)
    if test is not None and first is None:
        warnings += ("The SPRT is from the side of the first game's White; --player chooses the side.",)
    scoreboard.test = test
    cautions = []
    # With more players, the digests also differ between tournaments that merely had different fields.
    if len(setups) > 1 and len(scoreboard.names) == 2:
        message = "Counted together, though their players had other programs, options or limits: the games of two runs"
        cautions.append(Caution("mixed-runs", f"{message} or more, the second from line {max(setups.values())}."))
    report = with_engines(build_report(event or name, scoreboard, None, cautions), searches.totals)
    status = judge(test, report.statistics.counts) if test and report.statistics else None
    return replace(report, sprt=status, warnings=warnings, cautions=(*repeats.cautions(), *report.cautions))
