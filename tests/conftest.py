from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.boards import use_board
from tests.support.replay import assert_our_files_replay

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parent.parent
# Every test in these folders waits for a browser, a cluster, Wine or a long run.
SOAK_FOLDERS = [ROOT / "tests" / name for name in ("web", "hosts/cluster", "windows", "release")]


@pytest.hookimpl(tryfirst=True)  # The marks must be there before `-m` selects by them.
def pytest_collection_modifyitems(items):
    for item in items:
        if any(item.path.is_relative_to(folder) for folder in SOAK_FOLDERS):
            item.add_marker(pytest.mark.soak)


@pytest.fixture(scope="session")
def shared_data():
    """Public test data that is not part of the project."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test data is not beside the checkout")
    return folder


@pytest.fixture(params=["compiled", "reference"])
def each_board(request, monkeypatch):
    use_board(request.param, monkeypatch)
    return request.param


@pytest.fixture(autouse=True)
def _every_written_pgn_replays(request):
    folder = request.getfixturevalue("tmp_path") if "tmp_path" in request.fixturenames else None
    yield
    if folder is not None:
        assert_our_files_replay(folder)
