import chess
import pytest

from arbiter.config.tables.refereeing import Adjudication, DrawRule, ResignRule
from arbiter.errors import InputError
from arbiter.play.adjudication import make_adjudicator
from arbiter.play.record import SearchRecord
from arbiter.play.tablebase import covers, open_tablebase, probe
from arbiter.protocol.search import Info, Score
from arbiter.rules import actions
from arbiter.rules.game import Game
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.read_only_game import PlayerRules
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.variant import STANDARD
from tests.support.matches import mock, play

QUIET = ["g1f3", "g8f6", "b1c3", "b8c6", "f3d4", "f6d5", "c3a4", "c6a5", "d4b3", "d5b6", "a1b1", "a8b8"]
WON = "8/8/8/4k3/8/8/3Q4/4K3 w - - 0 1"


def ruling(scores, *, moves=QUIET, fen=None, book=(), trusted=False, **settings):
    """The number of plies after which the game is adjudicated, and its result."""
    game = Game(RuleSet(), PlayerRules(trusted=trusted), PlayerRules(), fen, book)
    adjudicator = make_adjudicator(Adjudication(**settings), game)
    if outcome := adjudicator.judge(None):
        return 0, outcome.result
    for ply, (move, score) in enumerate(zip(moves, scores, strict=False), start=1):
        game.start_turn(0)
        assert game.apply(actions.Move(move), game.board.turn, 0) is actions.Effect.MOVED
        info = score if isinstance(score, Info) else Info(Score(score) if isinstance(score, int) else score, depth=1)
        if outcome := adjudicator.judge(SearchRecord.of(info)):
            return ply, outcome.result
    return None


def test_nothing_is_judged_by_default():
    assert make_adjudicator(Adjudication(), Game(RuleSet(), PlayerRules(), PlayerRules())) is None


@pytest.mark.parametrize(
    ("scores", "two_sided", "expected"),
    [
        ([-500, 0, -500, 0], False, (3, "0-1")),
        ([0, -500, 0, -500], False, (4, "1-0")),
        ([-499, 0, -500, 0], False, None),
        ([-500, 0, 0, 0, -500, 0, -500], False, (7, "0-1")),
        ([-500, 0, None, 0, -500, 0], False, None),
        ([-500, 0, -500, 0, -500, 0], True, None),
        ([-500, -500, -500, -500, -500], True, None),
        ([-500, 500, -500, 500, -500], True, (5, "0-1")),
        ([500, -500, 500, -500], True, (4, "1-0")),
        ([Score(mate=101), 0, Score(mate=101), 0], False, None),
        ([Score(mate=101), Score(mate=-101)] * 2, True, (4, "1-0")),
    ],
)
def test_resigning(scores, two_sided, expected):
    assert ruling(scores, resign=ResignRule(500, 2, two_sided)) == expected


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([10, -10, 0, 0], 4),
        ([0, 0, 11, 0, 0, 0, 0], 7),
        ([0, 0, None, 0, 0, 0, 0], 7),
        ([0, 0, Score(mate=1), 0, 0, 0, 0], 7),
    ],
)
def test_a_draw_needs_an_unbroken_streak(scores, expected):
    assert ruling(scores, draw=DrawRule(10, 2, 0)) == (expected, "1/2-1/2")


def test_a_pawn_move_is_the_first_of_a_new_streak():
    moves = ["g1f3", "g8f6", "h2h3", *QUIET[3:4], "b1c3", "f6d5", "f3d4"]
    assert ruling([0] * 7, moves=moves, draw=DrawRule(10, 2, 0)) == (6, "1/2-1/2")


@pytest.mark.parametrize(("count_from", "as_epd", "as_pgn"), [("fen", 4, 4), ("start", 8, 4), ("book", 8, 8)])
def test_an_opening_as_position_and_as_moves(count_from, as_epd, as_pgn):
    board = chess.Board()
    for move in QUIET[:4]:
        board.push_uci(move)
    terms = {"scores": [0] * 8, "moves": QUIET[4:]}
    for rule in ({"draw": DrawRule(10, 1, 4, count_from)}, {"max_moves": 4, "max_moves_from": count_from}):
        assert ruling(fen=board.fen(), **terms, **rule)[0] == as_epd
        assert ruling(book=QUIET[:4], **terms, **rule)[0] == as_pgn


def test_only_a_limit_of_zero_ends_a_game_before_a_move():
    assert ruling([0], max_moves=0) == (0, "1/2-1/2")
    assert ruling([0], moves=QUIET[4:], book=QUIET[:4], max_moves=1, max_moves_from="start") == (1, "1/2-1/2")


@pytest.mark.parametrize(("trusted", "expected"), [(True, (3, "1-0")), (False, None)])
def test_a_trusted_mate_score(trusted, expected):
    assert ruling([900, Score(mate=2), Score(mate=9)], trusted=trusted, trusted_mates=True) == expected


@pytest.mark.parametrize(
    ("scores", "rules", "ours", "cutechess", "fastchess"),
    [
        ([-500, -500], {"resign": ResignRule(500, 1, True)}, None, None, (2, "1-0")),
        ([0, 5, 0, -5], {"resign": ResignRule(0, 2)}, (3, "0-1"), (3, "0-1"), (4, "1-0")),
        ([0, -9], {"resign": ResignRule(9, 1), "draw": DrawRule(9, 1, 0)}, (2, "1-0"), (2, "1/2-1/2"), (2, "1-0")),
        ([Info(Score(-500))], {"resign": ResignRule(500, 1)}, (1, "0-1"), None, (1, "0-1")),
        ([500], {"draw": DrawRule(0, 0, 0)}, (1, "1/2-1/2"), (1, "1/2-1/2"), (0, "1/2-1/2")),
    ],
)
def test_where_the_peers_judge_otherwise(scores, rules, ours, cutechess, fastchess):
    assert [ruling(scores, like=like, **rules) for like in (None, "cutechess", "fastchess")] == [
        ours,
        cutechess,
        fastchess,
    ]


@pytest.mark.parametrize(
    ("like", "say", "info"),
    [
        (None, "score cp 5 upperbound", Info(depth=3)),
        ("fastchess", "score cp 5 upperbound", Info(Score(5), 3)),
        (None, "score cp 5 nodes 7|info depth 4 nodes 9", Info(Score(5), 3, nodes=9)),
        ("fastchess", "score cp 5 nodes 7|info depth 4 nodes 9", Info(Score(5), 3, nodes=7)),
        ("cutechess", "score cp 5 nodes 7|info depth 4 nodes 9", Info(Score(5), 4, nodes=9)),
    ],
)
def test_where_the_peers_read_a_search_otherwise(tmp_path, like, say, info):
    rules = {"max_moves": 1} | ({"like": like} if like else {})
    (record,) = play(tmp_path, mock("a", say=f"info depth 3 {say}"), mock("b"), adjudication=rules)
    assert record.moves[0].info == SearchRecord.of(info)


def test_a_bound_is_no_score_unless_asked_for(tmp_path):
    lines = ["info depth 5 score cp 20", "info depth 6 score mate -10 upperbound"]
    for name, bounds, ending in (("exact", False, Ending.MOVE_LIMIT), ("bounds", True, Ending.ADJUDICATION)):
        (tmp_path / name).mkdir()
        rules = {"max_moves": 2, "resign": {"moves": 1}, "bound_scores": bounds}
        (record,) = play(tmp_path / name, mock("a", say="|".join(lines)), mock("b"), adjudication=rules)
        assert record.outcome.ending is ending


@pytest.mark.parametrize(("score", "result"), [("cp -2000", "1/2-1/2"), ("mate -101", "1/2-1/2"), ("mate 3", "1-0")])
def test_black_that_scores_from_whites_side(tmp_path, score, result):
    black = mock("b", say=f"info depth 5 score {score}", player={"white_pov": True})
    (record,) = play(tmp_path, mock("a"), black, adjudication={"max_moves": 2, "resign": {"moves": 1}})
    assert record.outcome.result == result


def test_a_move_without_a_score_is_not_level_and_its_comment_is_sound(tmp_path):
    rules = {"max_moves": 3, "draw": {"moves": 1, "after_move": 0}}
    (record,) = play(tmp_path, mock("a", say="info depth 1 score cp 0"), mock("b"), adjudication=rules)
    assert record.outcome.ending is Ending.MOVE_LIMIT
    assert (tmp_path / "match.pgn").read_text(encoding="utf-8").count("0.00/") == 3


@pytest.fixture
def tables(shared_data):
    return (str(shared_data / "syzygy"),)


@pytest.mark.parametrize(
    ("fen", "settings", "result"),
    [
        (WON, {}, "1-0"),
        (WON.replace(" w ", " b "), {}, "1-0"),
        ("4k3/3q4/8/8/4K3/8/8/8 w - - 0 1", {}, "0-1"),
        ("4k3/4r3/8/8/8/8/3R4/3K4 w - - 30 1", {}, "1/2-1/2"),
        ("4k3/4r3/8/8/8/8/3R4/3K4 w - - 30 1", {"syzygy_when": "zeroing"}, None),
        ("4k3/4r3/8/8/8/8/3R4/3K4 w - - 0 1", {"syzygy_results": "decisive"}, None),
        ("4k3/4r3/8/8/8/8/3R4/3K4 w - - 0 1", {"syzygy_pieces": 3}, None),
        (WON, {"syzygy_results": "draws"}, None),
        (WON.replace("0 1", "98 80"), {}, None),
        (WON.replace("0 1", "98 80"), {"syzygy_fifty_moves": False}, "1-0"),
        ("4k3/8/8/8/8/8/8/R3K3 w Q - 0 1", {}, None),
        ("4k3/pp6/8/8/8/8/PP6/4K3 w - - 0 1", {}, None),
    ],
)
def test_syzygy(tables, fen, settings, result):
    settings, board = Adjudication(syzygy=tables, **settings), STANDARD.board(fen)
    outcome = probe(settings, board) if covers(settings, board) else None
    assert (outcome and outcome.result) == result


@pytest.mark.parametrize(("value", "winner"), [(1, True), (-1, False)])
def test_a_cursed_win_is_a_draw_unless_the_rule_is_off(tables, monkeypatch, value, winner):
    # The first cursed wins have five pieces, and the test data stops at four.
    monkeypatch.setattr(open_tablebase(tables)[0], "get_wdl", lambda board: value)
    position = STANDARD.board(WON)
    assert probe(Adjudication(syzygy=tables), position) == Outcome(Ending.TABLEBASE)
    assert probe(Adjudication(syzygy=tables, syzygy_fifty_moves=False), position) == Outcome(Ending.TABLEBASE, winner)


def test_whether_the_start_is_probed(tables):
    fen = "4k3/4r3/8/8/8/8/3R4/3K4 w - - 0 1"
    assert ruling([0], moves=["d2d3"], fen=fen, syzygy=tables) == (0, "1/2-1/2")
    assert ruling([0], moves=["d2d3"], fen=fen, syzygy=tables, syzygy_when="after-move") == (1, "1/2-1/2")


def test_a_folder_without_tables_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no tablebase"):
        open_tablebase((str(tmp_path),))
    with pytest.raises(InputError, match=r"cannot read .*absent"):
        open_tablebase((str(tmp_path / "absent"),))
