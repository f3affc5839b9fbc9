"""A file with a `[suite]`: positions for engines to solve."""

from collections.abc import Iterator
from typing import Annotated

from arbiter.config.tables.player import PlayerTable
from arbiter.config.tables.refereeing import Deadlines
from arbiter.config.tables.table import ConfigTable, Mistake, doc, path_doc
from arbiter.config.tables.time import Time
from arbiter.rules.variant import VariantName


class Suite(ConfigTable, frozen=True):
    """The positions and the pass mark. With no mark, all must be solved."""

    file: Annotated[str, path_doc("An EPD file; each position has bm, am or dm.")]
    min_solved: Annotated[int, doc("How many positions must be solved.", ge=1)] | None = None
    min_score: Annotated[float, doc("What share of them must be solved, up to 1.", gt=0, le=1)] | None = None
    concurrency: Annotated[int, doc("Positions that are searched side by side.", ge=1, le=1024)] = 1
    variant: Annotated[VariantName, doc("The kind of chess.")] = "standard"

    def mistakes(self) -> Iterator[Mistake]:
        if self.min_solved is not None and self.min_score is not None:
            yield Mistake("min_score", "it takes the place of min_solved; keep one of the two")


class SuiteFile(ConfigTable, frozen=True):
    """A suite, and the engines that take it."""

    suite: Suite
    players: Annotated[tuple[PlayerTable, ...], doc("Each is tested by itself.", min_length=1)]
    time: Time = Time()
    deadlines: Deadlines = Deadlines()

    def mistakes(self) -> Iterator[Mistake]:
        for index, player in enumerate(self.players):
            if player.is_seat:
                yield Mistake(f"players.{index}", "only an engine can take a suite; give it a command")
        for player in self.players:
            time = self.time.overridden_by(player.time)
            if time.lacks_clock() and not (time.move_time or time.depth or time.nodes):
                yield Mistake("time", "a search needs a limit; write [time], and move_time, depth or nodes below it")
                return
