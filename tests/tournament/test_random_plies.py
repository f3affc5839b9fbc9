import chess
import pytest

from arbiter.config.tables.openings import Openings
from arbiter.errors import InputError
from arbiter.tournament.openings import open_book


def openings(number, variant="standard", seed=0, **keys):
    with open_book(Openings(**keys), variant, seed) as book:
        book.check(number)
        return [book.opening(index) for index in range(number)]


def final(opening, chess960=False):
    board = chess.Board(opening.fen or chess.STARTING_FEN, chess960=chess960)
    for move in opening.moves:
        board.push_uci(move)
    return board


def test_a_seed_gives_these_very_moves():
    assert [" ".join(each.moves) for each in openings(2, seed=7, random_plies=4)] == [
        "c2c4 a7a6 b2b3 f7f5",
        "a2a4 g8f6 e2e3 f6g8",
    ]
    assert openings(2, seed=8, random_plies=4) != openings(2, seed=7, random_plies=4)


def test_no_line_comes_twice_before_all_have_come():
    assert len(set(openings(400, random_plies=2))) == 400


def test_start_and_count_choose_from_the_same_series():
    series = openings(6, random_plies=3)
    assert openings(4, random_plies=3, start=4, count=3) == [*series[3:], series[3]]


def test_the_plies_follow_each_book_line_and_are_new_in_each_pass(tmp_path):
    (tmp_path / "book.pgn").write_text('[ECO "C20"]\n\n1. e4 e5 *\n\n[ECO "A40"]\n\n1. d4 *\n')
    drawn = openings(6, file=str(tmp_path / "book.pgn"), random_plies=2)
    assert [each.moves[:-2] for each in drawn] == [("e2e4", "e7e5"), ("d2d4",)] * 3
    assert len(set(drawn)) == 6
    assert drawn[0].tags == (("ECO", "C20"),)


@pytest.mark.parametrize(
    "fen", ["7k/8/5KQ1/8/8/8/8/8 w - - 0 1", "7k/8/8/8/8/8/1r6/KB6 w - - 0 1", "7k/7p/8/8/8/8/P7/K7 w - - 97 80"]
)
def test_the_game_is_never_over(fen):
    for opening in openings(60, fen=fen, random_plies=3):
        board = final(opening)
        assert len(opening.moves) == 3
        assert not board.is_game_over()
        assert board.halfmove_clock < 100


def test_chess960_castles_as_king_takes_rook():
    drawn = openings(30, "chess960", fen="rk5r/pppppppp/8/8/8/8/PPPPPPPP/RK5R w KQkq - 0 1", random_plies=1)
    assert {("b1a1",), ("b1h1",)} <= {each.moves for each in drawn}
    starts = openings(20, "chess960", random_plies=6)
    assert len({each.fen for each in starts}) == 20
    assert all(final(each, chess960=True).ply() == 6 for each in starts)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"moves": "f3 e5 g4 Qh4#"}, 'no move can follow the opening "f2f3 e7e5 g2g4 d8h4"'),
        ({"fen": "7k/8/8/8/8/8/R7/K7 w - - 99 80"}, "2 random plies always ended the game"),
    ],
)
def test_an_opening_that_cannot_go_on_is_an_error(keys, message):
    with pytest.raises(InputError, match=message):
        openings(1, random_plies=2, **keys)
