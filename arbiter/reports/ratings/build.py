"""Makes a rating list from files of games."""

from collections.abc import Iterator
from difflib import get_close_matches

from msgspec.structs import asdict

from arbiter.errors import InputError
from arbiter.reports.content import counted
from arbiter.reports.game_files import GameFiles, shown_name
from arbiter.reports.ratings.content import PlayerScore, RatedPlayer, RatingGroup, RatingList
from arbiter.reports.ratings.games import CountedGames, count_games, some_names
from arbiter.reports.ratings.settings import ListSettings
from arbiter.stats.elo import Z_95
from arbiter.stats.rating_list.fit import Fit, fit_list
from arbiter.stats.rating_list.model import EXACT_ERRORS_UP_TO, Anchor
from arbiter.tournament.caution import Caution


def build_list(files: GameFiles, settings: ListSettings) -> RatingList:
    games = count_games(files, settings)
    links, unit = games.links, settings.elo_per_logit
    anchors, scores = _anchors(games.names, settings), _scores(games)
    listed = links.total(links.games) >= settings.min_games
    advantage = None if settings.white_advantage is None else settings.white_advantage / unit
    fit = fit_list(links, anchors, listed, advantage, settings.draw_rate)
    groups = [group for group in fit.groups if group.estimates]
    ratings = tuple(
        RatedPlayer(
            **asdict(scores[each.player]),
            group=number,
            rank=rank,
            elo=round(each.rating * unit + (0 if group.anchored else settings.average), 6) + 0.0,
            elo95=None if each.error is None else round(Z_95 * each.error * unit, 6),
            bound=each.bound,
            better_than_next=None if each.better_than_next is None else round(each.better_than_next, 6),
            anchor=each.player in anchors,
        )
        for number, group in enumerate(groups, 1)
        for rank, each in enumerate(group.estimates, 1)
    )
    rated = {player.name for player in ratings}
    unrated = [score for score in scores if score.games >= settings.min_games and score.name not in rated]
    if hidden := int((~listed).sum()):
        message = f"Not listed, with fewer than {settings.min_games} games: {counted(hidden, 'player')}."
        games.warnings.append(f"{message} Their games still count.")
    return RatingList(
        games=int(links.games.sum()),
        ratings=ratings,
        unrated=tuple(sorted(unrated, key=lambda score: (-score.points / score.games, score.name))),
        groups=tuple(
            RatingGroup(group=number, players=len(group.estimates), anchored=group.anchored)
            for number, group in enumerate(groups, 1)
        ),
        white_advantage=round(fit.advantage * unit, 6),
        white_advantage95=None if fit.advantage_error is None else round(Z_95 * fit.advantage_error * unit, 6),
        draw_rate=round(fit.draw_rate, 6),
        scale=settings.scale,
        average=settings.average,
        variants=games.variants,
        files=tuple(map(shown_name, files.paths)),
        warnings=tuple(games.warnings),
        cautions=(*_cautions(fit, len(groups)), *games.cautions),
    )


def _anchors(names: list[str], settings: ListSettings) -> dict[int, Anchor]:
    numbers = {name: number for number, name in enumerate(names)}
    anchors: dict[int, Anchor] = {}
    for written, elo, error in settings.anchors:
        if (name := settings.aliases.get(written, written)) not in numbers:
            similar = get_close_matches(name, names)
            hint = f"; did you mean {some_names(similar)}?" if similar else f"; there are {some_names(names)}"
            raise InputError(f'the anchor "{written}" has no game that counts{hint}')
        anchor = Anchor(elo / settings.elo_per_logit, error / settings.elo_per_logit)
        if anchors.setdefault(numbers[name], anchor) != anchor:
            raise InputError(f'the anchor "{name}" is given twice, with different ratings')
    return anchors


def _scores(games: CountedGames) -> list[PlayerScore]:
    links = games.links
    totals = links.total(links.games), links.total(links.points, links.games - links.points), links.total(links.draws)
    return [
        PlayerScore(
            name=name,
            games=int(played),
            points=float(points),
            wins=int(points - draws / 2),
            draws=int(draws),
            losses=int(played - points - draws / 2),
        )
        for name, played, points, draws in zip(games.names, *totals, strict=True)
    ]


def _cautions(fit: Fit, groups: int) -> Iterator[Caution]:
    if groups > 1:
        reason = "No games link them"
        if fit.games_between_groups:
            reason = f"Between any two, one side won every game ({counted(fit.games_between_groups, 'game')} in all)"
        yield Caution("separate-groups", f"Ratings compare only within each of the {groups} groups. {reason}.")
    if not all(group.exact_errors for group in fit.groups):
        message = f"Among over {EXACT_ERRORS_UP_TO:,} players, a margin leaves out the doubt about the other ratings."
        yield Caution("narrow-intervals", message)
