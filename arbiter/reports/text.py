"""A report as plain text."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap

from arbiter.protocol.text import one_line
from arbiter.reports import content
from arbiter.reports.content import LARGEST_CROSSTABLE, NO_VALUE, counted, number_text
from arbiter.reports.engine_table import engine_table
from arbiter.reports.opening_table import opening_table
from arbiter.reports.tune import TOOLS, iterations_summary, parameter_columns
from arbiter.stats.honest import FEWEST_GAMES
from arbiter.stats.sprt import SprtStatus
from arbiter.stats.summary import Statistics
from arbiter.stats.wording import TOO_FEW_GAMES, chance_text, estimate_text
from arbiter.tournament.report import BracketTie, Report, Row
from arbiter.tuning.report import TuneReport

MOST_WORKERS = 24  # If there are more workers, only those that stand out are listed.

_MOST_OPENINGS = 10
_WIDEST_COLUMN = 60  # A longer name widens only its own row, and does not push every row off the screen.


def render_report(report: Report) -> str:
    """Write a report as text, without a final line end."""
    heading = [one_line(report.name)] if report.name else []
    columns, notes = content.standings_table(report)
    standings = text_table(columns, left="Name") + notes if report.standings else content.self_play_note(report)
    sections = [
        [*heading, content.games_summary(report)],
        standings if report.tune is None else _parameters(report.tune),
        _crosstable(report),
        _bracket(report),
    ]
    if report.statistics is not None:
        first, second = map(one_line, report.players)
        figures = render_statistics(report.statistics, report.sprt, ended=report.games == report.scheduled)
        if report.sprt is not None:  # The verdict is the last line.
            figures += content.forfeits_remark(report)
        sections.append([f"{first} against {second}", figures])
    sections += [_engines(report), _openings(report), _endings(report), _workers(report)]
    if (winner := content.shown_winner(report)) is not None:
        sections.append([f"Winner: {one_line(winner)}{content.forfeits_remark(report)}"])
    sections.append(content.amendment_lines(report))
    sections.append([f"Warning: {warning}" for warning in report.warnings])
    sections.append([f"Caution: {one_line(caution.message)}" for caution in report.cautions])
    if report.tune is not None:
        sections += _tuned_values(report.tune)
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def render_statistics(statistics: Statistics, sprt: SprtStatus | None, *, ended: bool = False) -> str:
    """Write the figures of a match between two players, one to a line."""
    return "\n".join(f"{label:<7}{text}" for label, text in statistics_lines(statistics, sprt, ended=ended))


def statistics_lines(figures: Statistics, sprt: SprtStatus | None, *, ended: bool) -> Iterator[tuple[str, str]]:
    """Word each figure, and give it with its label."""
    if figures.wins is not None and figures.draws is not None and figures.losses is not None:
        games = figures.wins + figures.draws + figures.losses
        share = f" ({(figures.wins + figures.draws / 2) / games:.1%})" if games else ""
        unpaired = games - 2 * sum(figures.counts) if figures.kind == "penta" else 0
        remark = f"; the estimates leave out {counted(unpaired, 'game')} without a pair" if unpaired > 0 else ""
        yield "Games", f"{figures.wins} won, {figures.draws} drawn, {figures.losses} lost{share}{remark}"
    if figures.kind == "penta":
        yield "Pairs", f"{', '.join(map(str, figures.counts))} scored 0, 0.5, 1, 1.5, 2"
    if figures.elo is None or figures.nelo is None:
        yield "Elo", "undefined: no game has a result"
    elif figures.honest_los is None:
        yield "Elo", f"{TOO_FEW_GAMES}: an estimate needs {FEWEST_GAMES}"
    else:
        yield "Elo", " ".join(estimate_text(figures.elo, figures.honest_elo_lo, figures.honest_elo_hi))
        yield "nElo", " ".join(estimate_text(figures.nelo, figures.honest_nelo_lo, figures.honest_nelo_hi))
        yield "LOS", chance_text(figures.honest_los)
    if sprt is not None:
        hypotheses = f"H0 {sprt.elo0:g}, H1 {sprt.elo1:g} {sprt.model} Elo, alpha {sprt.alpha:g}, beta {sprt.beta:g}"
        after = "" if sprt.pairs is None else f" after {counted(sprt.pairs, 'pair')}"
        yield "LLR", f"{sprt.llr:z.2f} (bounds {sprt.lower:.2f}, {sprt.upper:.2f}){after}"
        yield "SPRT", f"{content.verdict_text(sprt, ended=ended)} ({hypotheses})"


def _parameters(tune: TuneReport) -> list[str]:
    return [*text_table(parameter_columns(tune), left="Parameter"), f"After {iterations_summary(tune)}."]


def _tuned_values(tune: TuneReport) -> list[list[str]]:
    from arbiter.tuning.results import as_options, as_parameter_file

    return [
        [f"In {TOOLS[tune.rule]}'s format:", as_parameter_file(tune)],
        ["For an SPRT against the start:", as_options(tune)],
    ]


def _crosstable(report: Report) -> list[str]:
    rows = content.shown_rows(report)
    if len(rows) <= 2 or report.bracket:
        return []
    if len(rows) > LARGEST_CROSSTABLE:
        return [f"The crosstable of more than {LARGEST_CROSSTABLE} players is shown only with --json."]

    def cell(row: Row, opponent: Row) -> str:
        met = report.crosstable[row.name].get(opponent.name)
        if met is None:
            return "x" if row is opponent else NO_VALUE
        return f"{number_text(met.points)}/{met.wins + met.draws + met.losses}"

    columns = {"": [str(place + 1) for place in range(len(rows))], "Crosstable": [row.name for row in rows]}
    columns |= {str(place): [cell(row, opponent) for row in rows] for place, opponent in enumerate(rows, 1)}
    return text_table(columns, left="Crosstable")


def _bracket(report: Report) -> list[str]:
    lines = []
    for number, ties in enumerate(report.bracket, 1):
        lines.append("Final" if len(ties) == 1 else f"Round {number}")
        lines.extend(f"  {one_line(_tie(tie))}" for tie in ties)
    return lines


def _tie(tie: BracketTie) -> str:
    if tie.second is None:
        return f"{tie.first} has a bye"
    score = f"{tie.first} {number_text(tie.points[0])} - {number_text(tie.points[1])} {tie.second}"
    if tie.winner is None:
        return f"{score}, undecided"
    return score if tie.decided_by == "games" else f"{score}, won by {tie.winner} ({tie.decided_by})"


def _engines(report: Report) -> list[str]:
    columns, notes = engine_table(report)
    return (text_table(columns, left="Engine") if columns else []) + notes


def _openings(report: Report) -> list[str]:
    columns, notes = opening_table(report, _MOST_OPENINGS)
    return (text_table(columns, left="Opening") if columns else []) + notes


def _endings(report: Report) -> list[str]:
    lines = [f"Endings: {_listed(report.endings)}"] if report.endings else []
    return lines + [f"Forfeits by {one_line(name)}: {_listed(counts)}" for name, counts in report.forfeits.items()]


def _workers(report: Report) -> list[str]:
    rows, notes = report.workers, []
    odd = tuple(row for row in rows if row.stands_out)
    if len(rows) > MOST_WORKERS:
        notes.append(f"Of {len(rows)} workers, {len(odd)} stood out. All are listed with --json.")
        rows = odd
    if not rows:
        return notes
    columns = {"Worker": [row.name for row in rows], **content.count_columns(rows)}
    columns["Time losses"] = [str(row.time_losses) for row in rows]
    if odd:
        columns["Stands out"] = [", ".join(row.stands_out) for row in rows]
        notes.append("A worker that stands out differs from the others by more than chance explains.")
    scorer = "White" if len(report.players) == 1 else report.players[0]
    return [*text_table(columns, left="Worker"), f"Won, drawn and lost by {one_line(scorer)}.", *notes]


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items())


def text_table(columns: Mapping[str, Sequence[str]], *, left: str) -> list[str]:
    """Lay out columns under their headings. All are aligned to the right, except the one headed `left`."""
    from rich.cells import cell_len  # Importing rich would slow the start of a run.

    def padded(heading: str, cells: Sequence[str]) -> list[str]:
        texts = [heading, *map(one_line, cells)]
        widths = list(map(cell_len, texts))
        usual_width = min(max(widths), _WIDEST_COLUMN)
        blanks = [" " * (usual_width - width) for width in widths]
        return [text + gap if heading == left else gap + text for text, gap in zip(texts, blanks, strict=True)]

    return ["  ".join(row).rstrip() for row in zip(*starmap(padded, columns.items()), strict=True)]
