"""Self-play, and the openings that an engine makes or approves."""

import json
import sys
from pathlib import Path

import pytest
import trio

from arbiter.config.load import load_config
from arbiter.errors import InputError, RunError
from arbiter.play.plan import player_specs
from arbiter.tournament.openings.genfens import GenfensFailed, generate_openings
from tests.support.matches import MOCK, arbiter, lines_of, mock, play, play_config, write_config

SEARCH = {"name": "search", "builtin": "search"}
MAKER = mock("maker") | {"command": [sys.executable, str(Path(MOCK).with_name("genfens_engine.py")), "uci"]}
SHORT = {"time": {"depth": 1}, "adjudication": {"max_moves": 1}}


def self_play(games, **keys):
    return {"format": "self-play", "games": games, **keys}


def first_score(record):
    return abs(record.moves[len(record.opening.moves)].info.score.ordinal_cp)


def test_the_example_reports_results_by_colour_and_no_standings(tmp_path):
    config = tmp_path / "self-play.toml"
    config.write_bytes((Path(__file__).parents[2] / "configs" / "self-play.toml").read_bytes())
    report = json.loads(arbiter("run", config, "--json").stdout)
    assert (report["games"], sum(report["results"].values()), report["playoff_games"]) == (4, 4, 0)
    assert (report["standings"], report["winner"], report["statistics"], report["cautions"]) == ([], None, None, [])
    text = arbiter("report", tmp_path / "self-play.sqlite").stdout
    assert "Self-play: search had both sides." in text
    assert "Rank" not in text


def test_each_game_has_its_own_opening_and_a_longer_run_goes_on(tmp_path):
    path = write_config(tmp_path, mock("one"), match=self_play(3), openings={"random_plies": 2}, **SHORT)
    records = play_config(path).records + play_config(path, "match.games=5").records
    assert [record.number for record in records] == [1, 2, 3, 4, 5]
    assert len({record.opening for record in records}) == 5


def test_self_play_that_would_repeat_its_games_is_refused(tmp_path):
    with pytest.raises(InputError, match="3 games have 1 opening and no clock; add random_plies"):
        play(tmp_path, mock("one"), match=self_play(3), **SHORT)


@pytest.mark.parametrize(
    ("players", "tables", "message"),
    [
        ([SEARCH, MAKER], {"match": self_play(2)}, "self-play has one player, and there are 2"),
        ([{"human": True}], {"match": self_play(2)}, "a seat cannot play both sides"),
        ([SEARCH], {"match": self_play(2), "sprt": {}}, "self-play has one"),
        ([SEARCH], {"match": self_play(2), "expect": {"min_score": 0.5}}, "no score against itself"),
        ([SEARCH, MAKER], {"openings": {"genfens": True}}, "built-in engines have no such command"),
        ([MAKER, SEARCH], {"openings": {"genfens": True, "random_plies": 2}}, "the engine decides this"),
        ([MAKER, SEARCH], {"openings": {"max_score": 50}}, "add random_plies"),
        ([MAKER, {"human": True}], {"openings": {"genfens": True}}, "a player is a seat"),
    ],
)
def test_mistakes(tmp_path, players, tables, message):
    with pytest.raises(InputError, match=message):
        load_config(write_config(tmp_path, *players, **tables))


@pytest.mark.soak
def test_the_score_limit_holds_and_does_not_depend_on_concurrency(tmp_path):
    def records(name, concurrency, **limit):
        (tmp_path / name).mkdir()
        match = self_play(6, concurrency=concurrency, workers=0)
        return play(tmp_path / name, mock("one", babble=1), match=match, openings={"random_plies": 4, **limit}, **SHORT)

    def is_level(record):
        return record.moves[4].info.score is not None and first_score(record) <= 10

    limited = records("a", 1, max_score=10)
    assert all(map(is_level, limited))
    assert not all(map(is_level, records("b", 1)))
    assert [each.opening for each in records("c", 2, max_score=10)] == [each.opening for each in limited]


def test_a_tune_judges_openings_with_its_start_values(tmp_path):
    log, tune = tmp_path / "log", {"parameters": {"Hash": {"start": 30, "min": 1, "max": 64, "c_end": 10}}}
    player = mock("one", log=log, say="info depth 1 score cp 0")
    play(tmp_path, player, tune=tune, match={"games": 4}, openings={"random_plies": 2, "max_score": 50}, **SHORT)
    values = [line.split()[-1] for line in lines_of(log) if line.startswith("setoption name Hash")]
    assert (values[:2], sorted(values[2:4]), values[4]) == (["30", "30"], ["20", "40"], "30")


def test_a_limit_that_cannot_be_met_warns_and_plays_on(tmp_path):
    player, openings = mock("one", say="info depth 1 score mate 3"), {"random_plies": 2, "max_score": 500}
    played = play_config(write_config(tmp_path, player, match=self_play(1), openings=openings, **SHORT))
    assert (len(played.records), played.warnings) == (1, ["opening-score"])


def test_an_engine_without_scores_cannot_judge_openings(tmp_path):
    with pytest.raises(RunError, match="one gave no score for 5 openings in a row"):
        play(tmp_path, mock("one"), match=self_play(1), openings={"random_plies": 2, "max_score": 50}, **SHORT)


@pytest.mark.soak
def test_genfens_gives_the_same_openings_after_a_resume(tmp_path):
    path = write_config(tmp_path, MAKER, match=self_play(2), openings={"genfens": True}, **SHORT)
    parts = play_config(path).records + play_config(path, "match.games=66").records
    whole = play_config(path, "match.games=66", fresh=True).records
    assert [each.opening for each in parts] == [each.opening for each in whole]
    assert whole[0].opening.fen.split()[1] == "b"
    assert whole[0].opening != whole[64].opening


def test_a_half_played_pair_keeps_its_opening_though_the_engine_ignores_the_seed(tmp_path):
    path = write_config(tmp_path, MAKER, mock("other"), match={"games": 3}, openings={"genfens": "unseeded"}, **SHORT)
    records = play_config(path).records
    records += play_config(path, "match.games=4").records
    assert (records[0].opening, records[2].opening) == (records[1].opening, records[3].opening)


@pytest.mark.parametrize(
    ("deed", "message"),
    [
        ("crash", r"(?s)maker exited with status 7 after 2 of 64 openings.*stderr: out of cheese"),
        ("garbage", r'maker printed a bad opening: "not/a/fen" is not a FEN'),
        pytest.param("hang", r"maker printed no opening for 4 s .* after 2 of 64", marks=pytest.mark.soak),
        pytest.param("flood", r"maker printed no opening for 4 s .* after 0 of 64", marks=pytest.mark.soak),
    ],
)
def test_a_failing_genfens_is_named(tmp_path, deed, message):
    deadlines = {"start": 4} if deed in ("hang", "flood") else {}
    with pytest.raises(RunError, match=message):
        play(tmp_path, MAKER, match=self_play(1), openings={"genfens": deed}, deadlines=deadlines, **SHORT)


@pytest.mark.parametrize(
    ("variant", "setting", "ending"),
    [("crazyhouse", True, "None variant crazyhouse"), ("crazyhouse", "zh", "None zh"), ("chess960", True, "book None")],
)
def test_genfens_is_told_a_variant_with_rules_of_its_own(tmp_path, variant, setting, ending):
    silent = {"name": "silent", "command": ["sh", "-c", "exit"]}
    path = write_config(tmp_path, silent, mock("other"), rules={"variant": variant}, openings={"genfens": setting})
    config = load_config(path)
    with pytest.raises(GenfensFailed, match=f'{ending}" and "quit"'):
        trio.run(generate_openings, config, player_specs(config)[0], 0, 1)
