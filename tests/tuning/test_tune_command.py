import json
import sqlite3
import zlib
from contextlib import closing

import pytest

from arbiter.cli.main import main
from arbiter.errors import InputError
from arbiter.reports.from_store import report_from_store
from arbiter.store.database import Store
from tests.support.daemon import Daemon
from tests.support.matches import arbiter, eventually, lines_of, play_config, start_arbiter
from tests.support.replay import read_games
from tests.support.tunes import FAR_AWAY, tune_tables, write_tune

GAMES = 60


def stored_tune(path):
    with Store.read(path) as store:
        return report_from_store(store).tune, [(each.key, each.tuned, each.outcome) for each in store.records()]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """The store of a tune that played one game at a time, to its end."""
    path = write_tune(tmp_path_factory.mktemp("tune"), games=GAMES)
    play_config(path)
    return path.with_suffix(".sqlite")


@pytest.mark.soak
def test_an_engine_is_tuned_to_its_best_setting_from_far_away(tmp_path):
    result = arbiter("tune", write_tune(tmp_path, games=400), "--json")
    report = json.loads(result.stdout)
    assert report["parameters"] == {"P0": pytest.approx(700, abs=60), "P1": pytest.approx(300, abs=60)}
    assert (result.returncode, report["winner"], report["statistics"], report["cautions"]) == (0, None, None, [])


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
def test_each_game_records_the_options_that_its_running_engines_had(tmp_path, protocol):
    text = FAR_AWAY + "scale, float, 2.5, 0, 5, 0.1, 0.01\n"
    play_config(write_tune(tmp_path, text, protocol=protocol, log=tmp_path / "log", games=8))
    log = [json.loads(line) for line in lines_of(tmp_path / "log")]
    assert log.count("start") == 2
    searches = [(each["fen"], each["options"]) for each in log if each != "start"]
    recorded = []
    for game in read_games((tmp_path / "tune.pgn").read_text(encoding="utf-8")):
        for node in list(game.mainline())[4:]:
            tag = game.headers["WhiteOptions" if node.parent.turn() else "BlackOptions"].replace("scale", "Scale")
            recorded.append((node.parent.board().fen(), dict(each.split("=") for each in tag.split(", "))))
    assert recorded == searches
    assert len({options["Scale"] for _, options in searches}) >= 2


def test_the_store_has_a_games_values_without_their_names(undisturbed):
    with closing(sqlite3.connect(undisturbed)) as connection:
        record = json.loads(zlib.decompress(connection.execute("SELECT record FROM records").fetchone()[0]))
    tuned = stored_tune(undisturbed)[1][0][1]
    assert (record["tuned"], tuned.names) == ([[], list(tuned.white), list(tuned.black)], ("P0", "P1"))


def test_a_killed_tune_resumes_at_another_concurrency_to_the_same_end(tmp_path, undisturbed):
    path = write_tune(tmp_path, games=GAMES)
    with start_arbiter("tune", path, "--set", "match.concurrency=2") as process:
        eventually(lambda: sum("GameId" in line for line in lines_of(tmp_path / "tune.pgn")) >= 9)
        process.kill()
    play_config(path)
    assert stored_tune(tmp_path / "tune.sqlite") == stored_tune(undisturbed)


@pytest.mark.soak
def test_a_cluster_reaches_the_same_end(tmp_path, undisturbed):
    result = arbiter("tune", write_tune(tmp_path, games=GAMES), "--set", "cluster.workers=1")
    assert result.returncode == 0, result.stderr
    assert stored_tune(tmp_path / "tune.sqlite") == stored_tune(undisturbed)


@pytest.mark.soak
def test_the_daemon_reaches_the_same_end_through_a_crash(tmp_path, undisturbed):
    tables = tune_tables(tmp_path, games=GAMES)
    with Daemon(tmp_path / "data") as daemon:
        assert daemon.request("POST", "/api/matches", "submitter", json={"config": tables}).status_code == 403
        match = daemon.post("/api/matches", config=tables)
        daemon.until(match, lambda now: now["games"] >= 4)
        daemon.kill()
        (tmp_path / "spsa.txt").unlink()  # The queue has the parameters.
        daemon.start()
        parameters = daemon.ended(match)["report"]["tune"]["parameters"]
    assert [each["exact"] for each in parameters] == [each.exact for each in stored_tune(undisturbed)[0].parameters]


def test_the_reports_have_the_course_and_the_values(undisturbed, tmp_path, capsys):
    assert main(["report", str(undisturbed), "--html", str(tmp_path / "tune.html")]) == 0
    text, values = capsys.readouterr().out, stored_tune(undisturbed)[0].values
    assert f"P0, int, {values['P0']}, 0, 1000, 120, 0.04\nP1, int, {values['P1']}, 0, 1000, 120, 0.04\n" in text
    options = f"options = {{ P0 = {values['P0']}, P1 = {values['P1']} }}"
    assert text.endswith(f"{options}\n")
    page = (tmp_path / "tune.html").read_text(encoding="utf-8")
    assert options in page
    assert page.count('class="trace"') == 2
    assert not {"Elo", "Winner", "Standings"} & set((text + page.partition("</style>")[2]).split())


def test_parameters_that_the_engine_cannot_take_are_all_named_before_any_game(tmp_path):
    rows = ["P00, int, 1, 0, 9", "P0, int, 1, -1, 9", "P1, int, 1, 0, 1001", "P2, float, 1, 0, 9"]
    rows += ["Fast, int, 1, 0, 1", "Book, int, 1, 0, 9"]
    with pytest.raises(InputError) as refusal:
        play_config(write_tune(tmp_path, "".join(f"{row}, 1, 0.002\n" for row in rows), count=3))
    assert str(refusal.value).splitlines() == [
        'players.0: dev has no option "P00"; did you mean "P0"?',
        'and cannot have "P0" tuned down to -1: its least value is 0',
        'and cannot have "P1" tuned up to 1001: its greatest value is 1000',
        'and cannot have "P2" tuned as a float: it takes whole numbers; '
        "make it an int, or have the engine declare a string",
        'and cannot have "Fast" tuned: it is a check option, which takes no number',
        'and cannot have "Book" tuned: it takes text, as "my.bin", not a number',
    ]
    assert not (tmp_path / "tune.pgn").exists()


def test_a_tune_is_not_resumed_with_other_parameters_or_another_length(tmp_path):
    path = write_tune(tmp_path, games=2)
    play_config(path)
    with pytest.raises(InputError, match=r"match\.games: was 2, is now 4"):
        play_config(path, "match.games=4")
    with pytest.raises(InputError, match=r"tune\.overlap: was 4, is now 5"):
        play_config(path, "tune.overlap=5")
    with pytest.raises(InputError, match=r"tune\.parameters\.P1: was int, 800, .*, is now int, 700, "):
        play_config(write_tune(tmp_path, FAR_AWAY.replace("800", "700"), games=2))
    with pytest.raises(InputError, match="the parameters' order"):
        play_config(write_tune(tmp_path, "\n".join(FAR_AWAY.split("\n")[::-1]), games=2))


def test_weather_factorys_tune_has_no_planned_end_and_can_be_made_longer(tmp_path):
    settings = {"rule": "weather-factory", "pairs": 2, "overlap": 1, "A": 0}
    for folder, games in (("longer", 6), ("longer", 16), ("whole", 16)):
        play_config(write_tune(tmp_path / folder, games=games, **settings))
    assert stored_tune(tmp_path / "longer/tune.sqlite") == stored_tune(tmp_path / "whole/tune.sqlite")
