"""The whole config."""

from collections.abc import Iterator
from typing import Annotated, Self

from msgspec.structs import replace

from arbiter.config.tables.cluster import Cluster
from arbiter.config.tables.expect import Expect
from arbiter.config.tables.match import Match
from arbiter.config.tables.openings import Openings
from arbiter.config.tables.output import Log, Output
from arbiter.config.tables.player import PlayerTable
from arbiter.config.tables.refereeing import Adjudication, Checks, Deadlines
from arbiter.config.tables.sprt import Sprt
from arbiter.config.tables.table import ConfigTable, Mistake, doc, line_doc
from arbiter.config.tables.time import Time
from arbiter.config.tables.tune import Tune
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.variant import VARIANTS

_FIXED_FIELDS = {
    "swiss": "a Swiss pairs each round by the results before it, so no game or player can be changed alone",
    "knockout": "a knockout pairs each round by the results before it, so no game or player can be changed alone",
    "self-play": "self-play has one player, and all its games are that player's",
}


class Config(ConfigTable, frozen=True):
    """A match or tournament."""

    players: Annotated[tuple[PlayerTable, ...], doc("Two or more players; one for self-play.")]
    name: Annotated[str, line_doc("The run's name; by default the file's.", max_length=200)] = ""
    time: Time = Time()
    match: Match = Match()
    openings: Openings = Openings()
    rules: RuleSet = RuleSet()
    adjudication: Adjudication = Adjudication()
    sprt: Sprt | None = None
    checks: Checks = Checks()
    deadlines: Deadlines = Deadlines()
    expect: Expect | None = None
    cluster: Cluster | None = None
    output: Output = Output()
    log: Log = Log()
    tune: Tune | None = None

    def without_withdrawn(self) -> Self:
        """Return the config as if the withdrawn players had never been listed."""
        if not any(player.withdrawn for player in self.players):
            return self
        match = self.match
        if match.format == "gauntlet":
            match = replace(match, challengers=sum(not each.withdrawn for each in self.players[: match.challengers]))
        return replace(self, players=tuple(each for each in self.players if not each.withdrawn), match=match)

    def why_field_is_fixed(self) -> str | None:
        """Say why no player can be added, withdrawn or replayed, or return None if they can."""
        if self.tune is not None:
            return "a tune's values follow from all its earlier games, so none of them can be replaced"
        if self.sprt is not None:
            return "an SPRT's error rates hold only for the same two players, and for the games as they first ended"
        if self.match.format in _FIXED_FIELDS:
            return _FIXED_FIELDS[self.match.format]
        if self.match.order is not None:
            return "with match.order, a game's opening and colours depend on the whole field"
        if (key := self.openings.engine_key) is not None:
            return f"with openings.{key}, the first player chooses the openings, and may not choose them alike again"
        return None

    def mistakes(self) -> Iterator[Mistake]:
        if self.match.format == "self-play":
            yield from self._self_play_mistakes()
        elif len(self.players) < 2 and self.tune is None:
            yield Mistake("players", "a match needs two players; add a [[players]] table", depends_on=("match",))
        yield from self._withdrawal_mistakes()
        yield from self._engine_opening_mistakes()
        yield from self._delays_without_clock()
        if self.adjudication.syzygy and (variant := VARIANTS[self.rules.variant]).own_rules:
            yield Mistake("adjudication.syzygy", f"its results hold for chess, not for {variant.title}; remove it")
        yield from self._lone_hourglasses()
        for index, player in enumerate(self.players):
            if player.book is not None and self.rules.variant != "standard":
                title = VARIANTS[self.rules.variant].title
                yield Mistake(f"players.{index}.book", f"a Polyglot book is for standard chess, not for {title}")
        if self.sprt is not None and len(self.players) > 2:
            yield Mistake("sprt", f"it compares two players, and there are {len(self.players)}")

    def _withdrawal_mistakes(self) -> Iterator[Mistake]:
        keys = [f"players.{index}.withdrawn" for index, player in enumerate(self.players) if player.withdrawn]
        if not keys:
            return
        rest = self.without_withdrawn()
        if (reason := self.why_field_is_fixed()) is not None:
            yield Mistake(keys[0], f"nobody can be withdrawn here: {reason}")
        elif len(rest.players) < 2:
            yield Mistake(keys[-1], "a match needs two players who are not withdrawn")
        elif not rest.match.challengers:
            yield Mistake(keys[0], "a gauntlet needs a challenger who is not withdrawn; list one first")

    def _self_play_mistakes(self) -> Iterator[Mistake]:
        if len(self.players) != 1:
            yield Mistake("match.format", f"self-play has one player, and there are {len(self.players)}")
        elif self.players[0].is_seat:
            yield Mistake("match.format", "a seat cannot play both sides; name an engine")
        if self.sprt is not None:
            yield Mistake("sprt", "it compares two players, and self-play has one")
        for key in ("min_score", "max_score", "min_elo"):
            if self.expect is not None and getattr(self.expect, key) is not None:
                yield Mistake(f"expect.{key}", "a player has no score against itself; remove it")

    def _engine_opening_mistakes(self) -> Iterator[Mistake]:
        if (key := self.openings.engine_key) is None:
            return
        if any(player.is_seat for player in self.players):
            yield Mistake(f"openings.{key}", "it is for games between engines, and a player is a seat")
        elif key == "genfens" and self.players and self.players[0].builtin is not None:
            yield Mistake("openings.genfens", "the built-in engines have no such command; use random_plies")
        if self.match.order is not None:
            yield Mistake(f"openings.{key}", "match.order follows a runner that does not have it; keep one of the two")

    def _lone_hourglasses(self) -> Iterator[Mistake]:
        """Refuse an hourglass that no time would ever run into. Only another runner's order allows that, as it does."""
        has_one = [self.time.overridden_by(player.time).is_hourglass() for player in self.players]
        if any(has_one) and not all(has_one) and self.match.order is None:
            index = has_one.index(not self.time.is_hourglass())
            yield Mistake(f"players.{index}.time", "an hourglass joins two clocks; give one to all players, or to none")

    def _delays_without_clock(self) -> Iterator[Mistake]:
        """Yield a mistake for each delay that has no clock. The two may be set in different `time` tables."""
        keys = {
            f"players.{index}.time.delay" if player.time and player.time.delay else "time.delay": None
            for index, player in enumerate(self.players)
            if (time := self.time.overridden_by(player.time)).delay and time.lacks_clock()
        }
        for key in keys:
            yield Mistake(key, 'it delays a clock, and there is none; add a control, as control = "300", or remove it')
