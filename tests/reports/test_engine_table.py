import io
import sqlite3
from contextlib import closing

import pytest

from arbiter.formats.pgn.writer import render, without_ids
from arbiter.reports import pgn_searches
from arbiter.reports.from_pgn import report_from_pgn
from arbiter.reports.from_store import report_from_store
from arbiter.reports.html import render_html
from arbiter.reports.text import render_report
from arbiter.store.database import Store
from arbiter.store.saved_run import titled_output
from arbiter.tournament.scoring import searches
from tests.support.matches import mock, play_config, write_config


def of_pgn(text):
    return report_from_pgn(io.BufferedReader(io.BytesIO(text.encode())), "games.pgn")


def game(moves, tags=""):
    return f'[White "a"]\n[Black "b"]\n[Result "1-0"]\n{tags}\n{moves} 1-0\n\n'


def figures(row):
    return row.nps, row.depth, row.move_time_s, row.lowest_clock_s


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("{+0.45/10 0.50s}", "{-1.00/12 1.5s, White wins by adjudication}", (None, 11, 1, None)),
        ("{+0.45/10 0.50s}", "{+M5/245\n1.5s}", (None, 10, 1, None)),
        ("{0.5s}", "{0.00/3 1500ms}", (None, 3, 1, None)),
        (
            '{+0.45/10 0.500s, tl=9.500s, n=1000, sd=20, line="a n=7"}',
            "{+0.45/12 1.500s, tl=8.000s,\nn=5000}",
            (3000, 11, 1, 8),
        ),
        ("{+0.45/10 0.500s, nps=2000}", "{+0.45/12 1.500s, n=2000, nps=2000}", (2000, 11, 1, None)),
        (
            "{[%eval 0.45,10] [%clk 0:01:09.5] [%emt 0:00:00.5]}",
            "{[%eval #3,99]} {[%emt\n0:00:01.5]}",
            (None, 10, 1, 69.5),
        ),
    ],
)
def test_each_style_of_comment(first, second, expected):
    moves = f"{{Start}} 1. e4 {{book}} e5 2. Nf3 {first} (2. d4 {{+9.00/99 9s}}) Nc6 {{0.00/2 4s}} 3. Bb5 {second}"
    white, black = of_pgn(game(moves)).engines
    assert figures(white) == expected
    assert figures(black) == (None, 2, 4, None)


def test_a_game_that_black_begins_and_an_id_that_stays_text():
    tags = '[FEN "4k3/8/8/8/8/8/8/R3K3 b - - 0 1"]\n[EngineWhiteName "<b>A 1"]\n'
    report = of_pgn(game("1... Kd7 {0.00/5 1s} 2. Ra2 {0.00/10 3s}", tags))
    assert [(row.id, row.depth) for row in report.engines] == [("<b>A 1", 10), ("", 5)]
    assert "Ratio 2.000 3.000" in " ".join(render_report(report).split())
    assert "&lt;b&gt;A 1" in render_html(report, None)


def test_people_have_no_table():
    assert of_pgn(game("1. e4 {[%clk 0:03:00]} e5 {A fine move, 1/2 of the time.}")).engines == ()


def test_a_long_pgn_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(pgn_searches, "ALL_READ_UP_TO", 10)
    report = of_pgn(game("1. e4 {0.00/5 1s} e5 {0.00/6 1s}") * 500)
    assert 10 < report.engines[0].games < 100
    assert f"from {report.engines[0].games} of the 500 games" in render_report(report)


def test_a_store_and_its_pgn_agree_whatever_sums_the_store_has(tmp_path, monkeypatch):
    slow = mock("slow", say="info depth 7 nodes 1000 nps 10000 time 100 score cp 0")
    fast = mock("fast", say="info depth 9 nodes 4000 nps 40000 time 100 score cp 0")
    output = {"details": ["nodes", "nps", "timeleft"]}
    path = write_config(tmp_path, slow, fast, match={"games": 4}, openings={"moves": "e4"}, output=output)
    play_config(path)

    def stored(change="SELECT 1"):
        with closing(sqlite3.connect(tmp_path / "match.sqlite")) as connection, connection:
            connection.execute(change)
        with Store.read(tmp_path / "match.sqlite") as store:
            return report_from_store(store)

    report = stored()
    assert [(row.games, row.nps, row.depth) for row in report.engines] == [(4, 10000, 7), (4, 40000, 9)]
    assert report.engine_ratios.nps == 0.25
    for ours, theirs in zip(report.engines, of_pgn((tmp_path / "match.pgn").read_text()).engines, strict=True):
        assert ours.id == theirs.id != ""
        assert figures(ours) == pytest.approx(figures(theirs), abs=0.001)
    assert stored("""UPDATE meta SET value = json_set(value, '$.plies', 1) WHERE name = 'searches'""") == report
    monkeypatch.setattr(searches, "MOST_UNPACKED", 2)
    sampled = stored("DELETE FROM meta WHERE name = 'searches'")
    assert [(row.games, row.nps) for row in sampled.engines] == [(2, 10000), (2, 40000)]


def test_a_game_that_the_first_release_left_torn_is_completed(tmp_path):
    path = write_config(tmp_path, mock("a"), mock("b"))
    play_config(path)
    with Store.read(tmp_path / "match.sqlite") as store:
        whole = render(without_ids(next(store.records())), titled_output(store.config()))
    (tmp_path / "match.pgn").write_text(whole[:-30])
    play_config(path)
    assert (tmp_path / "match.pgn").read_text() == whole
