"""What a UCI engine is told, and what is made of its answers."""

import os

import pytest

from arbiter.errors import InputError
from arbiter.protocol.search import Score
from arbiter.protocol.uci.commands import parse
from arbiter.rules.outcome import Ending
from tests.support.matches import lines_of, mock, play, play_config, write_config

OTHER = mock("other")


def heard(folder, *, player=None, opponent=OTHER, settings=None, **tables):
    """The lines that White's engine receives, and the records."""
    log = folder / "log"
    records = play(folder, mock("first", log=log, player=player, **settings or {}), opponent, **tables)
    return lines_of(log), records


def searches(lines):
    return [parse(line) for line in lines if line.startswith("go")]


def test_a_move_costs_no_isready_and_has_the_whole_game(tmp_path):
    lines, (record,) = heard(tmp_path, openings={"moves": "e4 e5"})
    game = lines[lines.index("position startpos moves e2e4 e7e5") :]
    assert [line.split()[0] for line in game] == ["position", "go"] * 5 + ["quit"]
    assert game[-3] == "position startpos moves " + " ".join(move.uci for move in record.moves[:-2])


def test_moves_to_go_count_down_and_start_again(tmp_path):
    lines, _ = heard(tmp_path, time={"control": "3/100+0.1"})
    assert [go.movestogo for go in searches(lines)] == [3, 2, 1, 3, 2]
    assert [round(go.wtime / 100_000) for go in searches(lines)] == [1, 1, 1, 2, 2]


def test_rule_15_and_odds_are_on_the_wire_whatever_the_book(tmp_path):
    lines, _ = heard(tmp_path, player={"time": {"control": "30+1"}}, openings={"moves": "e4 e5 Nf3 Nc6"})
    assert next(line for line in lines if line.startswith("go")) == "go wtime 31000 btime 60000 winc 1000"


def test_rule_16_time_is_not_carried_to_the_next_game(tmp_path):
    lines, _ = heard(tmp_path, match={"games": 3})
    assert lines.count("go wtime 60000 btime 60000") == 2


def test_an_overrun_inside_the_margin_never_gives_a_clock_below_one(tmp_path):
    lines, (record,) = heard(tmp_path, settings={"think": 0.03}, time={"control": "0.01", "margin_ms": 20_000})
    assert record.incident is None
    assert [go.wtime for go in searches(lines)] == [10, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("time", "line"),
    [
        ({"nodes": 500}, "go nodes 500"),
        ({"depth": 7}, "go depth 7"),
        ({"move_time": 12.5}, "go movetime 12500"),
        ({"control": "60", "depth": 7}, "go wtime 60000 btime 60000 depth 7"),
        ({"control": "60", "delay": 2}, "go wtime 62000 btime 62000 winc 2000 binc 2000"),
    ],
)
def test_limits(tmp_path, time, line):
    lines, _ = heard(tmp_path, time=time)
    assert next(line for line in lines if line.startswith("go")) == line


def test_an_engine_is_never_left_without_a_limit(tmp_path):
    with pytest.raises(InputError, match="first has no limit"):
        heard(tmp_path, time={"control": "inf"})


def test_options_are_typed_and_spelt_as_the_engine_has_them(tmp_path):
    lines, _ = heard(tmp_path, player={"options": {"hash": "32", "STYLE": "very wild", "Clear": True}})
    assert [line for line in lines if line.startswith("setoption")] == [
        "setoption name Hash value 32",
        "setoption name Style value Very Wild",
        "setoption name Clear",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"Hsah": 16}, 'has no option "Hsah"; did you mean "Hash"?'),
        ({"Hash": 65}, "it takes a whole number from 1 to 64"),
        ({"Hash": True}, "it takes a whole number"),
        ({"Style": "Solit"}, 'did you mean "Solid"?'),
        ({"Ponder": "perhaps"}, "it takes true or false"),
    ],
)
def test_a_bad_option_is_an_error(tmp_path, options, message):
    with pytest.raises(InputError) as raised:
        heard(tmp_path, player={"options": options})
    assert message in str(raised.value)


def test_a_bad_option_can_be_only_a_warning(tmp_path):
    lenient = mock("first", player={"options": {"Hsah": 16}, "strict_options": False})
    assert play_config(write_config(tmp_path, lenient, OTHER)).warnings == ["option"]


def test_directory_and_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("ARBITER_TOKEN", "secret")
    (tmp_path / "a folder").mkdir()
    heard(tmp_path, settings={"cwd": tmp_path / "cwd"}, player={"dir": "a folder", "env": {"MOCK_VARIABLE": "x"}})
    assert lines_of(tmp_path / "cwd") == [f"{os.path.realpath(tmp_path / 'a folder')} x None"]


@pytest.mark.parametrize(("reuse", "starts"), [(True, 1), (False, 4)])
def test_reuse(tmp_path, reuse, starts):
    lines, _ = heard(tmp_path, player={"reuse": reuse}, match={"games": 3})
    assert lines.count("uci") == starts  # One start is for the check before the games.


def test_a_ponder_hit_keeps_the_search(tmp_path):
    lines, (record,) = heard(tmp_path, player={"ponder": True}, settings={"predict": "right"})
    first = next(index for index, line in enumerate(lines) if line.startswith("go ponder"))
    assert lines[first - 1] == f"position startpos moves {record.moves[0].uci} {record.moves[1].uci}"
    assert lines.count("ponderhit") == 4
    assert (record.incident, record.warnings) == (None, ())


def test_a_ponder_miss_and_a_game_that_ends_meanwhile_swallow_the_old_move(tmp_path):
    lines, records = heard(tmp_path, player={"ponder": True}, settings={"predict": "wrong"}, match={"games": 3})
    assert "ponderhit" not in lines
    assert [(record.incident, record.warnings) for record in records] == [(None, ())] * 3
    new_games = [index for index, line in enumerate(lines) if line == "ucinewgame"]
    assert lines[new_games[2] - 1] == "stop"


def test_a_move_while_pondering_is_not_played(tmp_path):
    slow = mock("other", think=0.3)
    settings, limit = {"predict": "right", "impatient": 1}, {"max_moves": 2}
    _, (record,) = heard(tmp_path, player={"ponder": True}, opponent=slow, settings=settings, adjudication=limit)
    assert record.outcome.ending is Ending.MOVE_LIMIT
    assert {warning.kind for warning in record.warnings} == {"stray-move"}


@pytest.mark.parametrize(("dialect", "rights"), [("shredder", "GBgb"), ("x-fen", "KQkq")])
def test_chess960_fen_dialect_and_castling(tmp_path, dialect, rights):
    board = "1r2k1r1/pppppppp/8/8/8/8/PPPPPPPP/1R2K1R1 w"
    opening = {"fen": f"{board} GBgb - 0 1", "moves": "O-O O-O-O"}
    lines, _ = heard(tmp_path, player={"castling_fen": dialect}, rules={"variant": "chess960"}, openings=opening)
    assert f"position fen {board} {rights} - 0 1 moves e1g1 e8b8" in lines


@pytest.mark.parametrize(
    ("say", "white_pov", "score"),
    [
        ("info depth 3 score cp 20 pv a7a6|info depth 4 score mate 10 lowerbound", False, Score(20)),
        ("info depth 3 multipv 1 score cp 20|info depth 3 multipv 2 score cp -90|info nodes 9", False, Score(20)),
        ("info depth 3 score cp 20|" + "info nodes 5|" * 2000, False, Score(20)),
        ("info depth 3 score mate 101", True, Score(0, -101)),
        ("info depth 3 score cp 5 upperbound", False, None),
    ],
    ids=["bound", "multipv", "buried", "white-pov", "only-a-bound"],
)
def test_a_move_has_the_last_exact_score_from_its_own_side(tmp_path, say, white_pov, score):
    (record,) = play(tmp_path, OTHER, mock("black", say=say, player={"white_pov": white_pov}))
    assert record.moves[1].info.score == score
    assert record.moves[0].info is None


@pytest.mark.parametrize("predict", ["right", "wrong"])
def test_a_line_behind_a_move_does_not_outweigh_the_next_search(tmp_path, predict):
    lines = {"say": "info depth 9 score cp 50", "after": "info depth 1 score cp -999"}
    (record,) = play(tmp_path, mock("A", predict=predict, player={"ponder": True}, **lines), mock("B", think=0.03))
    assert [move.info.score for move in record.moves[::2]] == [Score(50)] * 5


def test_a_pondering_engine_that_repeats_its_last_move_is_heard_in_the_next_game(tmp_path):
    engine = mock("A", predict="right", do="duplicate", at=5, pids=tmp_path / "pids", player={"ponder": True})
    play(tmp_path, engine, mock("B", think=0.03), match={"games": 2}, deadlines={"ready": 10})
    assert len(lines_of(tmp_path / "pids")) == 1


def test_a_finished_opening_is_never_searched(tmp_path):
    lines, (record,) = heard(tmp_path, openings={"moves": "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8"})
    assert not searches(lines)
    assert (record.outcome.ending, record.warnings[0].kind) == (Ending.REPETITION, "finished-opening")


@pytest.mark.parametrize(("protocol", "greeting"), [("uci", "uci"), ("xboard", "xboard"), ("xboard1", "xboard")])
def test_detection_leaves_an_engine_that_heard_one_protocol(tmp_path, protocol, greeting):
    player = mock("first", protocol, log=tmp_path / "log", start=0.3)
    del player["protocol"]
    (record,) = play(tmp_path, player, OTHER, deadlines={"detect": 0.05})
    assert record.incident is None
    assert [line for line in lines_of(tmp_path / "log") if line in ("uci", "xboard")][-1] == greeting


def test_options_after_an_early_uciok_count(tmp_path):
    lines, (record,) = heard(tmp_path, settings={"banner": "uciok", "start": 0.1}, player={"options": {"Hash": 32}})
    assert "setoption name Hash value 32" in lines
    assert record.white.engine_name == "Mock"


def test_the_word_empty_goes_only_to_an_option_that_was_declared_with_it(tmp_path):
    declared = {"A": "<empty>", "B": "", "C": "c.bin"}
    banner = "|".join(f"option name {name} type string default {text}" for name, text in declared.items())
    lines, _ = heard(tmp_path, settings={"banner": banner}, player={"options": {"A": "", "B": "", "C": "<empty>"}})
    sent = [line.removeprefix("setoption name ") for line in lines if line.startswith("setoption")]
    assert sent == ["A value <empty>", "B value", "C value"]


def test_a_move_and_a_score_behind_unknown_words_count(tmp_path):
    settings = {"prefix": "joho ", "say": "joho info depth 3 score cp 20"}
    lines, (record,) = heard(tmp_path, settings=settings, time={"control": "2", "margin_ms": 20_000})
    assert (record.outcome.ending, lines.count("stop")) == (Ending.MOVE_LIMIT, 1)
    assert [move.info.score for move in record.moves[::2]] == [Score(20)] * 5


@pytest.mark.parametrize("pause", [0, 0.7], ids=["at once", "after a long silence"])
def test_a_remark_that_ends_like_a_move_is_not_played(tmp_path, pause):
    settings = {"say": "current bestmove h2h3", "pause": pause, "moves": "e2e4"}
    tables = {"time": {"control": "1", "margin_ms": 20_000}, "adjudication": {"max_moves": 1}}
    _, (record,) = heard(tmp_path, settings=settings, **tables)
    assert (record.moves[0].uci, record.incident) == ("e2e4", None)
