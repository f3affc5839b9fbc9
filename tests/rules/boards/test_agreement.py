"""Both boards against python-chess."""

import pytest

from arbiter.rules.notation import IllegalMove
from arbiter.rules.variant import CHESS960, STANDARD
from tests.support.boards import STARTS, play_and_compare


@pytest.mark.parametrize("start", range(len(STARTS)))
def test_seeded_games(each_board, start):
    games = 8 if each_board == "compiled" else 1
    assert sum(play_and_compare(start + game * len(STARTS), 50) for game in range(games)) > 0


@pytest.mark.parametrize(
    ("fen", "token", "san"),
    [
        ("7k/8/8/8/8/8/8/KN3N2 w - - 0 1", "b1d2", "Nbd2"),
        ("7k/8/8/8/8/1N6/8/KN6 w - - 0 1", "b1d2", "N1d2"),
        ("7k/8/8/8/8/1N6/8/KN3N2 w - - 0 1", "b1d2", "Nb1d2"),
        ("7k/8/8/8/8/5N2/8/KN6 w - - 0 1", "b1d2", "Nbd2"),
        ("7k/8/8/8/8/8/8/1N2KN1r w - - 0 1", "b1d2", "Nd2"),  # The other knight is pinned.
        ("7k/8/8/3pP3/8/8/8/K7 w - d6 0 1", "e5d6", "exd6"),
        ("1r5k/P5pp/8/8/8/8/8/K7 w - - 0 1", "a7b8q", "axb8=Q#"),
        ("5k2/8/8/8/8/8/8/4K2R w K - 0 1", "e1g1", "O-O+"),
    ],
)
def test_san(each_board, fen, token, san):
    assert STANDARD.board(fen).play(token) == (token, san)


def test_a_rook_that_the_king_takes_leaves_no_right_to_castle(each_board):
    board = STANDARD.board("r3k2r/6K1/8/8/8/8/8/8 w kq - 0 1")
    board.play("g7h8")
    assert board.fen() == "r3k2K/8/8/8/8/8/8/8 b q - 0 1"


@pytest.mark.parametrize("token", ["e1g1", "e1h1", "O-O", "0-0", "e1-g1", "e1g1\0"])
@pytest.mark.parametrize(("variant", "uci"), [(STANDARD, "e1g1"), (CHESS960, "e1h1")])
def test_castling_in_any_spelling(each_board, variant, uci, token):
    board = variant.board("4k3/8/8/8/8/8/8/R3K2R w KQ - 0 1")
    assert (board.play(token), board.moves) == ((uci, "O-O"), [uci])


@pytest.mark.parametrize(
    "token", ["", "e2", "e2e2", "e2e5", "e2e4k", "e2e4q", "e1g1", "\ud800e2e4", "\u01652e4", "0000"]
)
def test_a_refused_token_changes_nothing(each_board, token):
    board = STANDARD.board()
    with pytest.raises(IllegalMove):
        board.play(token)
    assert (board.fen(), board.moves) == (STANDARD.position().fen(), [])


@pytest.mark.parametrize(
    ("fen", "occurrences"),
    [
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1", 1),
        ("4r1k1/8/8/3pP3/8/8/8/4K3 w - d6 0 1", 2),  # The pawn is pinned, so it never could take.
        ("4k3/8/8/8/8/8/8/4K2R w K - 0 1", 1),
        ("4k3/8/8/8/8/8/8/4K2R w Q - 0 1", 2),
    ],
)
def test_a_position_repeats_only_with_the_same_rights(each_board, fen, occurrences):
    board = STANDARD.board(fen)
    there, back = ("g8h8", "h8g8") if "k1" in fen else ("e8d8", "d8e8")
    for token in ("e1d1", there, "d1e1", back):
        board.play(token)
    assert board.occurrences == occurrences


@pytest.mark.parametrize("number", [2**31 - 1, 10**30])
def test_a_move_number_of_any_size(each_board, number):
    board = STANDARD.board(f"4k3/8/8/8/8/8/8/4K2R b - - 0 {number}")
    board.play("e8d8")
    assert board.fullmove_number == number + 1
