"""Games on a Dask cluster.

The coordinator (`host`, `registry`, `batching`, `shipping`, `connection`) admits workers and submits batches of games.
On a Dask worker (`tasks`, `session`, `cache`, `referees`, `speed`), the usual worker processes play them.
"""
