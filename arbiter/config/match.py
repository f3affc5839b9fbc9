"""`[match]`: who plays whom, how often, and how many at once."""

from typing import Annotated, Literal

from arbiter.config.table import Table, doc


class Match(Table, frozen=True):
    """The format and its size."""

    format: Annotated[Literal["round-robin", "gauntlet", "knockout", "swiss"], doc("Who meets whom.")] = "round-robin"
    games: Annotated[int, doc("Games for each pairing.", ge=1, le=10**9)] = 2
    seed: Annotated[int, doc("Decides every lot: colours, random openings, built-in engines.", ge=0, le=2**63 - 1)] = 0
    concurrency: Annotated[int, doc("Games at once.", ge=1, le=4096)] = 1
    workers: (
        Annotated[int, doc("Processes that referee; 0 is this one. Left out, it is chosen.", ge=0, le=1024)] | None
    ) = None
