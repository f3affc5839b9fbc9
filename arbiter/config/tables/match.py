"""`[match]`: who plays whom, how often, and how many at once."""

from collections.abc import Iterator
from typing import Annotated, Literal

from arbiter.config.tables.table import ConfigTable, Mistake, doc
from arbiter.config.tables.time import Time

Format = Literal["round-robin", "gauntlet", "knockout", "swiss", "pyramid", "self-play"]
TieBreak = Literal["direct-encounter", "sonneborn-berger", "buchholz", "buchholz-cut-1", "wins"]
Decider = Literal["tiebreaks", "extra-games", "armageddon"]


class Armageddon(ConfigTable, frozen=True):
    """The clocks of an Armageddon game, in which a draw counts for Black."""

    white: Annotated[Time | None, doc("White's limits; by default the player's usual ones.")] = None
    black: Annotated[Time | None, doc("Black's limits; by default four fifths of the time.")] = None


class Order(ConfigTable, frozen=True):
    """Games, colours and openings in the order of another match runner."""

    like: Annotated[Literal["cutechess", "fastchess"], doc("Whose order to follow.")]
    encounter_games: Annotated[int, doc("Games in a row between the same two players.", ge=1, le=10**9)] = 2
    opening_games: Annotated[
        Annotated[int, doc("A number of games.", ge=1)] | Literal["encounter", "round"],
        doc("cutechess: how long an opening is kept: for so many games, while the players stay, or for a round."),
    ] = 2
    swap: Annotated[bool, doc("Change colours after each game.")] = True
    reverse: Annotated[bool, doc("Begin with the colours the other way round.")] = False
    seeding: Annotated[
        tuple[int, ...], doc("Knockout: the players' places in the config, from 0, the best seed first.")
    ] = ()


class Match(ConfigTable, frozen=True):
    """The format and its size."""

    format: Annotated[Format, doc("Who meets whom.")] = "round-robin"
    games: Annotated[int, doc("Games for each pairing; in self-play, in all.", ge=1, le=10**9)] = 2
    seed: Annotated[int, doc("Decides every lot: colours, random openings, built-in engines.", ge=0)] = 0
    concurrency: Annotated[int, doc("Games at once.", ge=1, le=4096)] = 1
    workers: (
        Annotated[int, doc("Processes that referee; 0 is this one. Left out, it is chosen.", ge=0, le=1024)] | None
    ) = None
    affinity: Annotated[
        bool | tuple[int, ...], doc("Linux: pin each game's engines to processors of their own; all, or those listed.")
    ] = False
    first_white: Annotated[
        Literal["lot", "listed"], doc("Who has White in a pairing's first game: by lot, or the player listed first.")
    ] = "lot"
    repeat: Annotated[bool, doc("Play each opening with both colours. If false, each game takes the next one.")] = True
    challengers: Annotated[int, doc("Gauntlet: how many of the first players meet all the others.", ge=1)] = 1
    rounds: (
        Annotated[int, doc("Swiss: the number of rounds; by default log2 of the players.", ge=1, le=1000)] | None
    ) = None
    tiebreaks: Annotated[
        tuple[TieBreak, ...] | None, doc("The scores that order players with equal points; by default the format's.")
    ] = None
    playoff: Annotated[
        tuple[Decider, ...] | None,
        doc(
            "What decides a level knockout tie or a shared first place, tried in order. By default extra-games and "
            "armageddon in a knockout, and tiebreaks elsewhere."
        ),
    ] = None
    extra_pairs: Annotated[int, doc("The most pairs of extra games; they stop once a player leads.", ge=1, le=1000)] = 1
    armageddon: Armageddon | None = None
    order: Order | None = None
    default_time: (
        Annotated[float, doc("Seconds after which a seat that is not ready for its game loses it.", gt=0, le=10**7)]
        | None
    ) = None
    pairing: Annotated[
        Literal["arbiter", "fide"], doc("Swiss: our own pairing, or FIDE's Dutch system and tie-breaks.")
    ] = "arbiter"

    @property
    def deciders(self) -> tuple[Decider, ...]:
        """The methods that decide a tie: those of `playoff`, or else the format's default."""
        if self.playoff is not None:
            return self.playoff
        return ("extra-games", "armageddon") if self.format == "knockout" else ("tiebreaks",)

    def mistakes(self) -> Iterator[Mistake]:
        if self.seed >= 2**64:
            yield Mistake("seed", "it must be below 2 to the power of 64")
        yield from self._order_mistakes()
        if self.rounds is not None and self.format != "swiss":
            yield Mistake(
                "rounds",
                'only format = "swiss" has it; to make this format longer, raise games',
                depends_on=("format",),
            )
        if self.pairing == "fide" and self.format != "swiss":
            yield Mistake("pairing", 'only format = "swiss" has it', depends_on=("format",))
        if self.pairing != "fide" and "buchholz-cut-1" in (self.tiebreaks or ()):
            yield Mistake(
                "tiebreaks", 'only a Swiss with pairing = "fide" has "buchholz-cut-1"', depends_on=("pairing",)
            )
        if self.challengers != 1 and self.format != "gauntlet":
            yield Mistake("challengers", 'only format = "gauntlet" has them', depends_on=("format",))
        if self.format == "self-play":
            for key in ("tiebreaks", "playoff"):
                if getattr(self, key):
                    yield Mistake(key, "self-play has no ranking; remove it")
        for key, names in (("tiebreaks", self.tiebreaks or ()), ("playoff", self.deciders)):
            if len(set(names)) < len(names):
                yield Mistake(key, "it names the same method twice; keep one")
        if self.extra_pairs != 1 and "extra-games" not in self.deciders:
            yield Mistake(
                "extra_pairs",
                'no extra games are played; add "extra-games" to playoff',
                depends_on=("playoff", "format"),
            )
        if self.armageddon is not None and "armageddon" not in self.deciders:
            yield Mistake(
                "armageddon", 'no such game is played; add "armageddon" to playoff', depends_on=("playoff", "format")
            )

    def _order_mistakes(self) -> Iterator[Mistake]:
        order = self.order
        if order is None:
            if self.format == "pyramid":
                yield Mistake("format", 'a pyramid needs order = { like = "cutechess" }', depends_on=("order",))
            return
        if self.format in ("swiss", "self-play") or (
            order.like == "fastchess" and self.format in ("knockout", "pyramid")
        ):
            yield Mistake("order.like", f'{order.like} has no format "{self.format}"')
        if self.games % order.encounter_games:
            yield Mistake(
                "order.encounter_games", f"it must divide games, which is {self.games}", depends_on=("games",)
            )
        if order.seeding and self.format != "knockout":
            yield Mistake("order.seeding", 'only format = "knockout" has one', depends_on=("format",))
        if order.like == "fastchess" and order.opening_games != 2:
            yield Mistake("order.opening_games", "fastchess takes one opening for each encounter; remove it")
        for key, given in (("playoff", self.playoff), ("armageddon", self.armageddon), ("repeat", not self.repeat)):
            if given:
                yield Mistake(key, "order decides this; keep one of the two")
