import chess
import pytest
import tomli_w
import trio

from arbiter.errors import InputError
from arbiter.rules.variant import STANDARD
from arbiter.testing.collect import collect
from arbiter.testing.epd import read_puzzles
from tests.support.matches import mock
from tests.support.needs import program

BACK_RANK = "6k1/5ppp/8/8/8/8/8/R5K1 w - -"
LADDER = "7k/8/8/8/8/8/1R6/R3K3 w - -"
SEARCH = {"builtin": "search"}


@pytest.fixture
def load(tmp_path):
    def load(*lines, players=(SEARCH,), time=(("depth", 4),), **suite):
        (tmp_path / "a.epd").write_text("\n".join(lines), encoding="utf-8")
        data = {"players": players, "time": dict(time), "suite": {"file": "a.epd", **suite}}
        (tmp_path / "a.toml").write_text(tomli_w.dumps(data), encoding="utf-8")
        return collect([tmp_path])

    return load


def judge(cases):
    return trio.run(cases[0].run_async)


def test_each_opcode_passes_and_fails_when_it_should(load):
    rows = [
        (f"{BACK_RANK} bm Ra8 Ra7;", True, "played Ra8#"),
        (f"{BACK_RANK} bm Ra7;", False, "played Ra8#; expected Ra7"),
        (f"{BACK_RANK} am Ra7;", True, "played Ra8#"),
        (f"{BACK_RANK} am Ra8;", False, "expected any move but Ra8#"),
        (f"{LADDER} dm 2;", True, "with mate in 2"),
        (f"{LADDER} dm 1;", False, "with mate in 2; expected mate in 1"),
        ("4k3/7p/8/8/8/8/7P/4K3 w - - dm 3;", False, "saw no mate"),
    ]
    judgement = judge(load(*(line for line, _, _ in rows), concurrency=2))
    for finding, (_, passed, words) in zip(judgement.findings, rows, strict=True):
        assert (finding.passed, words in finding.message) == (passed, True), finding
    assert (judgement.passed, judgement.summary) == (False, "solved 3 of 7, needs 7")


@pytest.mark.parametrize(
    ("side", "white_pov", "mate", "passed"),
    [("w", True, 3, True), ("b", True, -3, True), ("b", True, 3, False), ("b", False, 3, True)],
)
def test_an_announced_mate_is_taken_from_the_mover_s_side(load, side, white_pov, mate, passed):
    engine = mock("A", say=f"info depth 5 score mate {mate}", player={"white_pov": white_pov})
    assert judge(load(f"4k3/7p/8/8/8/8/7P/4K3 {side} - - dm 3;", players=[engine])).passed == passed


@pytest.mark.parametrize(
    ("mark", "passed"),
    [({"min_solved": 1}, True), ({"min_solved": 2}, False), ({"min_score": 0.5}, True), ({"min_score": 0.51}, False)],
)
def test_the_pass_mark(load, mark, passed):
    assert judge(load(f"{BACK_RANK} bm Ra8;", f"{BACK_RANK} bm Ra7;", time={"depth": 2}, **mark)).passed == passed


@pytest.mark.parametrize(
    ("engine", "time"),
    [("stockfish", {"nodes": 20_000}), ("stockfish", {"move_time": 0.2}), ("fairymax", {"depth": 4})],
)
def test_real_engines_under_each_limit(load, engine, time):
    assert judge(load(f"{BACK_RANK} bm Ra8; dm 1;", players=[{"command": program(engine)}], time=time)).passed


def test_a_crash_costs_one_position(load, tmp_path):
    engine = mock("engine", do="crash", once=tmp_path / "once")
    findings = judge(load(*[f"{BACK_RANK} am Ra8;"] * 2, players=[engine])).findings
    assert [finding.passed for finding in findings] == [False, True]


def test_each_player_is_a_test(load):
    assert [case.name for case in load(f"{LADDER} dm 2;", players=[SEARCH, {"builtin": "random"}])] == [
        "search",
        "random",
    ]


@pytest.mark.parametrize(
    ("line", "keys", "words"),
    [
        (f'{BACK_RANK} id "a";', {}, "a.epd:1: there is nothing to solve"),
        (f"{BACK_RANK} bm Qa8;", {}, 'bm "Qa8" cannot be played'),
        (f"{BACK_RANK} bm;", {}, "bm has no value"),
        (f"{BACK_RANK} dm two;", {}, "dm takes the number"),
        (f'{BACK_RANK} id "a" bm Ra8;', {}, '";" is missing before bm'),
        (f'{BACK_RANK} bm Ra8; id "a; dm 1;', {}, "not closed"),
        ("# nothing", {}, "holds no position"),
        ("hello", {}, "is not a FEN"),
        (f"{LADDER} dm 2;", {"min_solved": 2}, "only 1 positions"),
        (f"{LADDER} dm 2;", {"time": {}}, "needs a limit"),
        (f"{LADDER} dm 2;", {"file": "absent.epd"}, "cannot read"),
    ],
)
def test_mistakes(load, line, keys, words):
    with pytest.raises(InputError) as refusal:
        load(line, **keys)
    assert words in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("record", ['bm Ra8#; id "é; 1";', '0 1 id "é; 1"; c0 "bm Ra7"; bm a1a8', "bm Ra8!; id “é; 1”"])
def test_epd_as_people_write_it(tmp_path, encoding, record):
    path = tmp_path / "a.epd"
    path.write_bytes(f"# A title\r\n\r\n{BACK_RANK} {record}\r\n".encode(encoding))
    (puzzle,), faults = read_puzzles(str(path), STANDARD)
    assert not faults
    assert (puzzle.name, puzzle.best) == ("é; 1", (chess.Move.from_uci("a1a8"),))
