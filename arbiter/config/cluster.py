"""`[cluster]`."""

from arbiter.config.table import Table


class Cluster(Table, frozen=True):
    """Playing on a Dask cluster."""
