"""Plots as SVG, so that the report needs no script."""

import math
from collections.abc import Iterable, Iterator, Sequence

from arbiter.reports.history import EloHistory
from arbiter.reports.html.markup import Markup, card, tag
from arbiter.tournament.report import Row
from arbiter.tuning.report import ParameterReport

MOST_RATINGS = 50

_WIDTH, _HEIGHT = 480, 220
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 24, 8, 24
_OFF_THE_PLOT = 2000  # An interval's open end is drawn at this Elo, which no axis reaches.


class _Plot:
    """Maps numbers of games and values to the coordinates of one drawing."""

    def __init__(self, games: int, least: float, most: float) -> None:
        margin = (most - least) / 12 or 1
        self._games, self._least, self._most = games, least - margin, most + margin

    def path(self, points: Iterable[tuple[int, float]], css: str) -> Markup:
        return tag("polyline", css=css, points=" ".join(f"{self._x(x):.1f},{self._y(y):.1f}" for x, y in points))

    def level(self, value: float, css: str) -> Markup:
        return self.path([(0, value), (self._games, value)], css)

    def card(self, title: str, *paths: Markup) -> Markup:
        levels = list(_marks(self._least, self._most))
        grid = [self.level(mark, "grid") for mark in levels]
        labels = [tag("text", f"{mark:zg}", x=_LEFT - 8, y=round(self._y(mark) + 4), css="y") for mark in levels]
        counts = (round(mark) for mark in _marks(0, self._games) if mark == round(mark))
        labels += [tag("text", f"{count:,}", x=round(self._x(count)), y=_HEIGHT - 6) for count in counts]
        clipped = tag("svg", grid, paths, width=_WIDTH, height=_HEIGHT - _BOTTOM)
        drawing = tag(
            "svg", clipped, labels, css="plot", viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label=title
        )
        return card(title, drawing)

    def _x(self, games: int) -> float:
        return _LEFT + (_WIDTH - _LEFT - _RIGHT) * games / self._games

    def _y(self, value: float) -> float:
        return _TOP + (_HEIGHT - _TOP - _BOTTOM) * (self._most - value) / (self._most - self._least)


def _marks(least: float, most: float) -> Iterator[float]:
    """Choose up to seven round values to mark on an axis."""
    power = 10.0 ** math.floor(math.log10((most - least) / 6))
    step = next(power * digit for digit in (1, 2, 5, 10, 20) if (most - least) / (power * digit) <= 6)
    return (round(index * step, 9) for index in range(math.ceil(least / step), math.floor(most / step) + 1))


def history_plots(history: EloHistory) -> Iterator[Markup]:
    points = history.points
    if len(points) < 2:
        return
    games = points[-1].games
    if history.lower is not None and history.upper is not None:
        ratios = [(point.games, point.llr or 0.0) for point in points]
        values = [history.lower, history.upper, *(ratio for _, ratio in ratios)]
        plot = _Plot(games, min(values), max(values))
        bounds = plot.level(history.upper, "bound good"), plot.level(history.lower, "bound bad")
        yield plot.card("LLR between its bounds, over the games", *bounds, plot.path(ratios, "trace"))
    settled = points[len(points) // 8 :]  # The first intervals are so wide that they would flatten all the rest.
    ends = [end for point in settled for end in (point.honest_elo_lo, point.honest_elo_hi) if end is not None]
    ends = ends or [-400, 400]  # With too few games, the band fills a plot of any height.
    plot = _Plot(games, min(0, *ends), max(0, *ends))
    outline = [(each.games, _OFF_THE_PLOT if each.honest_elo_hi is None else each.honest_elo_hi) for each in points]
    outline += [
        (each.games, -_OFF_THE_PLOT if each.honest_elo_lo is None else each.honest_elo_lo) for each in points[::-1]
    ]
    middle = plot.path(((point.games, point.elo) for point in points), "trace")
    yield plot.card("Elo with its 95% interval, over the games", plot.path(outline, "band"), middle)


def course_plot(parameter: ParameterReport, games: Sequence[int]) -> Markup:
    """Plot a tuned parameter. The axis is at least one perturbation high, so that noise does not look like a move."""
    course, reach = parameter.course, parameter.c_end / 2
    plot = _Plot(games[-1], min(parameter.start - reach, *course), max(parameter.start + reach, *course))
    trace = plot.path(zip(games, course, strict=True), "trace")
    return plot.card(f"{parameter.name}, over the games", plot.level(parameter.start, "bound start"), trace)


def rating_plot(rows: Sequence[Row]) -> Markup | None:
    """Plot the ratings of the first group, as ratings compare only within a group."""
    rated = [(row.name, row.rating) for row in rows if row.rating and row.rating.group == 1][:MOST_RATINGS]
    if not rated:
        return None
    points = [(name, rating.elo, rating.honest_elo95, f"{rating.elo:+z.0f}") for name, rating in rated]
    return interval_plot("Elo with its 95% interval", points, middle=0)


def interval_plot(title: str, points: Sequence[tuple[str, float, float, str]], middle: float | None = None) -> Markup:
    """Plot a row for each name, value, margin and label. If `middle` is given, a line marks it."""
    values = [value for _, value, _, _ in points]
    centre = (min(values) + max(values)) / 2 if middle is None else middle
    reach = max(abs(value - centre) + margin for _, value, margin, _ in points) or 1

    def place(value: float) -> str:
        return f"{50 + 48 * (value - centre) / reach:.1f}%"

    cells = []
    for name, value, margin, label in points:
        line = tag("line", css="grid", x1="50%", x2="50%", y1=0, y2=20) if middle is not None else None
        interval = tag("line", css="interval", x1=place(value - margin), x2=place(value + margin), y1=10, y2=10)
        drawing = tag("svg", line, interval, tag("circle", cx=place(value), cy=10, r=4), width="100%", height=20)
        cells += [tag("span", name), drawing, tag("span", label)]
    return card(title, tag("div", cells, css="endings"))
