"""A file of `[[scenarios]]`: games written step by step."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from arbiter.config.parsing.problems import either, shown
from arbiter.config.tables.player import PlayerTable
from arbiter.config.tables.refereeing import Deadlines
from arbiter.config.tables.table import ConfigTable, Mistake, doc, line_doc
from arbiter.config.tables.time import Time
from arbiter.rules.actions import RefusalReason
from arbiter.rules.outcome import Ending, Result
from arbiter.rules.ruleset import RuleSet

WORDS = ("offer", "accept", "decline", "claim", "resign", "take-back", "confirm", "disconnect", "abort")
ANY_MOVE = "any"

_ASSERTIONS = ("refused", "reason", "over", "result", "ending", "white_clock", "black_clock", "turn", "offer", "fen")
_CASTLING = re.compile(r"O-?O(-?O)?\W*", re.IGNORECASE)
_WEEK_S = 7 * 24 * 3600
_MOST_STEPS = 10_000

ActionText = Annotated[str, line_doc("A move, or a word such as offer or resign.", min_length=1, max_length=200)]
Seconds = Annotated[float, doc("Seconds.", ge=0, le=1000 * _WEEK_S)]


class Step(ConfigTable, frozen=True):
    """Time passes, then somebody may act, then the rest must hold."""

    after: Annotated[float, doc("Seconds that pass first; with moves, before each.", ge=0, le=_WEEK_S)] = 0
    white: ActionText | None = None
    black: ActionText | None = None
    moves: Annotated[str, doc("Moves by each side in turn, all confirmed.", max_length=100_000)] | None = None
    refused: Annotated[RefusalReason | None, doc("Why the action is refused. Left out, it must be accepted.")] = None
    reason: Annotated[str, line_doc("Words in the refusal, or in the game's ending.", min_length=1)] | None = None
    over: Annotated[bool | None, doc("Whether the game has ended.")] = None
    result: Result | None = None
    ending: Ending | None = None
    white_clock: Seconds | None = None
    black_clock: Seconds | None = None
    turn: Annotated[Literal["white", "black"] | None, doc("Who is to move.")] = None
    offer: Annotated[Literal["white", "black", "none"] | None, doc("Whose offer of a draw stands.")] = None
    fen: Annotated[str, line_doc("The position: a FEN, or its first fields.", max_length=200)] | None = None

    @property
    def asserts(self) -> bool:
        return any(getattr(self, key) is not None for key in _ASSERTIONS)

    @property
    def listed_moves(self) -> list[str]:
        """The words of `moves`, without the move numbers."""
        return re.sub(r"(?<!\S)\d+\.+", " ", self.moves or "").split()

    def mistakes(self) -> Iterator[Mistake]:
        actors = [key for key in ("white", "black", "moves") if getattr(self, key) is not None]
        if len(actors) > 1:
            yield Mistake(actors[1], f"a step has one action, and this one has {actors[0]} too; make two steps")
        elif not (actors or self.after or self.asserts):
            yield Mistake("", 'the step is empty; write an action, as white = "e4", or remove it')
        elif self.refused is not None and actors in ([], ["moves"]):
            yield Mistake(
                "refused",
                'it needs one action to refuse; give the step one, as white = "e5"',
                depends_on=("white", "black"),
            )
        if self.moves is not None and not self.listed_moves:
            yield Mistake("moves", 'there is no move in it; write them as "e4 e5"')
        if self.fen is not None and self.fen.count("/") != 7:
            yield Mistake("fen", "expected a FEN, or its first fields, with all eight ranks")
        if self.over is False and (self.result or self.ending):
            yield Mistake("over", "a game with a result or an ending is over; remove one of the two")
        for key in ("white", "black"):
            if (action := getattr(self, key)) is not None and (fix := self._misspelling(action)):
                yield Mistake(key, fix)

    def _misspelling(self, action: str) -> str | None:
        """Return a message if the action is neither a known word nor anything like a move."""
        first, *rest = action.split() or [""]
        if first == "claim" and len(rest) <= 1:
            return None
        if not rest and (first in (*WORDS, ANY_MOVE) or _CASTLING.fullmatch(first) or re.search(r"\d", first)):
            return None
        if rest[::2] == ["or"] * (len(rest) // 2) and rest:
            return None
        from arbiter.config.parsing.suggest import closest

        if guess := closest(action, WORDS) or closest(first, WORDS):
            return f"unknown action {shown(action)}; did you mean {shown(guess)}?"
        if first and (self.refused == RefusalReason.ILLEGAL_MOVE or self.ending == Ending.ILLEGAL_MOVE):
            return None  # The step tests an illegal move, so its nonsense is intended.
        return f"expected one move, or {either([shown(word) for word in WORDS])}, not {shown(action)}"


class Side(ConfigTable, frozen=True):
    """Who sits at one side of the board."""

    person: Annotated[bool, doc("If false, the script is treated as an engine is: its mistakes lose.")] = True
    time: Annotated[Time | None, doc("Odds: overrides the scenario's time.")] = None
    engine: Annotated[PlayerTable | None, doc("A real engine, in place of the script.")] = None

    def mistakes(self) -> Iterator[Mistake]:
        if self.engine is not None and self.engine.is_seat:
            yield Mistake("engine", "a scenario has no seats; give it a command, or remove it to script this side")


class Scenario(ConfigTable, frozen=True):
    """One game."""

    name: Annotated[str, line_doc("What the scenario shows.", min_length=1, max_length=200)]
    steps: Annotated[tuple[Step, ...], doc("What happens, in order.", min_length=1, max_length=_MOST_STEPS)]
    fen: Annotated[str, doc("The position at the start.", max_length=1000)] | None = None
    rules: RuleSet = RuleSet()
    time: Time | None = None
    white: Side = Side()
    black: Side = Side()

    def mistakes(self) -> Iterator[Mistake]:
        if self.white.engine and self.black.engine:
            yield Mistake("black.engine", "only one side may be an engine; for two, write a match with [expect]")
        names_a_move = False
        for index, step in enumerate(self.steps):
            for key, side in (("white", self.white), ("black", self.black)):
                if (action := getattr(step, key)) is None:
                    continue
                words, place = action.split(), f"steps.{index}.{key}"
                if side.engine is None and (words == [ANY_MOVE] or "or" in words):
                    yield Mistake(
                        place, f"only an engine has a choice; name one move, or set {key}.engine", depends_on=(key,)
                    )
                elif side.engine and (set(words) & set(WORDS) or step.refused):
                    yield Mistake(place, f'an engine acts by itself; write the move that it must make, or "{ANY_MOVE}"')
                names_a_move |= side.engine is not None and words != [ANY_MOVE]
            names_a_move |= bool(self.white.engine or self.black.engine) and len(step.listed_moves) > 1
        if not names_a_move and not any(step.asserts for step in self.steps):
            yield Mistake("steps", 'they assert nothing; say what must follow, as result = "1-0" or over = false')


class ScenarioFile(ConfigTable, frozen=True):
    """Scenarios, and what they have in common."""

    scenarios: Annotated[tuple[Scenario, ...], doc("One for each game.", min_length=1)]
    rules: RuleSet = RuleSet()
    time: Time = Time()
    deadlines: Deadlines = Deadlines()

    def mistakes(self) -> Iterator[Mistake]:
        first_with: dict[str, int] = {}
        for index, scenario in enumerate(self.scenarios):
            if (first := first_with.setdefault(scenario.name, index)) != index:
                yield Mistake(f"scenarios.{index}.name", f"scenarios.{first} has that name too; rename one")
