"""A rating list as data. The fields are the keys of the JSON that users read."""

from typing import Literal

from msgspec import Struct

from arbiter.tournament.caution import Caution


class PlayerScore(Struct, frozen=True, kw_only=True):
    name: str
    games: int
    points: float
    wins: int
    draws: int
    losses: int


class RatedPlayer(PlayerScore, frozen=True, kw_only=True):
    group: int  # Groups count from 1. Ranks and ratings compare only within one.
    rank: int
    elo: float
    elo95: float | None  # This is half the width of the 95% interval. A bound has none.
    bound: Literal["lower", "upper"] | None  # The player won, or lost, all its games against the group.
    better_than_next: float | None
    anchor: bool


class RatingGroup(Struct, frozen=True, kw_only=True):
    group: int
    players: int  # It counts only those who are listed.
    anchored: bool


class RatingList(Struct, frozen=True, kw_only=True):
    games: int
    ratings: tuple[RatedPlayer, ...]
    unrated: tuple[PlayerScore, ...]
    groups: tuple[RatingGroup, ...]
    white_advantage: float
    white_advantage95: float | None  # It is None unless the advantage was fitted.
    draw_rate: float
    scale: float
    average: float  # This is the mean rating of each group that has no anchor.
    variants: tuple[str, ...]
    files: tuple[str, ...]
    warnings: tuple[str, ...]
    cautions: tuple[Caution, ...]
