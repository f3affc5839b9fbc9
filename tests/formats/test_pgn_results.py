import bz2
import gzip
import io
import lzma
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.errors import InputError
from arbiter.formats.pgn import scan as pgn_scan
from arbiter.formats.pgn.results import read_results
from arbiter.rules.outcome import Ending

TWO_GAMES = """[Event "Café"]
[White "Réti"]
[Black "O\u2019Kelly"]
[Result "0-1"]

1. f3 e5 2. g4 Qh4# 0-1

[Event "Café"]
[White "O\u2019Kelly"]
[Black "Réti"]
[Result "1/2-1/2"]

1. e4 e5 1/2-1/2
"""
EXPECTED = [("Réti", "O\u2019Kelly", "0-1"), ("O\u2019Kelly", "Réti", "1/2-1/2")]


def read(data):
    data = data.encode() if isinstance(data, str) else data
    return list(read_results(io.BufferedReader(io.BytesIO(data)), "games.pgn"))


def scores(data):
    return [(game.white, game.black, game.result) for game in read(data)]


def zipped(data, names=("GAMES.PGN",)):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, newline):
    assert scores(TWO_GAMES.replace("\n", newline).encode(encoding)) == EXPECTED


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_packed_files(pack):
    assert scores(pack(TWO_GAMES.encode("utf-16"))) == EXPECTED
    with pytest.raises(InputError, match=r"cannot unpack games\.pgn"):
        read(pack(TWO_GAMES.encode())[:-20])


def test_an_archive_of_several_files_is_not_guessed_at():
    with pytest.raises(InputError, match="one file to read, and it holds 2"):
        read(zipped(TWO_GAMES, ["a.pgn", "b.pgn"]))


@pytest.mark.parametrize(
    "text",
    [
        TWO_GAMES.replace("\n\n", "\n"),
        TWO_GAMES.replace("\n", "\n\n  "),
        TWO_GAMES.replace("]\n", "] "),
        "Club results, 1-0 for us\n\n" + TWO_GAMES + "\x1a",
        TWO_GAMES.replace("0-1\n\n", "0-1\ufeff"),
        TWO_GAMES.replace("Qh4# 0-1", "{cut short"),
        TWO_GAMES.replace("2. g4", '{as in\n[White "Other"]\n[%clk 0:01:00] 1-0} ; {\n%{\n2. g4 (2. e4 {1-0})'),
        TWO_GAMES.replace('[Result "0-1"]', "").replace('"1/2-1/2"', '"½\u2013½"'),
        TWO_GAMES.replace("[Black", "[Site broken\n; note\n[Black"),
        TWO_GAMES.replace("1. f3 e5 2. g4 Qh4# 0-1", ""),
        TWO_GAMES.replace("Qh4# 0-1\n\n", "{killed here"),
        TWO_GAMES.replace("]\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n", ']\n[Opening "killed he'),
        TWO_GAMES.replace("2. g4", "[%clk 0:01:00] (2. e4 1-0) (2. d4 *) 2. g4"),
        TWO_GAMES.replace('[Event "Café"]\n', "").replace("[Black", '[Event "Café"]\n[Black'),
    ],
    ids=[
        *("tight", "loose", "one line", "title", "joined", "open comment", "comments", "results", "bad tag"),
        *("no moves", "torn comment", "torn tag", "results in variations", "late event"),
    ],
)
@pytest.mark.parametrize("chunk_bytes", [1, 7, 100, 1 << 18])
def test_layouts(text, chunk_bytes, monkeypatch):
    monkeypatch.setattr(pgn_scan, "_CHUNK_BYTES", chunk_bytes)
    assert scores(text) == EXPECTED


def test_one_player_in_a_file_of_mixed_encodings():
    assert scores(TWO_GAMES.encode("cp1252") + TWO_GAMES.replace("é", "e\u0301").encode()) == EXPECTED * 2


@pytest.mark.parametrize(
    ("written", "name"), [(r"a \"b\" \\", 'a "b" \\'), ('a "b"', 'a "b"'), ("c:\\", "c:\\"), (r"a\"] 1-0", 'a"] 1-0')]
)
def test_names_with_and_without_escapes(written, name):
    assert scores(f'[White "{written}"]\n\n*') == [(name, "?", "*")]


def test_games_without_tags_are_not_taken_for_part_of_another():
    assert scores('1. e4 1-0\n[White "a"]\n[Black "b"]\n1. d4 0-1\n\n1. c4 1-0') == [
        ("?", "?", "1-0"),
        ("a", "b", "0-1"),
        ("?", "?", "1-0"),
    ]


@pytest.mark.parametrize(
    ("tag", "end", "result", "doubt"),
    [("1-0", "0-1", "1-0", "conflicting-result"), ("won", "", "*", "unreadable-result"), ("*", "0-1", "0-1", None)],
)
def test_doubtful_results(tag, end, result, doubt):
    [game] = read(f'[Result "{tag}"]\n1. e4 {end}')
    assert (game.result, game.doubt) == (result, doubt)


@pytest.mark.parametrize(
    ("tags", "end", "ending", "forfeited_by"),
    [
        ('[Ending "stall"]', "{Black disconnects} 1-0", Ending.STALL, False),
        ('[Termination "time forfeit"]', "0-1", Ending.TIME, True),
        ('[Termination "Flag fell won by resignation"]', "0-1", Ending.RESIGNATION, None),
        ('[Termination "adjudication"]', "{+9/9 1s, White wins by adjudication: SyzygyTB} 1-0", Ending.TABLEBASE, None),
        ('[Ending "time"]', "{Draw: Black runs out of time, but White cannot mate} 1/2-1/2", Ending.TIME, False),
        ("", "{0.00/9 1s, Draw by 3-fold\nrepetition} 1/2-1/2", Ending.REPETITION, None),
        ("", "{Black loses\non time} 1-0", Ending.TIME, False),
        ("", "{White makes an illegal move: e2e5} 0-1", Ending.ILLEGAL_MOVE, True),
        ("", "1-0 {White mates}", Ending.CHECKMATE, None),
        ("", "2. Qf7# $1 1-0", Ending.CHECKMATE, None),
        ("", "(1... Qh4#) 1-0", None, None),
        ("", "{he could resign} 2. d4 1-0", None, None),
        ("", "{avoiding stalemate} 1-0", None, None),
        ("", "*", Ending.ABORTED, None),
    ],
)
def test_endings(tags, end, ending, forfeited_by):
    [game] = read(f'[White "a"]\n{tags}\n\n1. e4 e5 {end}')
    assert (game.ending, game.forfeited_by) == (ending, forfeited_by)


def test_the_opening_is_the_position_and_the_book_moves():
    [game] = read('[FEN "start w"]\n1. e4 c5 {book} 2.Nf3 {Book} d6 {+0.1/9} 3. d4 {book} *')
    assert game.opening == "start w e4 c5 Nf3"


def test_an_endless_game_is_refused(monkeypatch):
    monkeypatch.setattr(pgn_scan, "MAX_GAME_CHARS", 1000)
    assert len(read(TWO_GAMES * 100)) == 200
    with pytest.raises(InputError, match="line 14: a game may have 1,000 characters"):
        read(TWO_GAMES + '[White "a"]\n' + "e4 " * 400)


@given(st.lists(st.sampled_from([*TWO_GAMES.splitlines(), *'{};%[]"\\()*\n\r\0é', "1-0", "book"])).map("".join))
def test_any_text_gives_well_formed_results(text):
    games = read(" " * 64 + text)
    assert all(game.white and game.black and game.result in ("1-0", "0-1", "1/2-1/2", "*") for game in games)


def test_a_program_is_not_taken_for_pgn():
    with pytest.raises(InputError, match="is not text"):
        read(b"\x7fELF\2\1\1\0\0")
