"""The `[expect]` table."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from arbiter.config.parsing.problems import either, shown
from arbiter.config.tables.table import ConfigTable, Mistake, doc, line_doc
from arbiter.rules.outcome import Ending

Games = Annotated[int, doc("A number of games.", ge=0)]


class Count(ConfigTable, frozen=True):
    """Bounds on a number of games."""

    min: Games | None = None
    max: Games | None = None

    def mistakes(self) -> Iterator[Mistake]:
        if not self.min and self.max is None:
            yield Mistake("", "any count would pass; write { min = 1 }, { max = 0 } or a number")
        elif self.min is not None and self.max is not None and self.max < self.min:
            yield Mistake("max", f"it is below min, which is {self.min}; swap them")


class Expect(ConfigTable, frozen=True):
    """What must hold at the end of the run."""

    player: Annotated[str | None, line_doc("Whom the expectations are about; by default the first player.")] = None
    min_score: Annotated[float, doc("The least share of the points, from 0 to 1.", ge=0, le=1)] | None = None
    max_score: Annotated[float, doc("The greatest share of the points, from 0 to 1.", ge=0, le=1)] | None = None
    min_elo: Annotated[float | None, doc("The least Elo estimate, against the opponent or the field.")] = None
    sprt: Annotated[Literal["H0", "H1"] | None, doc("The verdict of [sprt]. An undecided test fails.")] = None
    max_forfeits: (
        Annotated[int, doc("The most games that the player may forfeit, or that a pass may rest on.", ge=0)] | None
    ) = None
    endings: Annotated[
        dict[Ending, Games | Count], doc("The player's games by ending: a number, or { min = ..., max = ... }.")
    ] = {}
    digest: Annotated[str | None, doc("The digest of all moves, as `arbiter run` prints it.")] = None

    def mistakes(self) -> Iterator[Mistake]:
        if self == Expect(self.player):
            yield Mistake("", "it expects nothing; add a key such as min_score = 0.5, or remove the table")
        if self.min_score is not None and self.max_score is not None and self.max_score < self.min_score:
            yield Mistake("max_score", f"it is below min_score, which is {self.min_score:g}; swap them")
        if self.digest is not None and not re.fullmatch(r"[0-9a-fA-F]{16}", self.digest):
            yield Mistake("digest", "expected 16 hexadecimal digits; copy them, in quotes, from `arbiter run`")

    def mismatches(self, names: Sequence[str], *, has_sprt: bool) -> Iterator[Mistake]:
        """Yield what does not fit the rest of the config. This can be known only once the players have their names."""
        if self.player is not None and names and self.player not in names:
            yield Mistake("player", f"nobody has that name; write {either([shown(name) for name in names[:20]])}")
        elif self.sprt is not None and names and self.player not in (None, names[0]):
            yield Mistake("sprt", f"an SPRT is about the first player; put {shown(self.player)} first")
        if self.sprt is not None and not has_sprt:
            yield Mistake("sprt", "there is no test to decide; add an [sprt] table")
