import json
import signal
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from arbiter.cli.main import main
from tests.support.matches import arbiter, eventually, is_running, lines_of, mock, start_arbiter, write_config

EXAMPLES = Path(__file__).parents[2] / "configs" / "tests"
SCENARIOS = """
[[scenarios]]
name = "good <one> & \\u202e"
steps = [{ white = "resign", result = "0-1" }]

[[scenarios]]
name = "bad"
steps = [{ white = "e4" }, { black = "resign", result = "0-1" }]
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "games.toml").write_text(SCENARIOS, encoding="utf-8")
    return tmp_path


def test_the_examples_pass_and_leave_nothing_behind(capsys):
    before = sorted(EXAMPLES.iterdir())
    assert main(["test", str(EXAMPLES)]) == 0
    assert "3 passed" in capsys.readouterr().out
    assert sorted(EXAMPLES.iterdir()) == before


def test_a_line_a_test_then_details_then_a_summary(folder, capsys):
    assert main(["test", ".", "games.toml", "--junit", "out/junit.xml"]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("PASS   games.toml: good <one> & \\u202e")
    assert lines[1].startswith("FAIL   games.toml: bad")
    assert "    step 2: the game ended 1-0 by resignation (Black resigns); expected 0-1" in lines
    assert lines[-1].startswith("1 passed, 1 failed in ")
    root = ElementTree.parse(folder / "out" / "junit.xml").getroot()
    assert [root.get(total) for total in ("tests", "failures", "errors")] == ["2", "1", "0"]
    assert (root.get("skipped"), root.find("testsuite").get("skipped")) == (None, "0")
    assert root.find(".//testcase[@name='bad']/failure").get("message").startswith("step 2")


def test_json_and_selection(folder, capsys):
    (folder / "other.toml").write_text('players = [{command = "./a"}, {command = "./b"}]\nexpect.min_elo = 0', "utf-8")
    assert main(["test", ".", "-k", "GOOD", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["passed"], report["counts"], len(report["tests"])) == (True, {"passed": 1}, 1)


@pytest.mark.parametrize(
    ("arguments", "other", "words"),
    [
        ([], "", "name a test file"),
        (["absent.toml"], "", "absent.toml"),
        (["empty"], "", "no test was found"),
        ([".", "-k", "nothing"], "", "no test matches"),
        (["other.toml"], "[project]", "it is no test"),
        (["."], "[[scenario]]", 'did you mean "scenarios"'),
        (["."], 'players = [{builtin = "random"}, {builtin = "random"}]\n[expects]', 'did you mean "expect"'),
        (["."], "= broken", "other.toml:1"),
        ([".", "--junit", "games.toml"], "", "would be overwritten"),
        ([".", "--junit", "empty"], "", "cannot write"),
    ],
)
def test_bad_input_runs_nothing(folder, capsys, arguments, other, words):
    (folder / "empty").mkdir()
    (folder / "other.toml").write_text(other, encoding="utf-8")
    assert main(["test", *arguments]) == 2
    out, err = capsys.readouterr()
    assert (out, words in err) == ("", True), err
    assert (folder / "games.toml").read_text(encoding="utf-8") == SCENARIOS


@pytest.mark.parametrize("other", ['site = "x"', "[export]", '[[steps]]\nrun = "make"', "[expectations]"])
def test_another_programs_file_is_passed_over_although_a_key_is_like_ours(folder, capsys, other):
    (folder / "other.toml").write_text(other, encoding="utf-8")
    assert main(["test", "."]) == 1
    assert "1 passed, 1 failed in" in capsys.readouterr().out


def test_steps_outside_a_scenario_are_not_passed_over(folder, capsys):
    (folder / "other.toml").write_text('steps = [{ white = "e4" }]', encoding="utf-8")
    assert main(["test", "."]) == 2
    assert "it belongs in [[scenarios]]" in capsys.readouterr().err


def test_a_match_without_expectations_is_skipped_and_is_no_test(folder, capsys):
    write_config(folder, mock("a"), mock("b"))
    assert main(["test", ".", "-k", "match"]) == 2
    assert main(["test", ".", "-k", "match", "-k", "good"]) == 0
    assert "1 passed, 1 skipped" in capsys.readouterr().out


def test_an_unfit_engine_is_an_error_and_the_other_tests_run(folder, capsys):
    path = write_config(folder, mock("a", player={"options": {"Absent": 1}}), mock("b"), expect={"min_score": 0})
    assert main(["test", str(path), "games.toml"]) == 2
    out = capsys.readouterr().out
    assert "Absent" in out
    assert "1 passed, 1 failed, 1 error" in out


def test_a_forfeit_is_explained(folder, capsys):
    path = write_config(folder, mock("a", do="crash"), mock("b"), expect={"max_forfeits": 0})
    assert main(["test", str(path)]) == 1
    assert "game 1: a forfeited" in capsys.readouterr().out


def test_run_honours_expect_and_test_plays_afresh_to_the_same_digest(tmp_path):
    log = tmp_path / "log"
    players = mock("a", log=log), {"builtin": "random"}
    path = write_config(tmp_path, *players, match={"games": 2}, expect={"min_score": 1})
    failed = arbiter("run", path)
    assert (failed.returncode, "\nFAIL a scored 0.5" in failed.stdout) == (1, True)
    assert arbiter("run", path).returncode == 1  # A finished run is judged again.

    path = write_config(tmp_path, *players, match={"games": 4}, expect={"min_score": 0.5})
    resumed = arbiter("run", path, "--json")
    report = json.loads(resumed.stdout)
    assert (resumed.returncode, [finding["passed"] for finding in report["findings"]]) == (0, [True])
    assert report["digest"] not in failed.stdout

    write_config(tmp_path, *players, match={"games": 4, "concurrency": 2}, expect={"digest": report["digest"]})
    saved = {file: file.read_bytes() for file in tmp_path.glob("match.*")}
    log.unlink()
    assert arbiter("test", path).returncode == 0
    assert sum(line.startswith("go") for line in lines_of(log)) == 4 * 5
    assert {file: file.read_bytes() for file in tmp_path.glob("match.*")} == saved


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_an_interruption_is_no_pass(tmp_path):
    log, pids = tmp_path / "log", tmp_path / "pids"
    path = write_config(tmp_path, mock("a", think=50, log=log, pids=pids), mock("b"), expect={"min_score": 0})
    with start_arbiter("test", path, "--json", "--junit", tmp_path / "junit.xml") as process:
        eventually(lambda: any(line.startswith("go") for line in lines_of(log)))
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate()
    assert (process.returncode, json.loads(out)["passed"]) == (130, False)
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("errors") == "1"
    assert not any(map(is_running, lines_of(pids)))
