"""python-chess as an outside reader of the PGN that we write."""

import io

import chess.pgn

_SHOWN_BY_THE_BOARD = {
    "checkmate": chess.Board.is_checkmate,
    "stalemate": chess.Board.is_stalemate,
    "repetition": chess.Board.is_repetition,
    "fifty-moves": chess.Board.is_fifty_moves,
    "insufficient-material": chess.Board.is_insufficient_material,
}
_AIMS_OF_VARIANTS = ("explosion", "all-pieces-lost", "third-check", "king-in-center", "horde-captured", "race")


def read_games(text):
    stream = io.StringIO(text)
    return list(iter(lambda: chess.pgn.read_game(stream), None))


def assert_replays(game):
    """Every move is legal, and the last position bears out the stated ending."""
    tags, board = game.headers, game.end().board()
    assert not game.errors
    assert len(board.move_stack) == int(tags["PlyCount"])
    ending = tags["Ending"]
    if ending in _AIMS_OF_VARIANTS or (ending == "stalemate" and board.captures_compulsory):
        assert board.is_variant_end() == (ending != "stalemate"), f"{board.fen()} is no {ending}"
        assert tags["Result"] == board.result() != "*"
    elif ending in _SHOWN_BY_THE_BOARD:
        assert _SHOWN_BY_THE_BOARD[ending](board), f"{board.fen()} is no {ending}"
        assert tags["Result"] == (board.result() if ending == "checkmate" else "1/2-1/2")
    else:
        assert not board.is_game_over(), f"{board.fen()} had ended before {ending}"


def assert_our_files_replay(folder):
    for path in folder.rglob("*.pgn"):
        text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
        if "[GameStartTime " in text:
            for game in read_games(text):
                if {"Ending", "GameStartTime", "Termination"} <= game.headers.keys():
                    assert_replays(game)
