import chess
import pytest

MATE_IN_ONE = "setboard 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"


@pytest.fixture
def engine(start):
    engine = start()
    engine.ping("xboard", "protover 2", "new", "sd 2")
    return engine


def words(lines):
    return [line.split()[0] for line in lines]


def test_version_1_needs_no_features(start):
    engine = start()
    engine.send("xboard", "new", "depth 1", "e2e4\r")
    assert words(engine.until("move")) == ["move"]


def test_commands_that_need_no_answer_get_none(engine):
    assert engine.ping(
        "", "level 40 5 0", "st 1", "time 100", "otim -5", "hard", "easy", "post", "nopost", "random", "computer",
        "name A B", "rating 1 2", "accepted ping", "rejected usermove", "?", "draw", "option Seed=4", "result * {x}",
    ) == []  # fmt: skip


def test_errors_name_their_cause(engine):
    assert engine.ping("what now", "e2e5", "usermove @@@@", "undo", "option Hash=1", "variant shogi") == [
        "Error (unknown command): what now",
        "Illegal move: e2e5",
        "Illegal move: @@@@",
        "Error (command not legal now): undo",
        "Error (unknown option): option Hash=1",
        "Error (unsupported variant): variant shogi",
    ]


def test_who_moves_when(engine):
    assert words(engine.ping("usermove e4")) == ["move"]
    assert engine.ping("remove", "force", "d2d4", "d7d5", "undo", "undo", "playother") == []
    assert words(engine.ping("g1f3")) == ["move"]
    assert words(engine.ping("go")) == ["move"]
    assert engine.ping("new", "result 1-0 {x}", "e2e4") == []


def test_pong_waits_for_the_move_and_a_question_mark_hurries_it(engine):
    engine.send("new", "st 600", "post", "go", "ping 1")
    assert "pong" not in words(engine.until("2 "))
    engine.send("?")
    assert words(engine.until("pong"))[-2:] == ["move", "pong"]


@pytest.mark.parametrize("command", ["force", "new", "result 1-0 {time}"])
def test_an_abandoned_search_sends_no_move(engine, command):
    assert engine.ping("new", "st 600", "go", command) == []


def test_low_clocks(engine):
    for clock in ("time 1", "time 0", "time -50"):
        assert words(engine.ping("new", "level 0 600 0", clock, "otim 9999999", "go")) == ["move"]


def test_nps_turns_time_into_nodes(engine):
    assert engine.ping("new", "post", "nps 150", "st 2", "go")[-2].split()[3] == "300"


@pytest.mark.parametrize("hit", [True, False])
def test_pondering_changes_no_move(engine, hit):
    *_, thinking, move = engine.ping("post", "e2e4")
    guess = thinking.split()[5]
    reply = guess if hit else "a2a3"
    unpondered = engine.ping(reply)[-1]
    assert engine.ping("new", "sd 2", "hard", "e2e4")[-1] == move
    assert engine.ping("?") == []
    *_, thinking, move = engine.ping("time 6000", "otim 6000", reply)
    assert (thinking.split()[0], move) == ("2", unpondered)


def test_analysis_follows_the_board_and_never_moves(engine):
    engine.send("force", "analyze", "e2e4", "undo", "new", ".", MATE_IN_ONE)
    lines = engine.until("1 100001")
    assert lines[-1].endswith(" a1a8")
    assert "move" not in words(lines)
    assert engine.ping("?") + engine.ping("exit", "e1e2") == []


@pytest.mark.parametrize(
    ("commands", "lines"),
    [
        ([MATE_IN_ONE, "go"], ["move a1a8", "1-0 {White mates}"]),
        ([MATE_IN_ONE, "a1a8"], ["1-0 {White mates}"]),
        (["setboard 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", "go"], ["1/2-1/2 {Stalemate}"]),
        (["setboard 7k/8/8/8/8/8/1p6/K7 w - - 0 1", "a1b2"], ["1/2-1/2 {Insufficient material}"]),
        (["setboard 7k/8/8/8/8/8/8/KR6 w - - 99 90", "b1b2"], ["1/2-1/2 {Draw by fifty-move rule}"]),
        (["force", *["Nf3", "Nf6", "Ng1", "Ng8"] * 2, "go"], ["1/2-1/2 {Draw by repetition}"]),
    ],
)
def test_result_lines(engine, commands, lines):
    assert engine.ping(*commands) == lines


def test_a_bad_position_refuses_moves_until_it_is_replaced(engine):
    assert engine.ping("force", "setboard 8/8/8/8/8/8/8/8 w - - 0 1", "e2e4") == [
        "tellusererror Illegal position",
        "Illegal move: e2e4",
    ]
    assert engine.ping(f"setboard {chess.STARTING_FEN}", "e2e4") == []


@pytest.mark.parametrize("black_to_move", [["force", "a2a3"], ["black", "force"]])
def test_edit_with_black_to_move(engine, black_to_move):
    men = "#", "Kg1", "Pf2", "Pg2", "Ph2", "Qd1", "xd1", "c", "Ke8", "Ra8", "."
    assert engine.ping(*black_to_move, "edit", *men, "go") == ["move a8a1", "0-1 {Black mates}"]


def test_edit_assumes_castling_rights(engine):
    assert engine.ping("force", "edit", "#", "Ke1", "Rh1", "c", "Ke8", ".", "e1g1") == []


def test_colour_commands_as_xboard_sends_them_keep_the_history(engine):
    assert words(engine.ping("force", "e2e4", "e7e5", "black", "time 500", "white", "go")) == ["move"]
    assert engine.ping("force", "remove", "undo", "d2d4") == []


def test_chess960_castling_is_written_with_letters(engine):
    position = "setboard 4rkr1/4p1p1/8/8/8/8/8/6KR w H - 0 1"
    assert engine.ping("variant fischerandom", "force", position, "go") == ["move O-O", "1-0 {White mates}"]


@pytest.mark.parametrize(("men", "answer"), [("4k3/8/8/8/8/8/8/3QK3", ["offer draw"]), ("3qk3/8/8/8/8/8/8/4K3", [])])
def test_it_accepts_a_draw_only_when_behind(engine, men, answer):
    assert engine.ping(f"setboard {men} w - - 0 1", "draw") == answer


def test_hint(engine):
    assert engine.ping(MATE_IN_ONE, "hint") == ["Hint: a1a8"]
