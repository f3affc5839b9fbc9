"""A rating list as text, as CSV and as a page."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import groupby

from arbiter.protocol.text import one_line
from arbiter.reports.content import NO_VALUE, counted, number_text
from arbiter.reports.csv import as_text
from arbiter.reports.html import render_page
from arbiter.reports.html.markup import Content, card, tag
from arbiter.reports.html.plots import MOST_RATINGS, interval_plot
from arbiter.reports.html.tables import column_table
from arbiter.reports.ratings.content import PlayerScore, RatedPlayer, RatingList
from arbiter.reports.text import text_table
from arbiter.stats.wording import chance_text

_CSV_COLUMNS = (
    *("group", "rank", "name", "elo", "elo95", "bound", "better_than_next", "anchor"),
    *("games", "points", "wins", "draws", "losses"),
)
_SIGNS = {"lower": ">", "upper": "<", None: ""}
_UNRATED = "Not rated, as no draw, and no chain of wins and losses, ties them to a group"


def render_text(ratings: RatingList) -> str:
    sections = [_summary(ratings, "")]
    for title, players in _groups(ratings):
        sections.append([title, *text_table(_rating_columns(players, ""), left="Name")])
    if ratings.unrated:
        columns = {"Name": [player.name for player in ratings.unrated], **_score_columns(ratings.unrated, "")}
        sections.append([_UNRATED, *text_table(columns, left="Name")])
    sections += [_legend(ratings), [one_line(note) for note in _notes(ratings)]]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def render_csv(ratings: RatingList) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_CSV_COLUMNS)
    for player in (*ratings.ratings, *ratings.unrated):
        writer.writerow(as_text(player.name) if key == "name" else getattr(player, key, None) for key in _CSV_COLUMNS)
    return text.getvalue()


def render_html(ratings: RatingList) -> str:
    cards: list[Content] = []
    for title, players in _groups(ratings):
        points = [(each.name, each.elo, each.elo95, _elo_text(each, 0)) for each in players if each.elo95 is not None]
        part = f", for the first {MOST_RATINGS}" if len(points) > MOST_RATINGS else ""
        if len(points) > 1:
            cards.append(interval_plot(f"{title}: Elo with its 95% interval{part}", points[:MOST_RATINGS]))
        cards.append(card(title, column_table(_rating_columns(players, ","), "")))
    if ratings.unrated:
        columns = {"Name": [player.name for player in ratings.unrated], **_score_columns(ratings.unrated, ",")}
        cards.append(card(_UNRATED, column_table(columns, "")))
    legend = (tag("p", line, css="muted") for line in _legend(ratings))
    return render_page("Rating list", ". ".join(_summary(ratings, ",")), list(_notes(ratings)), cards, legend)


def _summary(ratings: RatingList, separator: str) -> list[str]:
    players = counted(len(ratings.ratings) + len(ratings.unrated), "player", separator)
    games, files = counted(ratings.games, "game", separator), counted(len(ratings.files), "file", separator)
    variants = "" if ratings.variants == ("standard",) else f" of {one_line(', '.join(ratings.variants))}"
    margin = "" if ratings.white_advantage95 is None else f" +/- {ratings.white_advantage95:.1f}"
    return [
        f"{players}, on {games}{variants} from {files}",
        f"White's advantage {ratings.white_advantage:z.1f}{margin}, draws between equals {ratings.draw_rate:.1%}",
    ]


def _groups(ratings: RatingList) -> Iterator[tuple[str, list[RatedPlayer]]]:
    members = (list(players) for _, players in groupby(ratings.ratings, lambda player: player.group))
    for group, players in zip(ratings.groups, members, strict=True):
        name = f"Group {group.group}" if len(ratings.groups) > 1 else "Ratings"
        yield f"{name}, " + ("anchored" if group.anchored else f"around an average of {ratings.average:g}"), players


def _elo_text(player: RatedPlayer, digits: int) -> str:
    return f"{_SIGNS[player.bound]}{player.elo:z.{digits}f}"


def _margin_text(player: RatedPlayer) -> str:
    if player.elo95 is None:
        return NO_VALUE
    return "anchor" if player.anchor and not player.elo95 else f"{player.elo95:.1f}"


def _rating_columns(players: Sequence[RatedPlayer], separator: str) -> dict[str, list[str]]:
    chances = (player.better_than_next for player in players)
    return {
        "Rank": [str(player.rank) for player in players],
        "Name": [player.name for player in players],
        "Elo": [_elo_text(player, 1) for player in players],
        "+/-": [_margin_text(player) for player in players],
        "CFS": [NO_VALUE if chance is None else chance_text(chance, 0) for chance in chances],
        **_score_columns(players, separator),
    }


def _score_columns(players: Sequence[PlayerScore], separator: str) -> dict[str, list[str]]:
    return {
        "Points": [number_text(player.points, separator) for player in players],
        "Games": [f"{player.games:{separator}}" for player in players],
        "Score": [f"{player.points / player.games:.1%}" for player in players],
        "Draws": [f"{player.draws / player.games:.1%}" for player in players],
    }


def _legend(ratings: RatingList) -> list[str]:
    lines = ["+/- is the 95% margin. CFS is the confidence that a player is better than the next."]
    if any(player.bound for player in ratings.ratings):
        lines.append("> or < is a bound: the player won, or lost, every game against the others of its group.")
    return lines if ratings.ratings else []


def _notes(ratings: RatingList) -> Iterator[str]:
    yield from (f"Warning: {warning}" for warning in ratings.warnings)
    yield from (f"Caution: {caution.message}" for caution in ratings.cautions)
