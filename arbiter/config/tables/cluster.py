"""The `[cluster]` table."""

import re
from collections.abc import Iterator
from typing import Annotated

from arbiter.config.tables.table import ConfigTable, Mistake, doc, line_doc

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9A-Fa-f:.]+\]):(\d{1,5})", re.ASCII)


class Cluster(ConfigTable, frozen=True):
    """Playing on a Dask cluster: one game at a time on each thread of each worker."""

    address: Annotated[str | None, line_doc("A running scheduler, as tcp://host:8786 or tls://host:8786.")] = None
    workers: Annotated[int, doc("In place of address: start this many workers here.", ge=1, le=256)] | None = None
    wait: Annotated[float, doc("Seconds to wait while there is no fit worker.", gt=0, le=10**7)] = 600.0
    connect_timeout: Annotated[float, doc("Seconds to wait for the scheduler to answer.", gt=0, le=3600)] = 30.0
    reference_nps: (
        Annotated[float, doc("Scale each worker's clocks by this over its nodes a second.", ge=1, le=10**12)] | None
    ) = None
    reference_player: Annotated[str | None, line_doc("Whose speed is measured; by default the last player's.")] = None

    def mistakes(self) -> Iterator[Mistake]:
        if self.address is not None and self.workers is not None:
            yield Mistake("workers", "it takes the place of address; keep one of the two")
        elif self.address is None and self.workers is None:
            yield Mistake("address", 'a cluster needs one, as address = "tcp://host:8786", or workers = 2 to start one')
        if self.address is not None and not ((found := _ADDRESS.fullmatch(self.address)) and 0 < int(found[1]) < 2**16):
            yield Mistake("address", 'write a host and a port, as "tcp://host:8786" or "tls://host:8786"')
        if self.reference_player is not None and self.reference_nps is None:
            yield Mistake(
                "reference_player",
                "no speed is measured; add reference_nps, or remove it",
                depends_on=("reference_nps",),
            )
