import json
import random

import chess
import pytest
from msgspec.structs import asdict

from arbiter.cli.main import main
from arbiter.config.tables.match import Match
from arbiter.config.tables.model import Config
from arbiter.config.tables.player import PlayerTable
from arbiter.config.tables.sprt import Sprt
from arbiter.formats.pgn import writer as pgn_writer
from arbiter.play.record import GameRecord, PlayerRecord
from arbiter.play.spec import Opening
from arbiter.reports.from_store import report_from_store
from arbiter.rules.outcome import Ending, Outcome
from arbiter.store.database import Store
from arbiter.store.summary import summarize
from arbiter.tournament.report import build_report
from arbiter.tournament.schedules import make_schedule
from arbiter.tournament.scoring.scoreboard import Scoreboard

OUTCOMES = [
    Outcome(Ending.CHECKMATE, winner=True),
    Outcome(Ending.STALL, winner=False, culprit=True),
    Outcome(Ending.TIME, culprit=False),
    Outcome(Ending.STALEMATE),
]


def config_for(names, match, sprt=None):
    return Config(tuple(PlayerTable(name=name, builtin="random") for name in names), name="Cup", match=match, sprt=sprt)


def play(config):
    """The games of a run, and the report at its end."""
    names, dice, games = [player.name for player in config.players], random.Random(1), []
    schedule, scoreboard = make_schedule(config.match, len(names)), Scoreboard(names, config.sprt)
    while fixture := schedule.next_game():
        sides = [PlayerRecord(names[side], config.time.time_control()) for side in (fixture.white, fixture.black)]
        outcome = dice.choice(OUTCOMES)
        record = GameRecord(
            key=fixture.key,
            number=fixture.number,
            white=sides[0],
            black=sides[1],
            opening=Opening(),
            moves=[],
            outcome=outcome,
            final_fen=chess.STARTING_FEN,
            started_ms=0,
            duration_ns=0,
        )
        games.append((record, summarize(record)))
        scoreboard.add(games[-1][1])
        schedule.record(fixture, outcome.result)
    return games, build_report(config.name, scoreboard, schedule)


@pytest.mark.parametrize("format", ["round-robin", "gauntlet", "knockout", "swiss"])
def test_a_store_gives_the_report_of_its_run(tmp_path, format):
    config = config_for("abcdefg", Match(format=format))
    games, at_the_end = play(config)
    with Store.open(str(tmp_path / "run")) as store:
        store.save(games[::-1], config=config)
        assert asdict(report_from_store(store)) == asdict(at_the_end)


@pytest.mark.parametrize("saved", [0, 5])
def test_games_saved_during_a_report_are_in_none_of_its_parts(tmp_path, monkeypatch, saved):
    config = config_for("ab", Match(games=10))
    games, _ = play(config)
    with Store.open(str(tmp_path / "run")) as writer:
        writer.save(games[:saved], config=config)
        later, result_of = games[saved:], Store.result_of

        def while_the_run_goes_on(store, key):
            writer.save([later.pop()] if later else [])
            return result_of(store, key)

        monkeypatch.setattr(Store, "result_of", while_the_run_goes_on)
        with Store.read(tmp_path / "run") as reader:
            report = report_from_store(reader)
    assert (report.games, report.scheduled, report.standings[0].games, report.winner) == (saved, 10, saved, None)


def test_a_runs_store_and_its_pgn_agree(tmp_path, capsys):
    config = config_for(['dev "é" \\', "base"], Match(games=41), Sprt())
    games, _ = play(config)
    random.Random(1).shuffle(games)
    with Store.open(str(tmp_path / "store")) as store:
        store.save(games, config=config)
    (tmp_path / "pgn").write_text(
        "".join(pgn_writer.render(record, config.output) for record, _ in games), encoding="utf-8"
    )

    def report(name, *flags):
        assert main(["report", str(tmp_path / name), "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out)

    stored, written = report("store"), report("pgn", "--player", config.players[0].name, "--elo1", "5")
    assert stored["sprt"]["pairs"] == 20
    for key in ("standings", "crosstable", "endings", "forfeits", "statistics", "sprt"):
        assert stored[key] == written[key], key
    assert main(["report", str(tmp_path / "store"), "--elo1", "3"]) == 2
    assert "is a store" in capsys.readouterr().err
