"""The outcome of an SPRT and its conditions, as a block of Markdown to paste into a pull request."""

import os
from collections.abc import Iterator, Sequence

from arbiter.config.tables.model import Config
from arbiter.config.tables.openings import Openings
from arbiter.config.tables.player import PlayerTable
from arbiter.protocol.text import one_line
from arbiter.reports.content import forfeits_remark
from arbiter.reports.text import statistics_lines
from arbiter.tournament.report import Report


def render_block(report: Report, config: Config | None) -> str | None:
    """Write the block, or give None if there is no SPRT. Without a config, as for a PGN, the conditions are unknown."""
    if report.sprt is None or report.statistics is None:
        return None
    lines = list(_outcome(report))
    lines += _conditions(report, config) if config else ()
    lines += _players(report, config)
    lines += [("Warning", warning) for warning in report.warnings]
    lines += [("Caution", caution.message) for caution in report.cautions]
    # Each line begins with a label of ours, so no text of a user's or an engine's can close the fence.
    return "\n".join(["```", *(f"{label:<11}| {one_line(text)}" for label, text in lines), "```"])


def _outcome(report: Report) -> Iterator[tuple[str, str]]:
    assert report.statistics is not None
    figures = dict(statistics_lines(report.statistics, report.sprt, ended=report.games == report.scheduled))
    figures["SPRT"] += forfeits_remark(report)
    figures["Games"] = f"{report.games}: {figures['Games']}"
    yield from ((label, figures[label]) for label in ("SPRT", "LLR", "Elo", "nElo", "Games") if label in figures)
    if report.statistics.kind == "penta":
        yield "Ptnml(0-2)", ", ".join(map(str, report.statistics.counts))


def _conditions(report: Report, config: Config) -> Iterator[tuple[str, str]]:
    defaults = {row.name: row.defaults for row in report.engines}

    def option(player: PlayerTable, name: str) -> str:
        given = {key.lower(): value for key, value in player.options.items()}
        return str(given.get(name, defaults.get(player.name, {}).get(name, "not set")))

    players = config.players
    yield "Time", _of_both([str(config.time.overridden_by(player.time).time_control()) for player in players])
    yield "Threads", _of_both([option(player, "threads") for player in players])
    yield "Hash", _of_both([option(player, "hash") for player in players])
    yield "Book", f"{_book(config.openings)}, seed {config.match.seed}"
    if config.rules.variant != "standard":
        yield "Variant", config.rules.variant


def _of_both(values: Sequence[str]) -> str:
    return " against ".join(dict.fromkeys(values))


def _book(openings: Openings) -> str:
    start = os.path.basename(openings.file or "") or " ".join(filter(None, (openings.fen, openings.moves)))
    plies = f"{openings.random_plies} random plies" if openings.random_plies else ""
    plies += "" if openings.max_score is None else f" within {openings.max_score} cp"
    return " and ".join(filter(None, (start, "genfens" if openings.genfens else "", plies))) or "none"


def _players(report: Report, config: Config | None) -> Iterator[tuple[str, str]]:
    ids = {row.name: row.id for row in report.engines}
    for index, (label, name) in enumerate(zip(("Dev", "Base"), report.players, strict=True)):
        facts = [] if name.lower() == label.lower() else [name]
        player = config.players[index] if config else PlayerTable()
        if player.git is not None:
            facts.append(player.git.title)
        elif player.command and not isinstance(player.command, str):
            facts.append(" ".join(map(os.path.basename, player.command)))
        facts += [f'id "{ids[name]}"'] if ids.get(name) else []
        facts += [f"{key}={value}" for key, value in player.options.items() if key.lower() not in ("threads", "hash")]
        yield label, ", ".join(dict.fromkeys(facts)) or name
