"""The table of the engines' speed, depth and use of time, as the text and the HTML of a report both show it."""

from collections.abc import Iterable

from arbiter.reports.content import NO_VALUE
from arbiter.tournament.report import Report

MOST_ENGINES = 200


def engine_table(report: Report, separator: str = "") -> tuple[dict[str, list[str]], list[str]]:
    """Give the cells by heading, and the notes that go below them. A column of which nothing is known is left out."""
    rows, ratios = report.engines, report.engine_ratios
    if len(rows) > MOST_ENGINES:
        return {}, [f"The speeds of more than {MOST_ENGINES} engines are shown only with --json."]
    if not rows:
        return {}, []
    columns = {
        "Engine": [row.name for row in rows],
        "Id": [row.id or NO_VALUE for row in rows],
        "Nodes/s": _cells((row.nps for row in rows), f"{separator}.0f"),
        "Depth": _cells((row.depth for row in rows), ".2f"),
        "Time/move": _cells((row.move_time_s for row in rows), ".4f", " s"),
        "Lowest clock": _cells((row.lowest_clock_s for row in rows), ".3f", " s"),
        "Forfeits": _cells((row.forfeits for row in rows), f"{separator}d"),
    }
    columns = {heading: cells for heading, cells in columns.items() if heading == "Engine" or set(cells) != {NO_VALUE}}
    texts = [] if ratios is None else _cells((ratios.nps, ratios.depth, ratios.move_time), ".3f")
    if set(texts) - {NO_VALUE}:
        last = {"Engine": "Ratio", **dict(zip(("Nodes/s", "Depth", "Time/move"), texts, strict=True))}
        columns = {heading: [*cells, last.get(heading, "")] for heading, cells in columns.items()}
    measured = sum(row.games for row in rows) // min(2, len(rows))
    is_sample = len(rows) == len(report.players) and measured < report.games
    notes = [f"All but the forfeits are from {measured:{separator}} of the {report.games:{separator}} games."]
    return columns, notes if is_sample else []


def _cells(values: Iterable[float | None], form: str, unit: str = "") -> list[str]:
    return [NO_VALUE if value is None else f"{value:{form}}{unit}" for value in values]
