"""What an engine says about its search, whichever protocol carried it."""

from msgspec import Struct

MATE_CP = 100_000


class Score(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """An evaluation from the side of the engine that made it."""

    cp: int = 0
    mate: int | None = None  # In moves. Positive: it mates. Zero or negative: it is mated.

    def __neg__(self) -> "Score":
        # Zero has no sign to turn, so "is mated" becomes the nearest win.
        return Score(-self.cp, None if self.mate is None else -self.mate or 1)

    @property
    def ordinal_cp(self) -> int:
        """A number for comparisons, in which any mate outweighs any advantage."""
        if self.mate is None:
            return max(-MATE_CP, min(MATE_CP, self.cp))
        distance = min(abs(self.mate), MATE_CP - 1)
        return 2 * MATE_CP - distance if self.mate > 0 else distance - 2 * MATE_CP


class Info(Struct, array_like=True, omit_defaults=True, gc=False):
    """One report on a search, or several merged. None is "not said", which is never zero."""

    score: Score | None = None
    depth: int | None = None
    seldepth: int | None = None
    nodes: int | None = None
    nps: int | None = None
    time_ms: int | None = None
    hashfull: int | None = None
    tbhits: int | None = None
    pv: str = ""  # Coordinates from UCI; free text from XBoard.
    bound: str = ""  # "lowerbound" or "upperbound" if the score is not exact.
    multipv: int = 1
    string: str = ""

    @property
    def is_exact(self) -> bool:
        """Whether this gives the exact score of the best line."""
        return self.score is not None and not self.bound and self.multipv <= 1

    def fill_from(self, earlier: "Info") -> None:
        """Take what this report leaves unsaid from an earlier one of the same search."""
        if earlier.multipv > 1:
            return
        if not self.is_exact and earlier.is_exact:
            self.score, self.bound = earlier.score, ""
            self.depth = earlier.depth if earlier.depth is not None else self.depth
            self.pv = earlier.pv or self.pv
        for field in ("depth", "seldepth", "nodes", "nps", "time_ms", "hashfull", "tbhits"):
            if getattr(self, field) is None:
                setattr(self, field, getattr(earlier, field))
        self.pv = self.pv or earlier.pv
