"""What the text and the HTML of a tune's report both say."""

from arbiter.reports.content import counted
from arbiter.tuning.report import TuneReport

TOOLS = {"openbench": "OpenBench", "fishtest": "fishtest", "weather-factory": "weather-factory"}


def iterations_summary(tune: TuneReport, separator: str = "") -> str:
    planned = counted(tune.planned_iterations, "iteration", separator)
    done = "" if tune.iterations == tune.planned_iterations else f"{tune.iterations:{separator}} of "
    return f"{done}{planned} by {TOOLS[tune.rule]}'s rule"


def parameter_columns(tune: TuneReport) -> dict[str, list[str]]:
    """Give the cells of the parameters' table, by heading. The quarters show whether a value has settled."""
    rows, games = tune.parameters, tune.course_games
    columns = {"Parameter": [row.name for row in rows], "Start": [value_text(row.start) for row in rows]}
    for point in sorted({round((len(games) - 1) * quarter / 4) for quarter in (1, 2, 3)} - {0, len(games) - 1}):
        columns[f"Game {games[point]}"] = [value_text(row.course[point]) for row in rows]
    return columns | {
        "Now": [value_text(row.exact) for row in rows],
        "Min": [value_text(row.min) for row in rows],
        "Max": [value_text(row.max) for row in rows],
    }


def value_text(value: float) -> str:
    """Write a value with two decimals, or with more if it is small."""
    return f"{round(value, 2):z.15g}" if abs(value) >= 10 else f"{value:z.4g}"
