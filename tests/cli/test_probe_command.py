import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from arbiter.cli.main import main

FAULTY = [sys.executable, str(Path(__file__).parents[1] / "testing" / "faulty_engine.py"), "uci"]


def test_a_breach_fails_and_shows_the_exchange(capsys):
    assert main(["probe", "-k", "start position", "--", *FAULTY, "illegal"]) == 1
    out = capsys.readouterr().out
    assert out.startswith("BREACH uci: start position")
    assert " > position startpos\n" in out
    assert " < bestmove a1a1\n" in out


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--strict"], 1)])
def test_a_risk_fails_only_if_strict(capsys, tmp_path, flags, status):
    junit = tmp_path / "junit.xml"
    arguments = ["-k", "start position", "--json", "--junit", str(junit), *flags]
    assert main(["probe", *arguments, "--", *FAULTY, "bad-ponder"]) == status
    report = json.loads(capsys.readouterr().out)
    assert (report["passed"], report["counts"]) == (not status, {"risk": 1})
    assert ElementTree.parse(junit).getroot().get("failures") == str(status)


def test_a_program_that_is_no_engine_breaches_and_keeps_its_own_flags(capsys):
    assert main(["probe", "--", sys.executable, "--version"]) == 1
    assert "exited with status 0; expected `uciok`" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name the engine"),
        (["--protocol", "xboard", "--", *FAULTY[:2], "xboard", "no-chess"], "does not play chess"),
        (["--", "./absent"], "absent"),
        (["--", f"{sys.executable} engine.py"], "each argument as separate words"),
        (["--patience", "nan", "--", *FAULTY, "none"], "--patience"),
        (["--protocol", "uci", "-k", "absent", "--", *FAULTY, "none"], "The checks are: handshake"),
    ],
)
def test_bad_usage(capsys, arguments, words):
    assert main(["probe", *arguments]) == 2
    assert words in capsys.readouterr().err
