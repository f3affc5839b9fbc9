"""The `[output]` and `[log]` tables."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from arbiter.config.tables.table import ConfigTable, Mistake, doc, line_doc, path_doc

Detail = Literal["timeleft", "latency", "nodes", "seldepth", "nps", "hashfull", "tbhits", "pv"]

_MAX_PATTERNS = 100
_MAX_PATTERN_LENGTH = 1000


class Output(ConfigTable, frozen=True):
    """Where and how a run is saved."""

    pgn: Annotated[str | None, path_doc("The PGN file; by default named after the store or the config.")] = None
    store: Annotated[str | None, path_doc("The SQLite file; by default named after the PGN or the config.")] = None
    comments: Annotated[
        Literal["cutechess", "commands", "none"],
        doc("cutechess: {+0.45/3 0.12s}. commands: {[%eval 0.45,3] [%clk 0:00:09.9] [%emt 0:00:00.12]}."),
    ] = "cutechess"
    details: Annotated[tuple[Detail, ...], doc("More facts for each move's comment.")] = ()
    match_lines: Annotated[
        tuple[str, ...],
        doc("Regular expressions. An engine's `info` line that matches one whole goes into the comment."),
    ] = ()
    event: Annotated[str | None, line_doc("The Event tag; by default the config's name.")] = None
    site: Annotated[str, line_doc("The Site tag.")] = "?"
    eco: Annotated[
        bool | str, path_doc("Write ECO, Opening and Variation tags; a PGN file of openings gives your own names.")
    ] = True
    live_pgn: Annotated[str | None, path_doc("A PGN file that always holds the games under way, for viewers.")] = None
    trf: Annotated[str | None, path_doc("A FIDE Swiss's TRF file; by default named after the store.")] = None

    def mistakes(self) -> Iterator[Mistake]:
        if len(self.match_lines) > _MAX_PATTERNS or any(len(each) > _MAX_PATTERN_LENGTH for each in self.match_lines):
            yield Mistake("match_lines", f"the limit is {_MAX_PATTERNS} patterns of {_MAX_PATTERN_LENGTH} characters")
            return
        for pattern in self.match_lines:
            try:
                re.compile(pattern)
            except (re.error, ValueError, OverflowError, RecursionError) as error:
                yield Mistake("match_lines", f'"{pattern}" is not a regular expression: {error}')


class Log(ConfigTable, frozen=True):
    """The log of what the arbiter does."""

    level: Annotated[Literal["debug", "info", "warning", "error"], doc("The least that is logged.")] = "warning"
    format: Annotated[Literal["text", "json"], doc("Lines for people, or one JSON object a line.")] = "text"
    file: Annotated[str | None, path_doc("A file to append to, in place of standard error.")] = None
    traffic: Annotated[bool, doc("Log every line to and from the engines.")] = False
