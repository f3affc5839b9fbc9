"""`[openings]`."""

from typing import Annotated

from arbiter.config.table import Table, path_doc


class Openings(Table, frozen=True):
    """Where games start."""

    file: Annotated[str | None, path_doc("An EPD, FEN, PGN or Polyglot book.")] = None
