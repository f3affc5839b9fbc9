import asyncio
import re
import subprocess
import sys
from pathlib import Path

import pytest
import trio

import arbiter
from tests.support.matches import is_running, lines_of, mock, write_config

ROOT = Path(__file__).parents[1]


def test_importing_costs_nothing():
    code = "import sys; before = set(sys.modules); import arbiter; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, encoding="utf-8").split() == ["arbiter"]


def test_every_public_name_is_there_and_documented():
    page = (ROOT / "docs/reference/python.md").read_text(encoding="utf-8")
    for name in arbiter.__all__:
        assert (getattr(arbiter, name).__name__, name in dir(arbiter), f"`{name}" in page) == (name, True, True)
    assert not hasattr(arbiter, "absent")


def test_a_run_saves_only_when_asked(tmp_path):
    path = write_config(tmp_path, mock("a"), mock("b"), expect={"min_score": 0.5})
    config = arbiter.load_config(path, ["expect.min_score=1"])
    result = arbiter.run(config)
    assert (result.passed, result.report.games) == (False, 1)
    assert result.failures == ["a scored 0.5 (0 won, 1 drawn, 0 lost); expected at least 1"]
    assert list(tmp_path.iterdir()) == [path]
    assert arbiter.run(config, save=True) == arbiter.run(config, save=True) == result
    assert (tmp_path / "match.pgn").read_text(encoding="utf-8").count("[Event ") == 1


def test_errors_come_bare(tmp_path):
    with pytest.raises(arbiter.InputError):
        arbiter.load_config(tmp_path / "absent.toml")
    path = write_config(tmp_path, mock("a", player={"options": {"Absent": 1}}), mock("b"))
    with pytest.raises(arbiter.InputError, match="Absent"):
        arbiter.run(arbiter.load_config(path))
    with pytest.raises(TypeError, match="load_config"):
        arbiter.run(path)


def test_a_callers_modules_may_be_named_engines_and_protocol(tmp_path):
    (tmp_path / "engines").mkdir()
    for name in ("engines/__init__.py", "protocol.py"):
        (tmp_path / name).write_text("OWNER = 'caller'", encoding="utf-8")
    write_config(tmp_path, {"builtin": "random"}, {"builtin": "random"})
    code = "import arbiter, engines, protocol; games = arbiter.run(arbiter.load_config('match.toml')).report.games"
    command = [sys.executable, "-c", code + "; print(games, engines.OWNER, protocol.OWNER)"]
    assert subprocess.check_output(command, cwd=tmp_path, encoding="utf-8").split() == ["1", "caller", "caller"]


async def test_the_limit_on_open_files_is_put_back_when_the_last_run_ends(tmp_path):
    resource = pytest.importorskip("resource")
    before, log = resource.getrlimit(resource.RLIMIT_NOFILE), tmp_path / "log"
    quick = arbiter.load_config(write_config(tmp_path, mock("a"), mock("b")))
    slow = arbiter.load_config(write_config(tmp_path, mock("a", think=50, log=log), mock("b")))
    resource.setrlimit(resource.RLIMIT_NOFILE, (500, before[1]))
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(arbiter.run_async, slow)
            while not lines_of(log):
                await trio.sleep(0.01)
            await arbiter.run_async(quick)
            assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 500
            nursery.cancel_scope.cancel()
        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] == 500
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


async def test_cancelling_ends_the_engines(tmp_path):
    log, pids = tmp_path / "log", tmp_path / "pids"
    config = arbiter.load_config(write_config(tmp_path, mock("a", think=50, log=log, pids=pids), mock("b", pids=pids)))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(arbiter.run_async, config)
        while not any(line.startswith("go") for line in lines_of(log)):
            await trio.sleep(0.01)
        nursery.cancel_scope.cancel()
    assert [is_running(pid) for pid in lines_of(pids)] == [False, False]


def test_the_manuals_pytest_example(tmp_path):
    page = (ROOT / "docs/reference/python.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"```\w+\n# (\S+\.(?:py|toml))\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--rootdir", tmp_path, tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert (done.returncode, "1 passed" in done.stdout) == (0, True), done.stdout


def test_a_call_in_the_wrong_form_names_the_right_one(tmp_path):
    path = tmp_path / "match.toml"
    path.write_text('players = [{builtin = "random"}, {builtin = "random"}]', encoding="utf-8")
    config = arbiter.load_config(path)

    async def blocking():
        arbiter.run(config)

    with pytest.raises(RuntimeError, match=r"await arbiter\.run_async"):
        trio.run(blocking)
    with pytest.raises(RuntimeError, match=r"asyncio\.to_thread"):
        asyncio.run(arbiter.run_async(config))
    with pytest.raises(TypeError, match="a list of KEY=VALUE"):
        arbiter.load_config(path, {"match.games": 2})
