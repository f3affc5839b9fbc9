"""`arbiter export --format`."""

import gzip
import json
import os
from pathlib import Path

import pytest

from arbiter.cli.main import main
from arbiter.rules.variant import STANDARD
from tests.support.training import scored_game, write_store

GAME = '[White "A"]\n1. e4 {book} e5 {-3.00/1} 2. Qh5 {+3.00/1} Ke7 {-M2/1} 3. Qxe5# {+M1/1} 1-0\n\n'
TEXT = "--format", "bullet-text"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.pgn").write_text(GAME)


def test_a_self_play_run_gives_the_same_data_from_its_store_and_its_pgn(capfd):
    config = Path(__file__).parents[2] / "configs/self-play.toml"
    Path("self.toml").write_text(config.read_text())
    assert main(["run", "self.toml", "--set", "match.games=2", "--set", "match.concurrency=1"]) == 0
    for suffix in ("sqlite", "pgn"):
        assert main(["export", f"self.{suffix}", "--format", "binpack", "--out", suffix]) == 0
    assert Path("sqlite").read_bytes() == Path("pgn").read_bytes()
    assert "Positions left out: 16 from the book" in capfd.readouterr().out
    assert main(["export", "self.sqlite", "self.pgn", *TEXT, "--out", "both"]) == 0
    assert "self.sqlite and self.pgn are from one run" in capfd.readouterr().err


def test_everything_is_counted(capfd):
    others = GAME.replace("1-0", "*"), '[Variant "Atomic"]\n' + GAME, GAME.replace("Ke7", "Ke6")
    Path("b.pgn.gz").write_bytes(gzip.compress("".join((GAME, *others)).encode()))
    assert main(["export", "a.pgn", "b.pgn.gz", *TEXT, "--out", "data", "--max-score", "300"]) == 0
    out, err = capfd.readouterr()
    assert out.splitlines() == [
        "Wrote 4 positions from 2 games to data.",
        "Games left out: 1 unfinished, 1 of other variants (Atomic 1), 1 damaged.",
        "Positions left out: 2 from the book or with no score, 4 filtered.",
    ]
    assert err.startswith('warning: b.pgn.gz, line 11: cannot play "Ke6" at move 2')
    assert len(Path("data").read_text().splitlines()) == 4
    assert main(["export", "b.pgn.gz", *TEXT, "--out", "data", "--json"]) == 0
    counts = json.loads(capfd.readouterr().out)
    assert (counts["positions"], counts["games_left_out"]["unfinished"], counts["variants"]) == (4, 1, {"Atomic": 1})


def test_standard_output_holds_only_the_data(capfd):
    assert main(["export", "a.pgn", *TEXT, "--out", "-"]) == 0
    out, err = capfd.readouterr()
    assert out.splitlines()[0] == "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1 | 300 | 1.0"
    assert (len(out.splitlines()), err[:17]) == (4, "Wrote 4 positions")


def test_scores_from_the_wrong_side_are_noticed(capfd):
    Path("a.pgn").write_text(GAME.replace("{-", "{+"))
    assert main(["export", "a.pgn", *TEXT, "--out", "data"]) == 0
    assert "may be from the wrong side" in capfd.readouterr().err
    assert main(["export", "a.pgn", *TEXT, "--out", "data", "--white-scores"]) == 0
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.pgn --format binpack --out ./a.pgn", "one of the files to read"),
        ("s.sqlite --format binpack --out a.pgn", "holds games"),
        ("a.pgn --format binpack --out s.sqlite", "holds games in a store"),
        ("s.sqlite --format binpack --out s.sqlite-wal", "holds games in a store"),
        ("a.pgn --format binpack --out nowhere/data", "cannot write nowhere"),
        ("a.pgn --format binpack --out .", "cannot write ."),
        ("a.pgn missing.pgn --format binpack --out data", "cannot read missing.pgn"),
        ("a.pgn cut.pgn.gz --format bulletformat --out data", "cannot unpack cut.pgn.gz"),
        ("a.pgn ./a.pgn --format binpack --out data", "given twice"),
        ("a.pgn --format binpack --out data --max-score 0", "there are no positions to write"),
        ("a.pgn --format binpack --out data --max-score -5", "--max-score must be"),
        ("a.pgn --format viriformat --out data --skip-checks", "whole games"),
        ("a.pgn --format binpack --out data --forfeits", "--forfeits"),
        ("a.pgn --format binpack --out - --json", "both"),
        ("a.pgn --format binpack", "needs --out"),
        ("s.sqlite --out data", "give --format"),
        ("a.pgn", "a.pgn is not a store. For training data from a PGN, give --format"),
        ("missing.sqlite", "cannot read missing.sqlite: No such file"),
        ("s.sqlite s.sqlite", "give --format"),
    ],
)
def test_a_refusal_changes_no_file(capfd, arguments, message):
    write_store("s.sqlite", [scored_game(0, STANDARD, None, 4)])
    Path("cut.pgn.gz").write_bytes(gzip.compress(GAME.encode())[:-12])
    Path("data").write_text("earlier data")
    before = {name: Path(name).read_bytes() for name in os.listdir()}
    assert main(["export", *arguments.split()]) == 2
    assert message in capfd.readouterr().err
    assert {name: Path(name).read_bytes() for name in os.listdir()} == before
