"""A game to be played, as plain data that can cross to another process or machine."""

from msgspec import Struct

from arbiter.config.tables.refereeing import Adjudication, Checks
from arbiter.engines.spec import EngineSpec
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.timecontrol import TimeControl


class GameKey(Struct, frozen=True, order=True, array_like=True):
    """A game's identity in its run. It does not depend on the number of games. All four count from 0."""

    stage: int = 0  # A round of a knockout or Swiss, or a play-off.
    pairing: int = 0  # Which two players, within the stage.
    pair: int = 0  # Which opening of that pairing.
    leg: int = 0  # The first game with that opening, or the return game.

    def __str__(self) -> str:
        return f"{self.stage + 1}.{self.pairing + 1}.{self.pair + 1}.{self.leg + 1}"


class Opening(Struct, frozen=True, omit_defaults=True):
    fen: str | None = None  # None is the standard start.
    moves: tuple[str, ...] = ()  # Legal, in UCI; Chess960 castling is king takes rook.
    tags: tuple[tuple[str, str], ...] = ()  # The book's ECO, Opening and Variation.


class PlayerSpec(Struct, frozen=True, omit_defaults=True):
    name: str
    time: TimeControl
    engine: EngineSpec | None = None  # None: the host has this player from elsewhere, such as a seat.
    trust_claims: bool = False
    seeded: bool = False  # A built-in engine, which is given each game's seed.


class GameSpec(Struct, frozen=True, omit_defaults=True):
    white: PlayerSpec
    black: PlayerSpec
    key: GameKey = GameKey()
    number: int = 1  # Its place in the schedule, for display.
    opening: Opening = Opening()
    rules: RuleSet = RuleSet()
    adjudication: Adjudication = Adjudication()
    checks: Checks = Checks()
    seed: int = 0  # Makes the built-in engines' games differ, and repeatable.
    keep_pv: bool = False
    armageddon: bool = False  # The schedule counts a draw for Black.
    match_lines: tuple[str, ...] = ()
