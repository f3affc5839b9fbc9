"""Writes results as fastchess prints them, in its own format and in its imitation of cutechess-cli."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import inf, isnan

from arbiter.compat.fastchess.score import FastchessScore
from arbiter.compat.fastchess.settings import FastchessEngine, Settings
from arbiter.compat.figures import figures, ratio
from arbiter.engines.errors import EngineUnfit
from arbiter.engines.options import checked_option, find_option
from arbiter.engines.spec import Identity
from arbiter.protocol.text import one_line
from arbiter.rules.timecontrol import NS_PER_MS, seconds_text
from arbiter.stats.sprt import SprtStatus
from arbiter.tournament.scoring.tally import Tally

_RULE = "-" * 50


def heading(settings: Settings, identities: Sequence[Identity | None]) -> str:
    """Return the title of the results, which describes the match between the first two engines."""
    first, second = settings.engines[:2]
    own = [
        (_limit(engine), _option(engine, identity, "Threads", "t"), _option(engine, identity, "Hash", "MB"))
        for engine, identity in zip((first, second), identities, strict=False)
    ]
    terms = [" - ".join(dict.fromkeys(both)) for both in zip(*own, strict=True)]
    book = settings.opening.file.replace("\\", "/").rpartition("/")[2]
    return one_line(f"Results of {first.name} vs {second.name} ({', '.join(filter(None, [*terms, book]))}):")


def own_block(title: str, names: Sequence[str], score: FastchessScore, test: SprtStatus | None) -> str:
    """Return the results in fastchess's own format."""
    lines = [title, *_match_lines(score)] if len(names) == 2 else list(_table(names, score, with_pairs=True))
    if test is not None:
        share = test.llr / (test.upper if test.llr >= 0 else -test.lower)
        lines.append(f"LLR: {test.llr:.2f} ({share:.1%}) ({test.lower:.2f}, {test.upper:.2f}) {hypotheses(test)}")
    return "\n".join([_RULE, *lines, _RULE])


def cutechess_block(names: Sequence[str], score: FastchessScore, test: SprtStatus | None) -> str:
    """Return the results for `-output format=cutechess`, which differ a little from cutechess-cli's own."""
    if len(names) == 2:
        counts = score.tallies[0, 1].wdl[::-1]
        elo = figures(counts)
        ratings = f"{elo.elo:.2f} +/- {elo.elo_margin:.2f}, LOS: {100 * elo.los:.2f} %"
        lines = [f"Elo difference: {ratings}, DrawRatio: {100 * _level_share(counts):.2f} %"]
    else:
        lines = list(_table(names, score, with_pairs=False))
    if test is not None:
        share = test.llr / (test.upper if test.llr >= 0 else test.lower)
        verdict = f" - {test.verdict} was accepted" if test.verdict else ""
        lines.append(
            f"SPRT: llr {test.llr:.2f} ({share:.1%}), lbound {test.lower:.2f}, ubound {test.upper:.2f}{verdict}"
        )
    return "\n".join(lines)


def score_line(first: str, second: str, tally: Tally) -> str:
    text = f"{tally.wins} - {tally.losses} - {tally.draws}  [{_share(tally):.3f}] {tally.games}"
    return f"Score of {first} vs {second}: {text}"


def hypotheses(test: SprtStatus) -> str:
    return f"[{test.elo0:.2f}, {test.elo1:.2f}]"


def _match_lines(score: FastchessScore) -> Iterator[str]:
    tally = score.tallies[0, 1]
    counts, games = score.counts(tally), tally.games
    elo, by_pairs = figures(counts), len(counts) == 5
    yield f"Elo: {elo.elo:.2f} +/- {elo.elo_margin:.2f}, nElo: {elo.nelo:.2f} +/- {elo.nelo_margin:.2f}"
    pairs_ratio = f", PairsRatio: {ratio(sum(counts[3:]), sum(counts[:2])):.2f}" if by_pairs else ""
    yield f"LOS: {100 * elo.los:.2f} %, DrawRatio: {100 * _level_share(counts):.2f} %{pairs_ratio}"
    points = f"{tally.points:.1f} ({100 * _share(tally):.2f} %)"
    yield f"Games: {games}, Wins: {tally.wins}, Losses: {tally.losses}, Draws: {tally.draws}, Points: {points}"
    if by_pairs:
        yield f"Ptnml(0-2): {counts}, WL/DD Ratio: {ratio(counts[2] - tally.double_draws, tally.double_draws):.2f}"


def _table(names: Sequence[str], score: FastchessScore, *, with_pairs: bool) -> Iterator[str]:
    def row(rank: object, name: str, cells: Sequence[str], pairs: str) -> str:
        text = f"{rank:>4} {name:<{width}} " + " ".join(f"{cell:>10}" for cell in cells)
        return f"{text} {pairs:>20}" if with_pairs else text

    width = max(25, *map(len, names))
    yield row("Rank", "Name", ("Elo", "+/-", "nElo", "+/-", "Games", "Score", "Draw"), "Ptnml(0-2)")
    field = [(name, tally := score.overall(player), figures(score.counts(tally))) for player, name in enumerate(names)]
    field.sort(key=lambda entry: (isnan(entry[2].elo), inf if isnan(entry[2].elo) else -entry[2].elo))
    for rank, (name, tally, elo) in enumerate(field, start=1):
        counts = score.counts(tally)
        cells = [f"{value:.2f}" for value in (elo.elo, elo.elo_margin, elo.nelo, elo.nelo_margin)]
        cells += [str(tally.games), f"{_share(tally):.1%}", f"{_level_share(counts):.1%}"]
        yield row(rank, name, cells, str(counts) if len(counts) == 5 else "")


def _share(tally: Tally) -> float:
    return ratio(tally.points, tally.games)


def _level_share(counts: Sequence[int]) -> float:
    """Return the share of drawn games, or of pairs that scored 1."""
    return ratio(counts[len(counts) // 2], sum(counts))


def _limit(engine: FastchessEngine) -> str:
    limit, clock = engine.limit, engine.limit.tc
    if clock.time or clock.increment:
        increment = f"+{clock.increment / 1000:.2g}" if clock.increment else ""
        return f"{f'{clock.moves}/' if clock.moves else ''}{seconds_text(clock.time * NS_PER_MS)}{increment}"
    if clock.fixed_time:
        return f"{seconds_text(clock.fixed_time * NS_PER_MS)}/move"
    return f"{limit.plies} plies" if limit.plies else f"{limit.nodes} nodes"


def _option(engine: FastchessEngine, identity: Identity | None, name: str, unit: str) -> str:
    option = find_option(identity.options, name) if identity else None
    if identity is None or option is None:
        return "NULL"
    with suppress(KeyError, EngineUnfit):  # A value that is refused is never sent.
        return checked_option(identity.options, name, dict(engine.options)[name])[1] + unit
    return f"{option.default}{unit}"
