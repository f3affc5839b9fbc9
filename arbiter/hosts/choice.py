"""Choosing where a config's games are played."""

from functools import partial
from importlib.util import find_spec

from arbiter.config.tables.model import Config
from arbiter.errors import InputError
from arbiter.hosts.host import HostSetup, OnWarning, OpenHost
from arbiter.hosts.local import open_local_host
from arbiter.hosts.processors import usable_cpus
from arbiter.hosts.workers.launch import start_workers, worker_count
from arbiter.play.events import OnEvent, WantedEvents
from arbiter.play.line_picker import can_interrupt_patterns


def prepare_host(
    config: Config, *, moves: bool, on_traffic: OnEvent, on_warning: OnWarning, may_fork: bool = False
) -> OpenHost:
    """Choose the host and start its worker processes, if it needs any. Return the function that opens it.

    If the host is never opened, its workers end with this process.

    `may_fork` says that the process is ours alone. Then call it before trio runs and before the store is opened.
    `on_warning` is given a kind and a message when a cluster lacks, loses or refuses workers.
    """
    match, watch = config.match, WantedEvents(moves or config.output.live_pgn is not None, config.log.traffic)
    if config.cluster is not None:
        if find_spec("distributed") is None:
            raise InputError('[cluster] needs Dask; in Chess Arbiter\'s source folder, run: pip install ".[cluster]"')
        from arbiter.hosts.cluster.host import open_cluster_host

        return partial(open_cluster_host, config, watch=watch, on_traffic=on_traffic, on_warning=on_warning)
    setup = HostSetup(match.concurrency, watch, _pinned_cpus(match.affinity))
    count = worker_count(match, watched=watch.moves or watch.traffic)
    if config.output.match_lines and not can_interrupt_patterns():
        count = max(1, count)
    if not count:
        return partial(open_local_host, setup, on_traffic, may_block=may_fork)
    from arbiter.hosts.workers.host import open_worker_host

    workers = start_workers(count, may_fork=may_fork)
    return partial(open_worker_host, workers, setup, on_traffic)


def _pinned_cpus(affinity: bool | tuple[int, ...]) -> tuple[int, ...]:
    if not affinity:
        return ()
    usable = usable_cpus()
    if affinity is True:
        return tuple(usable)
    if unusable := sorted(set(affinity) - set(usable)):
        raise InputError(f"match.affinity: processor {unusable[0]} is not among those that may be used: {usable}")
    return affinity
