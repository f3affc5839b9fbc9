import pytest
import tomli_w

from tests.support.daemon import ENDED, Daemon
from tests.support.matches import mock


@pytest.fixture(scope="session")
def shared_daemon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("daemon")
    listed = mock("listed", say="info depth 3 score cp 25") | {
        "allow_options": ["Hash", "Style"],
        "allow_paths": ["Book"],
        "strict_options": False,
    }
    settings = {"daemon": {"concurrency": 2, "grace": 600}, "engines": [listed], "log": {"level": "debug"}}
    (folder / "daemon.toml").write_text(tomli_w.dumps(settings), encoding="utf-8")
    with Daemon(folder / "data", folder / "daemon.toml") as daemon:
        yield daemon


@pytest.fixture
def daemon(shared_daemon):
    """With nothing left running by the test before."""
    yield shared_daemon
    for match in shared_daemon.get("/api/matches")["matches"]:
        if match["state"] not in ENDED:
            shared_daemon.request("POST", f"/api/matches/{match['id']}/cancel")
