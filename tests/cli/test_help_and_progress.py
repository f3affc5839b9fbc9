import re

import pytest

from arbiter.cli.commands import GROUPS
from arbiter.cli.main import _command_names, main
from tests.support.matches import arbiter, write_config

RANDOMS = [{"name": name, "builtin": "random"} for name in "AB"]


def test_every_command_names_its_group_and_run_is_first(capsys):
    assert set(_command_names()) <= {name for names in GROUPS.values() for name in names}, "add it to GROUPS"
    assert main(["--help"]) == 0
    text = capsys.readouterr().out
    assert re.search(r"Play engine matches\W+run\s", text)
    assert sorted(GROUPS, key=lambda title: text.index(f" {title} ")) == list(GROUPS)


@pytest.mark.parametrize("name", _command_names())
def test_no_help_shows_an_empty_default(name, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")
    assert main([name, "--help"]) == 0
    assert not re.findall(r"\[default: (?:\(\)|\[\]|False|None|\"\"|)\]", capsys.readouterr().out)


def test_surplus_arguments_are_named(capsys):
    assert main(["run", "a.toml", "b c.toml"]) == 2
    assert capsys.readouterr().err == "error: too many arguments: 'b c.toml'\n  See `arbiter run --help`.\n"


def test_piped_output_has_the_reports_elo_and_quiet_has_only_the_report(tmp_path):
    path = write_config(tmp_path, *RANDOMS, time={"depth": 1}, match={"games": 20}, adjudication={"max_moves": 1})
    lines = arbiter("run", path).stdout.splitlines()
    (reported,) = (line.removeprefix("Elo").strip() for line in lines if line.startswith("Elo  "))
    assert lines[20] == f"Elo of A after 20 games: {reported}; caution: same-program"
    quiet = arbiter("run", path, "--quiet", "--set", "match.games=22").stdout
    assert quiet.startswith("\nmatch\n22 games")
