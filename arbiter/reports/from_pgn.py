"""The report on a PGN file from any program, or on the games of several files."""

import io
from collections.abc import Iterable

from msgspec.structs import replace

from arbiter.config.tables.sprt import Sprt
from arbiter.errors import InputError
from arbiter.formats.pgn.pairs import PairedGame, PairFinder
from arbiter.formats.pgn.results import UNNAMED, read_results
from arbiter.reports.game_files import GameFile
from arbiter.reports.oddities import Oddities, variant_name
from arbiter.reports.pgn_searches import SearchReader
from arbiter.reports.repeats import RepeatFinder
from arbiter.stats.sprt import judge
from arbiter.store.run_id import players_digest
from arbiter.tournament.caution import Caution
from arbiter.tournament.report import Report, build_report, with_engines
from arbiter.tournament.scoring.scoreboard import Scoreboard

MAX_PLAYERS = 100_000


def report_from_pgn(file: io.BufferedReader, name: str, test: Sprt | None = None, first: str | None = None) -> Report:
    return report_from_games([GameFile(read_results(file, name))], name, test, first)


def report_from_games(files: Iterable[GameFile], name: str, test: Sprt | None, first: str | None) -> Report:
    """Report on games. Two players' statistics are from the side of `first`, or else of the first White."""
    scoreboard = Scoreboard([] if first is None else [first])
    self_play, self_searches = Scoreboard([]), SearchReader()  # They are reported if there are no other games.
    finder, repeats, searches, oddities = PairFinder(), RepeatFinder(), SearchReader(), Oddities()
    event: str | None = None
    first_is_missing = first is not None
    setups: dict[str, str] = {}  # Each digest of the players in a RunId tag has the place of its first game.
    variant_tags: set[str] = set()
    cautions: list[Caution] = []

    def count_pair(legs: tuple[PairedGame, PairedGame]) -> None:
        scoreboard.add_pair(*(scoreboard.half_points(leg.white, leg.result) for leg in legs))

    for file in files:
        cautions += file.cautions
        for game in repeats.without_copies(file):
            # The report takes the name of the event only if all games share it.
            event = game.event if event in (None, game.event) else ""
            left_out = game.white == game.black
            if oddity := ("unnamed" if game.white == UNNAMED else "same-name") if left_out else game.doubt:
                oddities.add(oddity, file, game)
            if oddity == "same-name" and not scoreboard.games and len(self_play.names) < 2:
                self_play.add_game(game.white, game.black, game.result, game.ending, game.forfeited_by)
                self_searches.add(game)
            if left_out:
                continue
            first_is_missing &= first not in (game.white, game.black)
            scoreboard.add_game(game.white, game.black, game.result, game.ending, game.forfeited_by)
            searches.add(game)
            variant_tags.add(game.tags.get("variant", ""))
            if len(scoreboard.names) > MAX_PLAYERS:
                raise InputError(f"{name}, {file.place(game)}: a report can hold {MAX_PLAYERS:,} players at most")
            if len(setups) < 2 and (setup := players_digest(game.tags.get("runid", ""))):
                setups.setdefault(setup, file.place(game))
            if len(scoreboard.names) == 2 and (legs := finder.add(game)):
                count_pair(legs)
    if event is None:
        raise InputError(f"{name} is not a run's store, and holds no PGN game")
    if not scoreboard.games and len(self_play.names) == 1:
        scoreboard, searches, first_is_missing = self_play, self_searches, first not in (None, *self_play.names)
        oddities.forget("same-name")
    warnings = oddities.warnings()
    if not scoreboard.games:
        advice = ["Self-play is reported for one player at a time."] if self_play.games else []
        raise InputError("\n".join((f"{name} holds no game between two players", *warnings, *advice)))
    if first_is_missing:
        others = [each for each in scoreboard.names[:11] if each != first]
        raise InputError(f'no player in {name} is called "{first}"; there are {", ".join(others)}')
    if test is not None and len(scoreboard.names) != 2:
        raise InputError(f"an SPRT compares two players, and {name} has {len(scoreboard.names)}")
    if len(scoreboard.names) == 2:
        for legs in finder.across_rounds():
            count_pair(legs)
    if test is not None and first is None:
        warnings += ("The SPRT is from the side of the first game's White; --player chooses the side.",)
    scoreboard.test = test
    # With more players, the digests also differ between tournaments that merely had different fields.
    if len(setups) > 1 and len(scoreboard.names) == 2:
        message = "Counted together, though their players had other programs, options or limits: the games of two runs"
        cautions.append(Caution("mixed-runs", f"{message} or more, the second from {[*setups.values()][1]}."))
    if len(variants := sorted(set(map(variant_name, variant_tags)))) > 1:
        cautions.append(Caution("mixed-variants", f"Counted together: games of {', '.join(variants[:10])}."))
    report = with_engines(build_report(event or name, scoreboard, None, cautions), searches.totals)
    status = judge(test, report.statistics.counts) if test and report.statistics else None
    return replace(report, sprt=status, warnings=warnings, cautions=(*repeats.cautions(), *report.cautions))
