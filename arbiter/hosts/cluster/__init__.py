"""Games on a Dask cluster.

The coordinator (`host`, `roster`, `batching`, `shipping`, `connection`) admits workers and submits batches of games.
On a Dask worker (`tasks`, `station`, `depot`, `referees`, `speed`), the usual worker processes play them.
"""
