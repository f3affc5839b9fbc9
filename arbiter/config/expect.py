"""`[expect]`."""

from arbiter.config.table import Table


class Expect(Table, frozen=True):
    """What must hold at the end of the run."""
