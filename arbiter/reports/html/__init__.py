"""A report as one HTML file, which has no script and loads nothing."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from importlib.resources import files

from arbiter.reports.content import NO_VALUE, amendment_lines, forfeits_remark, games_summary, shown_rows, verdict_text
from arbiter.reports.history import EloHistory
from arbiter.reports.html import tables
from arbiter.reports.html.engines import engines_card
from arbiter.reports.html.markup import Content, Markup, tag
from arbiter.reports.html.openings import openings_card
from arbiter.reports.html.plots import history_plots, rating_plot
from arbiter.reports.html.tune import tune_cards
from arbiter.stats.wording import TOO_FEW_GAMES, chance_text, estimate_text
from arbiter.tournament.report import Report
from arbiter.version import __version__


def render_html(report: Report, history: EloHistory | None) -> str:
    notes = [*(f"Caution: {caution.message}" for caution in report.cautions), *report.warnings]
    notes += amendment_lines(report)
    return render_page(
        report.name,
        games_summary(report, ","),
        notes,
        tag("div", _tiles(report), css="tiles"),
        tag("div", history_plots(history) if history else None, css="plots"),
        tables.bracket(report),
        tables.standings(report) if report.tune is None else tune_cards(report.tune),
        rating_plot(shown_rows(report)),
        tables.crosstable(report),
        engines_card(report),
        openings_card(report),
        tables.endings(report),
    )


def render_page(title: str, summary: str, notes: Iterable[str], *content: Content) -> str:
    folder = files("arbiter.server") / "web" / "styles"
    style = "\n".join((folder / f"{name}.css").read_text(encoding="utf-8") for name in ("theme", "results", "report"))
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    body = tag(
        "main",
        tag("header", tag("h1", title), tag("p", f"{summary}.", css="muted")),
        tag("div", (tag("p", note, css="note") for note in notes), css="notes"),
        content,
        tag("footer", f"Chess Arbiter {__version__}", css="muted"),
        css="stack",
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{digest}'">
{tag("title", title)}
<style>{style}</style>
{body}
</html>
"""


def _tile(label: str, value: str, beside: str, note: str, tone: str = "") -> Markup:
    figure = tag("p", value, tag("small", f" {beside}"), css="figure")
    return tag("div", tag("h2", label), figure, tag("p", note, css="muted"), css=f"card tile {tone}")


def _tiles(report: Report) -> Iterator[Markup]:
    figures, sprt = report.statistics, report.sprt
    if figures is None or figures.elo is None or figures.nelo is None:
        return
    wins, draws, losses = figures.wins or 0, figures.draws or 0, figures.losses or 0
    share = (wins + draws / 2) / (wins + draws + losses)
    yield _tile(f"Score of {report.players[0]}", f"{share:.1%}", "", f"{wins:,} won, {draws:,} drawn, {losses:,} lost")
    pairs = "Pairs: " + " · ".join(f"{count:,}" for count in figures.counts) if figures.kind == "penta" else ""
    if figures.honest_los is None:
        yield _tile("Elo", NO_VALUE, "", TOO_FEW_GAMES)
        yield _tile("Likelihood of superiority", NO_VALUE, "", pairs)
    else:
        elo = estimate_text(figures.elo, figures.honest_elo_lo, figures.honest_elo_hi, brief=True)
        nelo = estimate_text(figures.nelo, figures.honest_nelo_lo, figures.honest_nelo_hi, brief=True)
        yield _tile("Elo", *elo, " ".join(("nElo", *nelo)))
        yield _tile("Likelihood of superiority", chance_text(figures.honest_los, 1), "", pairs)
    if sprt is not None:
        verdict = verdict_text(sprt, ended=report.games == report.scheduled) + forfeits_remark(report)
        note = f"H0 {sprt.elo0:g}, H1 {sprt.elo1:g} {sprt.model} Elo · {verdict}"
        tone = {"H1": "good", "H0": "bad", None: ""}[sprt.verdict]
        yield _tile("SPRT · LLR", f"{sprt.llr:+z.2f}", f"({sprt.lower:+.2f} … {sprt.upper:+.2f})", note, tone)
