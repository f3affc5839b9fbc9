"""What an XBoard engine is told, and what is made of its answers."""

import chess
import pytest

from arbiter.engines.xboard.edit import lead_in
from arbiter.errors import InputError
from arbiter.protocol.search import Score
from arbiter.rules.outcome import Ending
from tests.support.matches import lines_of, mock, play, play_config, write_config

OTHER = mock("other")
BLACK_TO_MOVE = "4k3/p7/8/8/8/8/P7/4K3 b - - 0 1"
UNREACHABLE = "4k3/8/8/8/8/8/2PPPPPP/3BKBBR w - - 0 1"  # King and rook can never have moved.


def heard(folder, protocol="xboard", *, player=None, settings=None, opponent=OTHER, **tables):
    """The lines of the last game that White's engine receives, and the records."""
    log = folder / "log"
    records = play(folder, mock("first", protocol, log=log, player=player, **settings or {}), opponent, **tables)
    lines = lines_of(log)
    return lines[len(lines) - lines[::-1].index("new") - 1 :], records


def starting(lines, word):
    return [line for line in lines if line.split()[0] == word]


def test_level_is_sent_once_and_the_clocks_before_each_move(tmp_path):
    lines, (record,) = heard(tmp_path, time={"control": "90+0.05"})
    assert lines[:3] == ["new", "force", "level 0 1:30 0.05"]
    assert len(starting(lines, "level")) == len(starting(lines, "go")) == 1
    assert len(starting(lines, "time")) == len(starting(lines, "otim")) == 5
    assert starting(lines, "time")[0] == "time 9005"
    assert f"result 1/2-1/2 {{{record.outcome.reason}}}" in lines


def test_a_new_stage_gets_a_new_level(tmp_path):
    lines, _ = heard(tmp_path, time={"control": ["2/60", "600+2"]})
    first, second = starting(lines, "level")
    assert first == "level 2 1 0"
    assert second.startswith(("level 0 11", "level 0 10:5"))


def test_a_period_starts_after_the_book_for_the_engine_too(tmp_path):
    lines, _ = heard(tmp_path, time={"control": "40/60"}, openings={"moves": "e4 e5 Nf3 Nc6"})
    assert "setboard r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq - 2 1" in lines


def test_a_period_starts_at_move_one_for_both_sides_when_black_begins(tmp_path):
    black = mock("black", "xboard", moves="e7e5", log=tmp_path / "black")
    lines, (record,) = heard(tmp_path, opponent=black, time={"control": "40/60"}, openings={"moves": "e4"})
    assert starting(lines, "setboard")[-1] == "setboard rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 1"
    assert "e7e5" not in lines
    assert starting(lines_of(tmp_path / "black"), "setboard")[-1].endswith(" b KQkq - 0 1")
    assert record.incident is None


@pytest.mark.parametrize(
    ("features", "line"), [("", "g8f6"), ("usermove=1", "usermove g8f6"), ("usermove=1 san=1", "usermove Nf6")]
)
def test_moves_are_sent_as_the_features_ask(tmp_path, features, line):
    lines, _ = heard(tmp_path, settings={"features": features}, openings={"moves": "Nf3 Nf6"})
    assert line in lines


def test_chess960_castling_is_sent_as_letters_to_an_engine_that_reads_them(tmp_path):
    opening = {"fen": "1r2k1r1/pppppppp/8/8/8/8/PPPPPPPP/1R2K1R1 w GBgb - 0 1", "moves": "O-O O-O-O"}
    settings = {"features": 'variants="normal,fischerandom"'}
    lines, _ = heard(tmp_path, settings=settings, rules={"variant": "chess960"}, openings=opening)
    assert lines[1:6] == ["variant fischerandom", "force", f"setboard {opening['fen']}", "O-O", "O-O-O"]


@pytest.mark.parametrize("settings", [{}, {"mute": 1}], ids=["complains", "silent"])
def test_version_1_plays_without_ping_and_setboard(tmp_path, settings):
    tables = {"openings": {"fen": BLACK_TO_MOVE}, "match": {"games": 2}, "deadlines": {"features": 1}}
    lines, records = heard(tmp_path, "xboard1", settings=settings, **tables)
    assert [record.incident for record in records] == [None, None]
    assert lines[1:5] == ["force", "a2a3", "edit", "#"]
    assert not starting(lines, "ping")


@pytest.mark.parametrize(
    "fen",
    [
        "rnbqkbnr/ppp1p1pp/8/3pPp2/8/8/PPPP1PPP/RNBQKBNR w KQkq f6 0 3",
        "rnbqkbnr/pppp1ppp/8/8/3PpP2/8/PPP1P1PP/RNBQKBNR b KQkq f3 0 3",
        *(f"r3k2r/pppq1ppp/2n2n2/8/8/2N2N2/PPPQ1PPP/R3K2R {rest} 9 20" for rest in ("w Kq -", "b - -", "w Qkq -")),
        "r3k2r/pppq2pp/2n2n2/4Pp2/8/2N2N2/PPPQ1PPP/R3K2R w k f6 0 20",
    ],
)
def test_edit_reaches_en_passant_and_lost_castling_rights_by_moves(fen):
    start, moves = lead_in(chess.Board(fen))
    assumed = chess.Board(f"{start.board_fen()} {'w' if start.turn else 'b'} KQkq - 0 1")
    for uci, _ in moves:
        assumed.push_uci(uci)
    assert assumed.epd() == chess.Board(fen).epd()


def test_done_0_extends_the_wait(tmp_path):
    _, (record,) = heard(tmp_path, settings={"busy": 2.5}, deadlines={"features": 2})
    assert record.white.engine_name == "Mock"


def test_options_and_the_commands_that_stand_for_options(tmp_path):
    features = 'memory=1 smp=1 option="Own-Book a=b -check 0" option="Level -spin 1 0 9"'
    options = {"Hash": 8, "Threads": 2, "own-book a=b": True, "Level": 3}
    heard(tmp_path, settings={"features": features}, player={"options": options})
    assert {"memory 8", "cores 2", "option Own-Book a=b=1", "option Level=3"} <= set(lines_of(tmp_path / "log"))


def test_depth_falls_back_on_the_old_command(tmp_path):
    lines, _ = heard(tmp_path, settings={"refuse": "sd"}, time={"depth": 4})
    assert "depth 4" in lines


@pytest.mark.parametrize(
    ("protocol", "settings", "tables", "message"),
    [
        ("xboard", {}, {"time": {"nodes": 100}}, "cannot be given a node limit"),
        ("xboard", {"features": "nps=1"}, {"time": {"nodes": 100, "control": "9"}}, "both nodes and time"),
        ("xboard", {"features": "nps=1", "refuse": "nps"}, {"time": {"nodes": 100}}, "refuses `nps`"),
        ("xboard", {}, {"time": {"move_time": 0.1}}, "takes whole seconds"),
        ("xboard", {"refuse": "sd,depth"}, {"time": {"depth": 4}}, "cannot be given a depth"),
        ("xboard", {}, {"rules": {"variant": "chess960"}}, "cannot play Chess960"),
        ("xboard1", {}, {"openings": {"fen": UNREACHABLE}}, "`edit` cannot express"),
    ],
)
def test_what_the_protocol_cannot_carry_is_an_error(tmp_path, protocol, settings, tables, message):
    with pytest.raises(InputError, match=message):
        heard(tmp_path, protocol, settings=settings, **tables)


@pytest.mark.parametrize(
    ("features", "time", "told"),
    [
        ("", {"move_time": 20.5}, ["st 20", "time 2050"]),
        ("", {"move_time": 0.5, "margin_ms": 20_000}, ["st 0", "time 50"]),
        ("", {"nodes": 100, "control": "60"}, ["level 0 1 0", "time 6000"]),
        ("nps=1", {"nodes": 100, "control": ["1/60", "60"]}, ["nps 100", "st 1", "time 100", "time 100"]),
    ],
)
def test_a_limit_that_cannot_be_carried_can_be_only_a_warning(tmp_path, features, time, told):
    lenient = mock("first", "xboard", features=features, log=tmp_path / "log", player={"strict_limits": False})
    run = play_config(write_config(tmp_path, lenient, OTHER, time=time))
    lines = lines_of(tmp_path / "log")
    game = lines[len(lines) - lines[::-1].index("new") :]
    assert [line for line in game if line.split()[0] in ("st", "level", "nps", "time")][: len(told)] == told
    assert (run.warnings, run.records[0].incident) == (["option"], None)


def test_thinking_gives_the_score(tmp_path):
    _, (record,) = heard(tmp_path, settings={"say": "3 15 2 900 e4|4 100002 3 1000 e4 e5|5 700 4 2000 d4!"})
    assert (record.moves[0].info.score, record.moves[0].info.depth) == (Score(0, 2), 4)


@pytest.mark.parametrize(
    ("say", "ending", "result"),
    [
        ("resign", Ending.RESIGNATION, "0-1"),
        ("0-1 {White resigns}", Ending.RESIGNATION, "0-1"),
        ("resign { no way out }", Ending.RESIGNATION, "0-1"),
        ("White mates in 3|Draw by repetition|resign soon|Illegal move|0-1 in the book", Ending.MOVE_LIMIT, "1/2-1/2"),
        ("White resigns", Ending.RESIGNATION, "0-1"),
        ("1-0 {White mates}", Ending.FALSE_CLAIM, "0-1"),
        ("1/2-1/2 {Draw by repetition}", Ending.FALSE_CLAIM, "0-1"),
        ("White is thinking|Illegal move: computer|* {hm}", Ending.MOVE_LIMIT, "1/2-1/2"),
    ],
)
def test_claims_are_checked(tmp_path, say, ending, result):
    _, (record,) = heard(tmp_path, settings={"say": say})
    assert (record.outcome.ending, record.outcome.result) == (ending, result)


def test_a_trusted_claim_is_not_checked(tmp_path):
    _, (record,) = heard(tmp_path, settings={"say": "1-0 {I say so}"}, player={"trust_claims": True})
    assert (record.outcome.ending, record.outcome.result) == (Ending.ADJUDICATION, "1-0")


@pytest.mark.parametrize(
    ("settings", "ending"),
    [
        ({"say": "resign no way out"}, Ending.RESIGNATION),
        ({"say": "Draw by repetition"}, Ending.FALSE_CLAIM),
        ({"say": "Illegal move", "at": 2}, Ending.FALSE_CLAIM),
    ],
)
def test_a_doubtful_line_counts_if_the_engine_never_moves_again(tmp_path, settings, ending):
    time = {"time": {"control": "0.7"}}
    _, (record,) = heard(tmp_path, settings=settings | {"do": "silent"}, player=time)
    assert (record.outcome.ending, record.outcome.result) == (ending, "0-1")


def test_a_variation_goes_on_in_indented_lines(tmp_path):
    say = "3 15 2 900 e4 e5|     2. Nf3 Nc6|     hash 5% full"
    _, (record,) = heard(tmp_path, settings={"say": say}, output={"details": ["pv"]})
    assert record.moves[0].info.pv == "e4 e5 2. Nf3 Nc6"


def test_a_refused_st_is_given_as_a_level(tmp_path):
    lines, _ = heard(tmp_path, settings={"refuse": "st"}, time={"move_time": 20})
    assert "level 1 0:20 0" in lines


@pytest.mark.parametrize(
    "settings",
    [
        {"after": "1/2-1/2 {50}"},
        {"say": "1/2-1/2 {50}"},
        {"say": "offer draw"},
        {"after": "game is a draw by the 50 move rule"},
        {"after": "Draw by the fifty move rule"},
    ],
)
def test_a_fifty_move_claim_beside_its_move_is_upheld(tmp_path, settings):
    opening = {"fen": "4k3/8/8/8/8/8/8/R3K3 w - - 99 80"}
    _, (record,) = heard(tmp_path, settings=settings, rules={"draws": "fide"}, openings=opening)
    assert record.outcome.ending is Ending.FIFTY_MOVES


def test_rule_14_an_offer_is_relayed_with_the_move_and_accepted(tmp_path):
    agreeable = mock("other", "xboard", agree=1, log=tmp_path / "other")
    _, (record,) = heard(tmp_path, settings={"say": "offer draw", "at": 2}, opponent=agreeable)
    assert (record.outcome.ending, len(record.moves)) == (Ending.AGREEMENT, 3)
    lines = lines_of(tmp_path / "other")
    assert lines.index("draw") < lines.index(record.moves[2].uci)


def test_calling_a_legal_move_illegal_loses(tmp_path):
    _, (record,) = heard(tmp_path, settings={"reject": 1})
    assert record.outcome.reason == f"White makes a false claim: it calls {record.moves[1].uci} illegal"
    assert record.outcome.rejected_move == record.moves[1].uci


def test_refusing_a_book_move_costs_that_game_alone(tmp_path):
    (tmp_path / "book.pgn").write_text("1. e4 *\n\n1. d4 *\n\n1. c4 *\n")
    tables = {
        "openings": {"file": "book.pgn"},
        "match": {"games": 3, "repeat": False},
        "adjudication": {"max_moves": 1},
    }
    _, records = heard(tmp_path, settings={"reject": "d2d4"}, **tables)
    assert [record.outcome.ending for record in records] == [Ending.MOVE_LIMIT, Ending.FALSE_CLAIM, Ending.MOVE_LIMIT]


def test_reuse_0_is_obeyed(tmp_path):
    heard(tmp_path, settings={"features": "reuse=0"}, match={"games": 2})
    assert lines_of(tmp_path / "log").count("xboard") == 3
