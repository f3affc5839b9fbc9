import pytest

from tests.support.browser import Visitor, chromium
from tests.support.daemon import Daemon
from tests.support.matches import start_arbiter


# Not for the whole session: while Playwright runs, it keeps an asyncio loop going that other tests would meet.
@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("web") / "data") as running:
        yield running


@pytest.fixture
def visit(browser):
    visitors = []

    def open_link(link, **options):
        visitors.append(Visitor(browser, link, **options))
        return visitors[-1]

    yield open_link
    for visitor in visitors:
        visitor.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture
def sign_in(daemon, visit):
    def open_page(role="admin", path="/", at=daemon, **options):
        visitor = visit(f"{at.url}/#token={at.token(role)}", **options)
        visitor.page.wait_for_url("**/#/")
        visitor.page.goto(f"{at.url}/#{path}")
        return visitor

    return open_page


@pytest.fixture
def start_watched():
    processes = []

    def start(config):
        processes.append(process := start_arbiter("run", config, "--watch", "--json"))
        return process, next(line for line in process.stderr if line.startswith("Watch: ")).split()[1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()
