"""Where a text is given in full, it is what cutechess-cli 1.5.1 gave for the same command line."""

import json
import re
import shlex
import signal
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from arbiter.compat.cutechess.options import read_options
from arbiter.compat.cutechess.ordered_pgn import OrderedPgn
from arbiter.compat.cutechess.results import tally_text
from arbiter.store.pgn_file import PgnFile
from arbiter.tournament.scoring.tally import Tally
from tests.support import needs
from tests.support.matches import MOCK, arbiter, eventually, lines_of
from tests.support.polyglot import write_book

CLASSICS = shlex.quote(str(Path(__file__).parents[2] / "configs" / "books" / "classics.pgn"))

WINNING, LOSING = "say=info depth 7 score cp 900", "say=info depth 7 score mate -14"
RESIGN = "-resign movecount=1 score=500"


def finishes(done):
    return re.findall(r"^Finished game \d+ \(.*\): (.*)", done.stdout, re.MULTILINE)


def test_output_and_files_of_a_match(cutechess, folder):
    (folder / "out.pgn").write_text("% mine\n\n", encoding="utf-8")
    flags = "-rounds 2 -repeat -openings file=book.epd format=epd -pgnout out.pgn -epdout out.epd -event 'A \"Cup\"'"
    done = cutechess.run(f"{cutechess.mocks(WINNING, second=[LOSING])} {RESIGN} {flags}")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        "Started game 1 of 2 (A vs B)",
        "Finished game 1 (A vs B): 1-0 {White wins by adjudication}",
        "Score of A vs B: 1 - 0 - 0  [1.000] 1",
        "Started game 2 of 2 (B vs A)",
        "Finished game 2 (B vs A): 0-1 {Black wins by adjudication}",
        "Score of A vs B: 2 - 0 - 0  [1.000] 2",
        "...      A playing White: 1 - 0 - 0  [1.000] 1",
        "...      A playing Black: 1 - 0 - 0  [1.000] 1",
        "...      White vs Black: 1 - 1 - 0  [0.500] 2",
        "Elo difference: inf +/- nan, LOS: 92.1 %, DrawRatio: 0.0 %",
        "SPRT: llr 0 (0.0%), lbound -inf, ubound inf",
        "",
        "Player: A",
        '   "Win: Black wins by adjudication": 1',
        '   "Win: White wins by adjudication": 1',
        "Player: B",
        '   "Loss: Black wins by adjudication": 1',
        '   "Loss: White wins by adjudication": 1',
        "Finished match",
    ]
    mine, tags, moves, *_ = cutechess.read().split("\n\n")
    assert (mine, tags.splitlines()[0]) == ("% mine", r'[Event "A \"Cup\""]')
    assert " ".join(re.findall(r"\[(\w+)", tags)) == (
        "Event Site Date Round White Black Result FEN GameDuration GameEndTime GameStartTime PlyCount SetUp "
        "Termination TimeControl"
    )
    assert re.fullmatch(r"1\. Kb1 {\+9.00/7 [\d.]+s} \S+ {-M28/7 [\d.]+s, White wins by adjudication} 1-0", moves)
    assert cutechess.read("out.epd").splitlines()[1] == "4k3/pp6/8/8/8/8/PP6/1K6 b - - 1 1"
    assert sorted(path.name for path in folder.iterdir()) == ["book.epd", "out.epd", "out.pgn"]


@pytest.mark.parametrize(
    ("fault", "flags", "results", "termination"),
    [
        ("do=crash", "", ["0-1 {White disconnects}"], "abandoned"),
        ("do=crash", "-recover", ["0-1 {White disconnects}", "1-0 {Black disconnects}"], "abandoned"),
        ("do=illegal", "-noswap", ["0-1 {White makes an illegal move: a1a8}"] * 2, "illegal move"),
        ("think=1", "st=0.1 -noswap", ["0-1 {White loses on time}"] * 2, "time forfeit"),
        ("think=1", "st=0.1 -noswap -openings file=lone.epd format=epd", ["1/2-1/2 {Draw by timeout}"] * 2, "time f"),
    ],
)
def test_forfeits(cutechess, folder, fault, flags, results, termination):
    (folder / "lone.epd").write_text("4k3/8/8/8/8/8/PP6/K7 w - -\n", encoding="utf-8")
    done = cutechess.run(f"{cutechess.mocks(fault)} {flags} -games 2 -pgnout out.pgn")
    assert (done.returncode, finishes(done)) == (0, results)
    assert cutechess.read().count(f'[Termination "{termination}') == len(results)


@pytest.mark.parametrize(
    ("say", "flags", "comment"),
    [
        ("info depth 3 score cp 20|info depth 4 score cp 50 lowerbound", "", "+0.50/4 "),
        ("info depth 3 score cp 20|info depth 0 nodes 5", "", "+0.20/3 "),
        ("info depth 3 score cp 20", "whitepov", "-0.20/3 "),
        ("info depth 3", "", "/3 "),
        ("info nodes 3", "", ""),
    ],
)
def test_a_comment_has_the_last_word_on_each_field(cutechess, say, flags, comment):
    cutechess.run(f"{cutechess.mocks(second=[f'say={say}'])} {flags} -maxmoves 1 -pgnout out.pgn")
    assert re.search(rf"{{{re.escape(comment)}[\d.]+s, Draw", cutechess.read())


def test_the_sequential_test_stops_the_match_and_its_config_at_the_same_game(cutechess, folder):
    line = f"{cutechess.mocks(WINNING, second=[LOSING])} {RESIGN} -rounds 99 -sprt elo0=0 elo1=90 alpha=0.05 beta=0.05"
    done = cutechess.run(line)
    assert len(finishes(done)) == 11
    assert "SPRT: llr 3.02 (102.7%), lbound -2.94, ubound 2.94 - H1 was accepted\n" in done.stdout
    (folder / "same.toml").write_text(cutechess.run(f"{line} --to-config").stdout, encoding="utf-8")
    assert arbiter("run", "same.toml").returncode == 0
    assert cutechess.read("same.pgn").count("[Result") == 11


def test_the_config_plays_the_same_games(cutechess, folder):
    line = f"{cutechess.stockfishes(300, 50, 100)} -tournament knockout -srand 3 -games 2 -resign movecount=1 score=30"
    line += " -openings file=book.epd format=epd order=random -maxmoves 30"
    assert cutechess.run(f"{line} -pgnout out.pgn").returncode == 0
    (folder / "same.toml").write_text(cutechess.run(f"{line} --to-config").stdout, encoding="utf-8")
    assert arbiter("run", "same.toml").returncode == 0
    ours, same = (
        re.sub(r"{[^}]*}|\[(?!(White|Black|FEN) ).*", "", cutechess.read(f"{n}.pgn")) for n in ("out", "same")
    )
    assert ours.split() == same.split()
    assert ours.count("FEN") >= 4


def test_a_table_of_three_and_engines_own_names(cutechess):
    engines = " ".join(f"-engine arg={shlex.quote(MOCK)} arg=uci 'arg={say}'" for say in (WINNING, WINNING, LOSING))
    done = cutechess.run(f"{engines} -each cmd={sys.executable} proto=uci tc=60 {RESIGN} -maxmoves 1 -games 2")
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[12:17] == [
        "Rank Name                          Elo     +/-   Games   Score    Draw ",
        "   1 Mock                          191     452       4   75.0%   50.0% ",
        "   2 Mock                          191     452       4   75.0%   50.0% ",
        "   3 Mock                         -inf     nan       4    0.0%    0.0% ",
        "",
    ]


def test_an_xboard_engine_and_its_traffic(cutechess):
    engine = f"cmd={needs.program('fairymax')} proto=xboard tc=60 depth=1"
    done = cutechess.run(f"-engine name=A -engine name=B -each {engine} -maxmoves 2 -debug all")
    assert finishes(done) == ["1/2-1/2 {Draw by adjudication: maximal game length}"]
    assert re.search(r"^\d+ >B\(1\): protover 2$", done.stdout, re.MULTILINE)


def test_an_engine_that_cannot_start_is_a_failure_and_leaves_no_file(cutechess, folder):
    done = cutechess.run(
        f"-engine name=A -engine name=B -each cmd={sys.executable} arg=absent.py proto=uci tc=1 -pgnout out.pgn"
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert re.match(r"Warning: .*\bA\b.* exit", done.stderr)
    assert not (folder / "out.pgn").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_an_interrupt(cutechess, folder):
    with cutechess.start(cutechess.mocks("think=50", f"log={folder}/log")) as process:
        eventually(lambda: any(line.startswith("go") for line in lines_of(folder / "log")))
        process.send_signal(signal.SIGINT)
        lines = process.stdout.read().splitlines()
    assert (process.returncode, lines[1], lines[-1]) == (0, "Finished game 1 (A vs B): * {No result}", "Finished match")
    assert lines[-5:-1] == ["Player: A", '   "No result": 1', "Player: B", '   "No result": 1']


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize(("mode", "saved"), [("", 2), ("fi", 0)])
def test_games_that_are_cut_off_are_saved_unless_only_finished_ones_are_wanted(cutechess, folder, mode, saved):
    (folder / "book.pgn").write_text("1. e4 e5 *\n", encoding="utf-8")
    flags = f"-games 2 -concurrency 2 -openings file=book.pgn -pgnout out.pgn {mode}"
    with cutechess.start(f"{cutechess.mocks('think=50', second=['think=50'])} {flags}") as process:
        assert [process.stdout.readline()[:7] for _ in range(2)] == ["Started"] * 2
        process.send_signal(signal.SIGINT)
        process.stdout.read()
    for text in ('[Result "*"]', '[Termination "unterminated"]', "1. e4 {book} e5 {book, No result} *"):
        assert cutechess.read().count(text) == saved


def test_wait_pauses_between_games(cutechess):
    began = time.monotonic()
    assert len(finishes(cutechess.run(f"{cutechess.mocks()} -games 2 -maxmoves 1 -wait 1500"))) == 2
    assert time.monotonic() - began > 1.5


@pytest.mark.parametrize("place", ["engines.json", "settings/cutechess/engines.json"])
def test_saved_engines(cutechess, folder, place):
    options = [
        {"name": "Hash", "type": "spin", "value": 32, "default": 16, "min": 1, "max": 64, "alias": ""},
        {"name": "Ponder", "type": "check", "value": False, "default": False},
        {"name": "Clear", "type": "button"},
    ]
    saved = {"name": "Saved", "command": "./sf --quiet", "workingDirectory": str(folder), "protocol": "uci"}
    (folder / place).parent.mkdir(parents=True, exist_ok=True)
    (folder / place).write_text(json.dumps([saved | {"options": options, "restart": "on"}]), encoding="utf-8-sig")
    line = "-engine conf=Saved option.Style=Wild -engine conf=Saved name=Other -each tc=40/1:30+0.5"
    one, other = read_options(line.split(), find_programs=False).config.players
    assert (one.name, one.command, one.reuse) == ("Saved", (str(folder / "sf"), "--quiet"), False)
    assert (one.options, other.name, other.options) == ({"Hash": 32, "Style": "Wild"}, "Other", {"Hash": 32})
    assert cutechess.run("-engines").stdout == "Saved\n"


@pytest.mark.parametrize(("intruder", "expected"), [("", "old 1 2 3"), ("other\n\n", "old 3 other 1 2")])
def test_games_are_put_in_order_unless_another_program_wrote_between_them(folder, intruder, expected):
    path = folder / "out.pgn"
    path.write_text("old", encoding="utf-8")
    with closing(PgnFile(str(path))) as file, path.open("ab", buffering=0) as other:
        pgn = OrderedPgn(file)
        pgn.append(3, "3\n\n")
        other.write(intruder.encode())
        pgn.append(1, "1\n\n")
        pgn.append(2, "2\n\n")
        pgn.sort()
    assert path.read_text(encoding="utf-8").split() == expected.split()
    assert not list(folder.glob("*.sorted"))


def test_halves_are_rounded_up():
    assert tally_text(Tally(wins=6, draws=1, losses=1)) == "6 - 1 - 1  [0.813] 8"


def test_games_that_finish_out_of_turn_end_up_in_order(cutechess):
    engines = cutechess.mocks("think=0.5", second=["do=illegal"])
    done = cutechess.run(f"{engines} -rounds 4 -concurrency 4 -pgnout out.pgn min")
    assert (len(finishes(done)), re.findall(r'Round "(.)', cutechess.read())) == (4, list("1234"))
    assert "{" not in cutechess.read()


def test_an_sprt_judges_the_first_engine_against_the_field(cutechess):
    line = f"{cutechess.stockfishes(2000, 20, 30)} -tournament gauntlet -rounds 40 -games 2 -repeat -maxmoves 30"
    line += f" -resign movecount=2 score=150 -openings file={CLASSICS} -sprt elo0=0 elo1=150 alpha=0.2 beta=0.2"
    done = cutechess.run(line)
    assert (done.returncode, " - H1 was accepted\n" in done.stdout) == (0, True)
    assert len(finishes(done)) < 160
    assert "(A vs B)" in done.stdout
    assert "(A vs C)" in done.stdout
    refused = cutechess.run(f"{line} --to-config")
    assert (refused.returncode, refused.stdout, "two players" in refused.stderr) == (1, "", True)


def test_final_positions_are_not_written_into_games(cutechess, folder):
    games = '[Event "a"]\n\n1. e4 *\n'
    (folder / "out.pgn").write_text(games, encoding="utf-8")
    done = cutechess.run(f"{cutechess.mocks()} -epdout out.pgn")
    assert (done.returncode, cutechess.read()) == (1, games)
    assert "-epdout: out.pgn holds games" in done.stderr


def test_an_hourglass_a_book_for_one_engine_and_the_name_of_the_opening(cutechess, folder):
    write_book(folder / "own.bin", "e4 c5 Nf3")
    (folder / "line.pgn").write_text("1. e4 c5 *", encoding="utf-8")
    engines = cutechess.mocks(clock="tc=hg1:00").replace("name=A", "name=A book=own.bin")
    assert cutechess.run(f"{engines} -openings file=line.pgn -maxmoves 3 -pgnout out.pgn").returncode == 0
    assert '[TimeControl "hg60"]' in cutechess.read()
    assert '[Opening "Sicilian Defense"]' in cutechess.read()
    assert re.findall(r"(\S+) \{book\}", cutechess.read()) == ["e4", "c5", "Nf3"]
