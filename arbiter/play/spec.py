"""A game to be played, as plain data that can cross to another process or machine."""

from msgspec import Struct

from arbiter.config.tables.refereeing import Adjudication, Checks
from arbiter.engines.spec import EngineSpec
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.timecontrol import TimeControl


class GameKey(Struct, frozen=True, order=True, array_like=True):
    """A game's identity in its run. It does not depend on the number of games. All four count from 0."""

    stage: int = 0  # This is a round of a knockout or Swiss, or a play-off.
    pairing: int = 0  # This says which two players meet, within the stage.
    pair: int = 0  # This says which of the pairing's openings is played.
    leg: int = 0  # It is 0 for the first game with that opening, and 1 for the return game.

    def __str__(self) -> str:
        return f"{self.stage + 1}.{self.pairing + 1}.{self.pair + 1}.{self.leg + 1}"


class Opening(Struct, frozen=True, omit_defaults=True):
    fen: str | None = None  # None is the standard start.
    moves: tuple[str, ...] = ()  # They are legal, and in UCI. In Chess960, castling is written as king takes rook.
    tags: tuple[tuple[str, str], ...] = ()  # These are the book's ECO, Opening and Variation tags.


class OwnBook(Struct, frozen=True):
    """One engine's Polyglot book."""

    path: str
    depth: int | None = None  # It is used for this many of the game's first moves, the opening's included.


class PlayerSpec(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    time: TimeControl
    engine: EngineSpec | None = None  # It is None if the host gets the player from elsewhere, such as a seat.
    trust_claims: bool = False
    seeded: bool = False  # If True, this is a built-in engine that is given each game's seed.
    limits_itself: bool = False  # If True, it may play without any limit, and must then end each search by itself.
    book: OwnBook | None = None


class TunedValues(Struct, frozen=True, array_like=True):
    """The options that a tune sets for one game. Each side has a value for each name."""

    names: tuple[str, ...]
    white: tuple[int | float, ...]
    black: tuple[int | float, ...]


class GameSpec(Struct, frozen=True, kw_only=True, omit_defaults=True):
    white: PlayerSpec
    black: PlayerSpec
    key: GameKey = GameKey()
    number: int = 1  # This is the game's place in the schedule, and is only for display.
    opening: Opening = Opening()
    rules: RuleSet = RuleSet()
    adjudication: Adjudication = Adjudication()
    checks: Checks = Checks()
    seed: int = 0  # It makes the built-in engines' games differ from each other, and yet be repeatable.
    keep_pv: bool = False
    armageddon: bool = False  # The schedule counts a draw for Black.
    match_lines: tuple[str, ...] = ()
    tuned: TunedValues | None = None
    book_seed: int | None = None  # It decides the moves of the engines' own books, in place of `seed`.
