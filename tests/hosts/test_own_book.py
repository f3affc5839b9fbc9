from pathlib import Path

import chess
import pytest
from chess.polyglot import zobrist_hash

from arbiter.config.load import load_config
from arbiter.errors import InputError
from tests.support import needs
from tests.support.daemon import Daemon
from tests.support.matches import mock, play, play_config, write_config
from tests.support.polyglot import write_book

CONFIGS = Path(__file__).parents[2] / "configs"


def example(name, folder):
    return play_config(CONFIGS / name, f"output.pgn='{folder / 'out.pgn'}'").records


def book_moves(record):
    return [move.san for move in record.moves if move.spent_ns is None]


def test_the_example_plays_from_its_book_after_the_opening(tmp_path):
    records = {record.white.name: record for record in example("own-book.toml", tmp_path)}
    assert book_moves(records["with book"])[:3] == ["e4", "c5", "Nf3"]
    assert records["with book"].moves[3].spent_ns is not None
    assert records["without"].moves[2].spent_ns is not None
    assert "2. Nf3 {book}" in (tmp_path / "out.pgn").read_text(encoding="utf-8")


def test_the_hourglass_example_keeps_the_sum_of_its_clocks(tmp_path):
    for record in example("hourglass.toml", tmp_path):
        for before, move in zip(record.moves, record.moves[1:], strict=False):
            assert before.clock_ns + move.clock_ns + move.spent_ns == 10**10
    assert '[TimeControl "*5"]' in (tmp_path / "out.pgn").read_text(encoding="utf-8")


@pytest.mark.parametrize(("program", "keys"), [("stockfish", {"ponder": True}), ("hoichess", {"protocol": "xboard"})])
def test_a_real_engine_leaves_its_book_and_comes_back(tmp_path, program, keys):
    # After 1. e4 d5 the book has nothing, but it has an answer to every way of going on with 2... a6.
    seconds = ["exd5", "e5", "Nc3", "Nf3", "d3", "d4", "Qe2", "Qf3", "Bd3", "f3"]
    book = write_book(tmp_path / "own.bin", *(f"e3 d6 e4 d5 {each} a6 h3" for each in seconds))
    player = {"name": "real", "command": needs.program(program), "book": book, **keys}
    opponent = mock("mock", moves="a7a6,h7h6")
    opening = {"fen": "rnbqkbnr/ppp1pppp/8/3p4/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2"}
    kept = [entry for entry in entries(book) if entry[:8] != key_of(opening["fen"])]
    Path(book).write_bytes(b"".join(kept))
    (record,) = play(tmp_path, player, opponent, openings=opening, time={"control": "600", "depth": 3})
    assert [move.spent_ns is None for move in record.moves[:5]] == [False, False, True, False, False]
    assert (record.moves[2].san, record.outcome.forfeited_by) == ("h3", None)


def entries(path):
    data = Path(path).read_bytes()
    return [data[start : start + 16] for start in range(0, len(data), 16)]


def key_of(fen):
    return zobrist_hash(chess.Board(fen)).to_bytes(8, "big")


def test_the_draw_is_seeded_and_alike_within_a_pair(tmp_path):
    book = write_book(tmp_path / "own.bin", "e4 e5", "e4 c5", "d4 d5", "c4 e5", "Nf3 d5")
    players = [{"name": name, "builtin": "random", "book": book} for name in "AB"]
    path = write_config(tmp_path, *players, match={"games": 12})
    first, again = ([tuple(book_moves(each)) for each in play_config(path, fresh=True).records] for _ in range(2))
    assert first == again
    assert first[::2] == first[1::2]
    assert len(set(first)) > 1
    write_book(tmp_path / "own.bin", "a3 a6")
    with pytest.raises(InputError, match=r"players\.A\.book: was"):
        play_config(path)


@pytest.mark.soak
def test_a_persons_game_keeps_its_book_moves_and_its_hourglass_over_a_restart(tmp_path):
    engine = {"name": "B", "builtin": "random", "book": write_book(tmp_path / "own.bin", "e4 c5 Nf3 d6")}
    with Daemon(tmp_path / "data") as daemon:
        match = daemon.submit({"name": "Ann", "human": True}, engine, time={"control": "hg600"})
        (seat,) = daemon.seats(match)
        for ply, move in ((2, "e4"), (4, "Nf3")):
            seat.do("ready")
            seat.until(phase="playing")
            seat.move(move)
            game = seat.until(lambda state, ply=ply: state["game"]["ply"] == ply)["game"]
            if ply == 2:
                daemon.stop()
                daemon.start()
                seat.until(lambda state: state["game"])
    assert [(move["san"], move["spent_ms"]) for move in game["moves"][1::2]] == [("c5", None), ("d6", None)]
    assert abs(game["clocks"]["white_ms"] + game["clocks"]["black_ms"] - 1_200_000) <= 2
    assert game["clocks"]["black_ms"] > 600_000


def test_the_book_ends_at_its_depth_and_repeats_no_position(tmp_path):
    book = write_book(tmp_path / "own.bin", "Nf3 Nf6 Ng1 Ng8")
    players = [mock(name, player={"book": book}) for name in "AB"]
    assert book_moves(play(tmp_path, *players)[0]) == ["Nf3", "Nf6", "Ng1"]
    players[0]["book_depth"] = 1
    assert book_moves(play_config(write_config(tmp_path, *players), fresh=True).records[0])[:3] == ["Nf3", "Nf6"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("rules.variant=chess960", "a Polyglot book is for standard chess, not for Chess960"),
        ("players.0.book=lost.bin", "lost.bin does not exist"),
        ("players.1.book_depth=3", "it limits a book"),
        ("output.pgn=own.bin", "is also an engine's book"),
        ("players.1.time.control=hg60", "an hourglass joins two clocks"),
    ],
)
def test_mistakes_are_named(tmp_path, override, message):
    book = write_book(tmp_path / "own.bin", "e4")
    with pytest.raises(InputError, match=message):
        load_config(write_config(tmp_path, mock("A", player={"book": book}), mock("B")), [override])


@pytest.mark.parametrize("content", [b"", b"1. e4 e5 2. d4 *"])
def test_another_kind_of_file_is_refused_before_any_game(tmp_path, content):
    (tmp_path / "own.bin").write_bytes(content)
    with pytest.raises(InputError, match="is not a Polyglot book"):
        play(tmp_path, mock("A", player={"book": "own.bin"}), mock("B"))
