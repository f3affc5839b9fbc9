"""Games on a Dask cluster.

The coordinator (`host`, `registry`, `batching`, `bundle`, `connection`) admits workers and submits batches of games.
On a Dask worker (`tasks`, `worker_session`, `file_cache`, `referee_process`, `speed`), the usual worker processes
play them. `local` starts a small cluster on this machine.
"""
