"""Judging a finished run by its `[expect]`."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from arbiter.config.tables.expect import Count, Expect
from arbiter.stats.wording import TOO_FEW_GAMES, interval_text
from arbiter.store.summary import GameSummary
from arbiter.tournament.finding import Finding
from arbiter.tournament.forfeits import are_many
from arbiter.tournament.report import Report, Row, build_report
from arbiter.tournament.run import Run
from arbiter.tournament.schedules import fide_swiss_of, make_schedule
from arbiter.tournament.schedules.amended import amended_schedule
from arbiter.tournament.scoring.scoreboard import Scoreboard


def check_expectations(run: Run) -> list[Finding]:
    """Return a finding for each expectation, and none without `[expect]`. The run must still be open."""
    expect = run.config.expect
    if expect is None:
        return []
    report = run.report()
    if mismatches := list(expect.mismatches(report.players, has_sprt=report.sprt is not None)):
        return [Finding(each.key, False, f"expect.{each.key}: {each.message}") for each in mismatches]
    player = expect.player or report.players[0]
    findings = _beyond_forfeits(_strength(expect, report, player), run, expect, player)
    findings += _forfeits(expect, report, player)
    if expect.endings:
        findings += _endings(expect, (game for game in run.summaries() if player in (game.white, game.black)))
    if expect.digest is not None:
        seen, wanted = moves_digest(run), expect.digest.lower()
        findings.append(Finding("digest", seen == wanted, f"the digest of the moves is {seen}; expected {wanted}"))
    return findings


def _strength(expect: Expect, report: Report, player: str) -> list[Finding]:
    if not report.standings:  # Self-play has none, and its config may expect nothing of strength.
        return []
    row = next(row for row in report.standings if row.name == player)
    return [*_score(expect, row), *_elo(expect, report, row), *_sprt(expect, report)]


def _beyond_forfeits(findings: list[Finding], run: Run, expect: Expect, player: str) -> list[Finding]:
    """Where forfeits are many, fail each finding on strength that would not hold without the forfeited games."""
    if not findings or not run.scoreboard.forfeits:
        return findings
    played = [game for game in run.summaries() if player in (game.white, game.black)]
    forfeits = sum(game.forfeited_by is not None for game in played)
    if not are_many(forfeits, len(played)):
        return findings
    own = sum(game.forfeited_by == (game.white == player) for game in played)
    share, judged = f"{forfeits} of {len(played)} games were forfeits", []
    for finding, without in zip(findings, _strength(expect, _without_forfeits(run), player), strict=True):
        shows_weakness = finding.name == "max_score" or (finding.name == "sprt" and expect.sprt == "H0")
        helpful = own if shows_weakness else forfeits - own
        if finding.passed and not without.passed and helpful > (expect.max_forfeits or 0):
            fault = f"it holds only through forfeits ({share}), which max_forfeits = {helpful} would allow"
            judged.append(Finding(finding.name, False, f"{finding.message}; but {fault}"))
        else:
            judged.append(replace(finding, message=f"{finding.message}; {share}"))
    return judged


def _without_forfeits(run: Run) -> Report:
    """Report on the run as if its forfeited games had no result."""
    config, games = run.config, {game.key: game for game in run.summaries()}
    scoreboard, table = Scoreboard(run.scoreboard.names, config.sprt), Scoreboard(run.scoreboard.names)
    # The standings leave out play-off games, and only a schedule knows which those are.
    schedule = amended_schedule(config, run.saved.store) or make_schedule(config.match, len(config.players))
    if (fide := fide_swiss_of(run.schedule)) is not None:
        schedule = fide.restarted()
    playoffs = set()
    while run.schedule.finished and (scheduled := schedule.next_game()) and scheduled.key in games:
        schedule.record(scheduled, games[scheduled.key].result)
        if scheduled.playoff:
            playoffs.add(scheduled.key)
    for game in games.values():
        counted = game if game.forfeited_by is None else replace(game, result="*", forfeited_by=None)
        scoreboard.add(counted)
        if game.key not in playoffs:
            table.add(counted)
    report, rows = build_report("", scoreboard, None), build_report("", table, None).standings
    ratings = {row.name: row.rating for row in report.standings}
    return replace(report, standings=tuple(replace(row, rating=ratings[row.name]) for row in rows))


def moves_digest(run: Run) -> str:
    """Return a digest of all moves. It is a sum over the games, so the order in which they finished does not show."""
    count = _deciding_games(run)
    total = 0
    for game in run.summaries():
        if count is None or (game.key.stage == 0 and _place(game) < count):
            total += int.from_bytes(hashlib.blake2b(f"{game.key} {game.digest}".encode(), digest_size=8).digest())
    return f"{total % 2**64:016x}"


def _place(game: GameSummary) -> int:
    return 2 * game.key.pair + game.key.leg


def _deciding_games(run: Run) -> int | None:
    """Return how many games the SPRT had seen at its verdict, or None without a verdict.

    The digest leaves later games out, because it is chance which of them finished before the run stopped.
    """
    if run.decided:
        replay = Scoreboard(run.scoreboard.names, run.config.sprt)
        for game in sorted(run.summaries(), key=_place):
            replay.add(game)
            if replay.sprt is not None and replay.sprt.verdict:
                return _place(game) + 1
    return None


def _score(expect: Expect, row: Row) -> Iterator[Finding]:
    share = (row.wins + row.draws / 2) / row.games if row.games else None
    tally = f"{row.wins} won, {row.draws} drawn, {row.losses} lost"
    seen = f"{row.name} has no game with a result" if share is None else f"{row.name} scored {share:.6g} ({tally})"
    if (least := expect.min_score) is not None:
        yield Finding("min_score", share is not None and share >= least, f"{seen}; expected at least {least:g}")
    if (most := expect.max_score) is not None:
        yield Finding("max_score", share is not None and share <= most, f"{seen}; expected at most {most:g}")


def _elo(expect: Expect, report: Report, row: Row) -> Iterator[Finding]:
    if (least := expect.min_elo) is None:
        return
    elo = None if row.rating is None else row.rating.elo
    if report.statistics is not None and report.statistics.elo is not None:
        elo = report.statistics.elo if row.name == report.players[0] else -report.statistics.elo
    seen = f"{row.name} has no Elo estimate" if elo is None else f"{row.name} is at {elo:+z.2f} Elo"
    if elo is not None:
        seen = f"{_doubt(report, row)}, {seen}"
    yield Finding("min_elo", elo is not None and round(elo, 6) >= least, f"{seen}; expected at least {least:+g}")


def _doubt(report: Report, row: Row) -> str:
    """Say how far the player's Elo estimate can be trusted."""
    figures = report.statistics
    if row.rating is not None:
        ends = interval_text(row.rating.elo - row.rating.honest_elo95, row.rating.elo + row.rating.honest_elo95)
    elif figures is None or figures.honest_los is None:
        return f"on {TOO_FEW_GAMES} for an interval"
    elif row.name == report.players[0]:
        ends = interval_text(figures.honest_elo_lo, figures.honest_elo_hi)
    else:
        low, high = (None if end is None else -end for end in (figures.honest_elo_hi, figures.honest_elo_lo))
        ends = interval_text(low, high)
    return f"with a 95% interval of {ends}"


def _sprt(expect: Expect, report: Report) -> Iterator[Finding]:
    if expect.sprt is None or (status := report.sprt) is None:
        return
    verdict = f"accepted {status.verdict}" if status.verdict else "is undecided"
    figures = f"LLR {status.llr:z.2f}, bounds {status.lower:.2f} and {status.upper:.2f}"
    basis = "on single games" if status.pairs is None else f"after {status.pairs} pairs"
    message = f"the SPRT {verdict} {basis} ({figures}); expected {expect.sprt}"
    yield Finding("sprt", status.verdict == expect.sprt, message)


def _forfeits(expect: Expect, report: Report, player: str) -> Iterator[Finding]:
    if (most := expect.max_forfeits) is None:
        return
    causes = report.forfeits.get(player, {})
    count = sum(causes.values())
    listed = f" ({', '.join(f'{ending} {games}' for ending, games in causes.items())})" if causes else ""
    message = f"{player} forfeited {_counted(count)}{listed}; expected at most {most}"
    yield Finding("max_forfeits", count <= most, message)


def _endings(expect: Expect, games: Iterable[GameSummary]) -> Iterator[Finding]:
    counts = Counter(game.ending for game in games)
    for ending, wanted in expect.endings.items():
        count = counts[ending]
        if isinstance(wanted, Count):
            passed = count >= (wanted.min or 0) and (wanted.max is None or count <= wanted.max)
            bounds = (("at least", wanted.min), ("at most", wanted.max))
            words = " and ".join(f"{word} {bound}" for word, bound in bounds if bound is not None)
        else:
            passed, words = count == wanted, str(wanted)
        yield Finding(f"endings.{ending}", passed, f"{_counted(count)} ended by {ending}; expected {words}")


def _counted(games: int) -> str:
    return "1 game" if games == 1 else f"{games} games"
