"""Warnings that a run's figures should not be trusted."""

import sys

import pytest

from arbiter.rules.outcome import Ending
from tests.support.matches import MOCK, mock, play_config, write_config


@pytest.mark.skipif(sys.platform == "win32", reason="the engine is a shell script")
def test_a_run_that_plays_on_as_the_stand_ins_do_names_a_rebuilt_program_once(tmp_path):
    program = tmp_path / "dev"
    program.write_text(f'#!/bin/sh\necho "# rebuilt" >> "$0"\nexec "{sys.executable}" "{MOCK}" uci\n')
    program.chmod(0o755)
    dev = {"name": "dev", "command": str(program), "protocol": "uci"}
    config = write_config(tmp_path, dev, mock("base"), match={"games": 2})
    assert play_config(config, fixed_programs=False).warnings == ["changed-program"]


@pytest.mark.parametrize(("cpus", "warnings"), [([0], ["crowded"]), ([0, 1], [])])
def test_a_loss_on_time_with_more_games_than_processors(tmp_path, monkeypatch, cpus, warnings):
    monkeypatch.setattr("arbiter.tournament.run_warnings.cpu_count", lambda: len(cpus))
    slow = mock("slow", think=0.5, player={"time": {"control": "0.05"}})
    match = {"games": 2, "concurrency": 2, "workers": 0}
    played = play_config(write_config(tmp_path, slow, mock("other"), match=match))
    assert [record.outcome.ending for record in played.records] == [Ending.TIME] * 2
    assert played.warnings == warnings


@pytest.mark.parametrize(("games", "warnings"), [(2, ["no-verdict"]), (200, [])])
def test_an_sprt_that_runs_out_of_games(tmp_path, games, warnings):
    resigner = mock("base", "xboard", say="resign", do="silent")
    sprt = {"elo1": 200, "alpha": 0.2, "beta": 0.2}
    assert (
        play_config(write_config(tmp_path, mock("dev"), resigner, match={"games": games}, sprt=sprt)).warnings
        == warnings
    )
