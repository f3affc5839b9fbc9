import chess
import pytest

from tests.support.matches import mock, play_config, write_config

SHUFFLED = chess.Board.from_chess960_pos(7).fen()


@pytest.mark.parametrize(("text", "warnings"), [("1. e4 *", ["standard-start"]), (f'[FEN "{SHUFFLED}"]\n\n*', [])])
def test_chess960_from_a_book_without_fens_is_not_played_in_silence(tmp_path, text, warnings):
    (tmp_path / "book.pgn").write_text(text, encoding="utf-8")
    tables = {"rules": {"variant": "chess960"}, "openings": {"file": "book.pgn"}}
    assert play_config(write_config(tmp_path, {"builtin": "random"}, mock("b"), **tables)).warnings == warnings
