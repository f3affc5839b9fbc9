"""What an engine says about its search, whichever protocol carried it."""

from collections.abc import Iterable

from msgspec import Struct

MATE_CP = 100_000


class Score(Struct, frozen=True, gc=False):
    """An evaluation from the side of the engine that made it."""

    cp: int = 0
    mate: int | None = None  # The moves until mate. It is positive if the engine mates, and else it is mated.

    def __neg__(self) -> "Score":
        # A mate in 0 ("I am mated") has no opposite number, so it becomes a mate in 1 for the other side.
        return Score(-self.cp, None if self.mate is None else -self.mate or 1)

    @property
    def ordinal_cp(self) -> int:
        """A number for comparisons, in which any mate outweighs any advantage."""
        if self.mate is None:
            return max(-MATE_CP, min(MATE_CP, self.cp))
        distance = min(abs(self.mate), MATE_CP - 1)
        return 2 * MATE_CP - distance if self.mate > 0 else distance - 2 * MATE_CP


class Info(Struct, gc=False):
    """One report on a search, or several merged. A field that the engine did not give is None, and not zero."""

    score: Score | None = None
    depth: int | None = None
    seldepth: int | None = None
    nodes: int | None = None
    nps: int | None = None
    time_ms: int | None = None
    hashfull: int | None = None
    tbhits: int | None = None
    pv: str = ""  # UCI gives moves in coordinates, and XBoard gives free text.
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


def merge_reports(newest_first: Iterable[Info]) -> Info | None:
    """Merge a search's reports on its best line into the last exact score, with the latest counters.

    It stops at that score, so an engine that sends many reports costs no more than one that sends few.
    """
    merged: Info | None = None
    for info in newest_first:
        if info.multipv > 1:
            continue
        if merged is None:
            merged = info
        else:
            merged.fill_from(info)
        if merged.is_exact and merged.depth is not None:
            break
    return merged
