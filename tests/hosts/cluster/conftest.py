import importlib.util
import os

import pytest

from tests.hosts.cluster.rig import DaskCluster
from tests.support.needs import missing


@pytest.fixture(scope="session")
def dask():
    if importlib.util.find_spec("distributed") is None:
        missing("dask.distributed is not installed")
    if os.name != "posix":
        pytest.skip("the rig ends its processes by POSIX signals")


@pytest.fixture(scope="module")
def cluster(dask, tmp_path_factory):
    """Two workers that no test harms. One is under a nanny, as by default."""
    with DaskCluster(tmp_path_factory.mktemp("cluster")) as rig:
        rig.worker("one")
        rig.worker("two", "--no-nanny")
        rig.await_workers(2)
        yield rig


@pytest.fixture
def rig(dask, tmp_path_factory):
    """A scheduler without workers."""
    with DaskCluster(tmp_path_factory.mktemp("rig")) as rig:
        yield rig
