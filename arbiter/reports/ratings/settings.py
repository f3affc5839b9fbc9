"""What the keeper of a rating list chooses."""

from math import log, log10

from msgspec import Struct

from arbiter.reports.ratings.ordo_files import Anchors

# A scale is the difference at which a player expects 76%, as in Ordo. On Elo's own scale, 400 points are odds of ten.
_ODDS = 0.76 / 0.24
ELO_SCALE = 400 * log10(_ODDS)


class ListSettings(Struct, frozen=True, kw_only=True):
    anchors: Anchors = []
    aliases: dict[str, str] = {}  # Each alias has its main name.
    excluded: list[str] = []
    included: list[str] | None = None
    variants: tuple[str, ...] = ()
    min_games: int = 0
    white_advantage: float | None = 0.0  # This and the draw rate are fitted if they are None.
    draw_rate: float | None = None
    scale: float = ELO_SCALE
    average: float = 0.0

    @property
    def elo_per_logit(self) -> float:
        return self.scale / log(_ODDS)
