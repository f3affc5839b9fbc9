import bz2
import gzip
import io
import lzma
import random
import struct
import subprocess
import sys
import tracemalloc
import zipfile
from collections import Counter

import chess
import chess.pgn
import chess.polyglot
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.config.tables.openings import Openings
from arbiter.errors import InputError
from arbiter.formats import book_file
from arbiter.formats.notation import BadEntry
from arbiter.formats.pgn.openings import PgnSyntax
from arbiter.formats.slips import Slips
from arbiter.play.spec import Opening
from arbiter.rules.variant import STANDARD
from arbiter.tournament.openings import open_book

E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3"
ENDING = "4k3/8/8/8/8/8/4P3/4K3 w - -"
SHUFFLED = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFhf - 0 1"
EPD = f'# Réti\n{E4} 0 1\n\n  \n{ENDING} bm Kd2; hmvc 7; fmvn 42; c0 "hmvc 9; café";\n{ENDING} 3 9 ; a note\n{E4}'
EPD_OPENINGS = [Opening(f"{E4} 0 1"), Opening(f"{ENDING} 7 42"), Opening(f"{ENDING} 3 9"), Opening(f"{E4} 0 1")]
PGN = f"""% An escaped line
[Event "a ] b"]
[Variant "normal"]
[Opening "Réti \\"proper\\""]

1. Nf3! {{a comment, 1-0 * (
[%clk 0:01:00]}} d5 $1 (1... c5 2. c4 (
1. e4)) 2.g3 ; the rest {{
2...Nf6?! 3. Bg2 e6 += 4. 0-0 1/2-1/2
{{After the game.}}

[FEN "{ENDING} 7 42"]

42. e2e4 *
"""
PGN_OPENINGS = [
    Opening(None, ("g1f3", "d7d5", "g2g3", "g8f6", "f1g2", "e7e6", "e1g1"), (("Opening", 'Réti "proper"'),)),
    Opening(f"{ENDING} 7 42", ("e2e4",)),
]


@pytest.fixture
def book_of(tmp_path):
    books = []

    def book_of(content, name="book.txt", variant="standard", seed=0, **keys):
        path = tmp_path / str(len(books)) / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        books.append(open_book(Openings(file=str(path), **keys), variant, seed))
        return books[-1]

    yield book_of
    for book in books:
        book.close()


def openings(book, count=None):
    return [book.opening(index) for index in range(count or book.size)]


def zipped(data, names=("folder/BOOK", "__MACOSX/._BOOK")):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
    return buffer.getvalue()


def numbered_lines(count):
    return [f"{ENDING} 0 {number + 1}\n" for number in range(count)]


def numbers(book, count=None):
    return [int(opening.fen.split()[-1]) for opening in openings(book, count)]


SAVED_AS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: text.encode("latin-1"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "dos-end": lambda text: text.encode() + b"\n\x1a",
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode(), 1),
    "xz": lambda text: lzma.compress(text.encode()),
    "zip": lambda text: zipped(text.encode("utf-16")),
}


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize(("text", "expected"), [(EPD, EPD_OPENINGS), (PGN, PGN_OPENINGS)], ids=["epd", "pgn"])
def test_books_load_as_people_save_them(book_of, form, text, expected):
    assert openings(book_of(SAVED_AS[form](text))) == expected


def test_content_outranks_a_misleading_name(book_of):
    assert openings(book_of(EPD, "BOOK.PGN")) == EPD_OPENINGS


@pytest.mark.parametrize(
    "text",
    [
        "1. e4 e5\n1. d4 d5\n",
        "1.e4\ne5 * 1.d4 d5 1-0",
        "e2e4 e7e5\nd2d4 d7d5",
        '[Event "a"]\n1. e4 e5\n[Event "b"]\n1. d4 d5',
        '[Event "a"] 1. e4 e5 * [Event "b"] 1. d4 d5 *',
        "startpos moves e2e4 e7e5\nstartpos moves d2d4 d7d5",
        f"{chess.STARTING_FEN} moves e2e4 e7e5\n{chess.STARTING_FEN} moves d4 d5",
    ],
)
def test_bare_lists_of_lines(book_of, text):
    assert [opening.moves for opening in openings(book_of(text))] == [("e2e4", "e7e5"), ("d2d4", "d7d5")]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (f"{E4}\n\nnonsense\n", 3, "not a FEN or EPD"),
        (f"{E4}\n{E4} -1 4\n", 2, "not a FEN or EPD"),
        (f"{E4}\n{E4} hmvc x;\n", 2, "move counters"),
        (f"{E4}\n{E4} {E4}\n", 2, "two positions"),
        (f"{E4}\n8/8/8/8/8/8/8/K7 w - -\n", 2, "a king is missing"),
        (f"{E4}\n4k3/8/8/8/8/8/4P3/4K3 w GB -\n", 2, "castling rights"),
        (f"{E4}\n\x1b[2J\n", 2, r'"\?\[2J"'),
        (SHUFFLED, 1, 'variant = "chess960"'),
        ('[Event "a"]\n\n1. e4 e5\n2. Ke3 *\n', 4, 'cannot play "Ke3"'),
        ("1. e4 *\n\n1. e4 -- 2. d4 *", 3, 'cannot play "--"'),
        ("e2e4 0000 d2d4", 1, "may not pass"),
        ('[Event "a"]\n1. e4 {oh\n\n[Event "b"]\n1. d4 {fine} *', 2, "comment has no"),
        ('[Event "a"]\n1. e4 (1. d4\nd5 *', 2, "variation has no"),
        ('[Event "a"]\n1. e4 e5 2. Nf3 Nc6\n1. d4 d5 *', 3, "move 1 follows move 2"),
        ('[Event "a"]\n[Site "b\n\n1. e4 *', 2, "not a tag"),
        (f'[FEN "{E4}"]\n\n[FEN "{ENDING}"]\n', 3, "a second FEN"),
        ('[Event "a"]\n[FEN "8/8 w - -"]\n*', 2, "not a FEN"),
        ('[Event "a"]\n[Variant "Atomic"]\n1. e4 *', 2, "Atomic"),
        ('[Variant "Fischerandom"]\n*', 1, "Chess960"),
        ("1. e4 *\n*\n", 2, "ends no game"),
        pytest.param(f"{E4}\n{'x' * 2**21}", 2, "longer than 1 MiB", id="endless-line"),
    ],
)
def test_a_bad_entry_is_named_by_file_and_line_before_any_game(book_of, text, line, cause):
    with pytest.raises(InputError, match=rf"book\.txt:{line}: .*{cause}"):
        book_of(text).check(1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no opening"),
        (gzip.compress(EPD.encode(), mtime=0)[:-20], "cannot unpack"),
        (zipped(EPD)[:-30], "cannot unpack"),
        (zipped(EPD, ["a.epd", "b.epd"]), "must hold one file"),
        (b"7z\xbc\xaf\x27\x1c", "packed with 7z"),
        (b"\0" * 20, "entry 2 is cut short"),
        (b"\0" * 32, "no line begins"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused(book_of, content, cause):
    with pytest.raises(InputError, match=cause):
        book_of(content)


def test_a_missing_file_and_an_endless_archive_are_refused(book_of, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"absent\.epd: cannot read"):
        open_book(Openings(file=str(tmp_path / "absent.epd")), "standard", 0)
    monkeypatch.setattr(book_file, "MOST_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to more than"):
        book_of(gzip.compress(EPD.encode()))


@given(st.lists(st.sampled_from([*PGN.split(" "), *'[]{}()"*-;%\n\r\\', "1-0", "1.", "\n\n"]), max_size=30))
def test_any_pgn_text_gives_openings_or_a_named_fault(words):
    data = " ".join(words).encode()
    syntax = PgnSyntax(STANDARD, None)
    games = syntax.split(data)
    assert syntax.measure(data, True)[1] == len(games)
    for _, game in games:
        try:
            opening = syntax.parse(game.decode(), Slips("book"))
        except BadEntry:
            continue
        board = chess.Board(opening.fen or chess.STARTING_FEN)
        assert all(board.push_uci(move) for move in opening.moves)


def test_order_start_and_wrapping(book_of):
    text = "".join(numbered_lines(50))
    assert numbers(book_of(text, start=49), 4) == [49, 50, 1, 2]
    shuffle = numbers(book_of(text, order="random", seed=1))
    assert sorted(shuffle) == list(range(1, 51)) != shuffle
    assert numbers(book_of(text, order="random", seed=1, start=11)) == shuffle[10:] + shuffle[:10]
    assert numbers(book_of(text, order="random", seed=2)) != shuffle
    assert numbers(book_of(f"{ENDING} 0 5", order="random"), 3) == [5, 5, 5]


def test_plies(book_of):
    assert [opening.moves for opening in openings(book_of(PGN, plies=2))] == [("g1f3", "d7d5"), ("e2e4",)]


def test_entries_and_lines_are_counted_across_blocks(book_of):
    lots = random.Random(1)
    epd = "".join(line + lots.choice(["", "\n", "# note\r\n"]) for line in numbered_lines(1500))
    comments = ["", "{a\n\n[%eval 1] *}", "{" + "long\n" * 50 + "}"]
    pgn = "".join(f'[FEN "{line.strip()}"]\n\ne4 {lots.choice(comments)} *\n\n' for line in numbered_lines(1500))
    for text in (epd, pgn):
        book = book_of(text + "Ke9")
        assert numbers(book, 1500) == list(range(1, 1501))
        last_line = text.count("\n") + 1
        with pytest.raises(InputError, match=f":{last_line}: "):
            book.check(1)


def test_a_large_book_is_not_held_in_memory_and_is_checked_where_it_is_used(book_of):
    lines = numbered_lines(200_000)
    lines[150_000] = "bad\n"
    data = "".join(lines).encode()
    book_of(E4)  # Imports are not the book's memory.
    tracemalloc.start()
    book = book_of(data, start=149_991)
    book.check(10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(data) / 10
    with pytest.raises(InputError, match=":150001: "):
        book.check(11)


def test_the_fingerprint_follows_the_content(book_of):
    assert book_of(EPD).fingerprint == book_of(gzip.compress(EPD.encode())).fingerprint
    assert book_of(EPD).fingerprint != book_of(EPD.replace("42", "43")).fingerprint


def test_a_book_that_changes_during_a_run_is_noticed(book_of, tmp_path):
    book = book_of("".join(numbered_lines(2000)))
    (tmp_path / "0" / "book.txt").write_text("".join(reversed(numbered_lines(2000))), encoding="utf-8")
    with pytest.raises(InputError, match="has changed"):
        book.opening(0)


def test_an_opening_that_ends_the_game_is_passed_on_whole(book_of):
    assert len(book_of("1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 *").opening(0).moves) == 8


def test_fen_and_moves_from_the_config():
    def opening(variant="standard", **keys):
        return open_book(Openings(**keys), variant, 0).opening(7)

    assert opening() == Opening()
    assert opening(fen=E4, moves="1... c5 g1f3") == Opening(f"{E4} 0 1", ("c7c5", "g1f3"))
    assert opening("chess960", moves="Nf3 Nf6 g3 g6 Bg2 Bg7 O-O e8g8").moves[-2:] == ("e1h1", "e8h8")
    for keys in ({"fen": "8/8"}, {"moves": "e5"}, {"double_chess960": True}):
        with pytest.raises(InputError, match=rf"openings\.{next(iter(keys))}: "):
            opening(**keys)


def test_chess960_starts():
    single = openings(open_book(Openings(), "chess960", 1))
    assert {opening.fen for opening in single} == {chess.Board.from_chess960_pos(n).fen() for n in range(960)}
    assert single[:9] != openings(open_book(Openings(), "chess960", 2), 9)
    for opening in openings(open_book(Openings(double_chess960=True), "chess960", 1), 20):
        board = chess.Board(opening.fen, chess960=True)
        assert board.is_valid()
        assert board.castling_rights == board.rooks
        assert board.chess960_pos() is None


def polyglot(*lines):
    """A book of (moves, weight), with the moves in Polyglot's own notation."""
    entries = set()
    for moves, weight in lines:
        board = chess.Board()
        for move in map(chess.Move.from_uci, moves.split()):
            entries.add((chess.polyglot.zobrist_hash(board), move.from_square << 6 | move.to_square, weight))
            board.push(move)
    return b"".join(struct.pack(">QHH4x", *entry) for entry in sorted(entries))


def test_polyglot_moves_are_decoded_against_the_board(book_of):
    line = "g1f3 g8f6 g2g3 g7g6 f1g2 f8g7 e1h1 e8h8 f1e1 a7a6 g1f1 a6a5 f1g1 a5a4 g2f1 b7b6 g1g2 b6b5 f1e2"
    with pytest.raises(InputError, match=r'entry \d+: "f1e2" is illegal'):
        book_of(polyglot((line, 1))).check(1)
    line = line.replace("f1e2", "e2e3 b5b4 f1e2 c7c6 e1h1")
    expected = line.replace("e1h1 e8h8", "e1g1 e8g8").split()
    assert list(book_of(gzip.compress(polyglot((line, 1)))).opening(0).moves) == expected


def test_polyglot_lines_follow_seed_and_weights(book_of):
    data = polyglot(("e2e4 e7e5", 3), ("d2d4 d7d5", 1), ("a2a3", 0))
    lines = openings(book_of(data, "book.bin", plies=1), 400)
    counts = Counter(opening.moves for opening in lines)
    assert set(counts) == {("e2e4",), ("d2d4",)}
    assert 260 < counts["e2e4",] < 340
    assert lines == openings(book_of(data, plies=1), 400) != openings(book_of(data, plies=1, seed=1), 400)
    assert len(book_of(polyglot(("g1f3 g8f6 f3g1 f6g8", 1))).opening(0).moves) == 4


def test_public_books(shared_data):
    def book(name, variant="standard"):
        with open_book(Openings(file=str(shared_data / "books" / name)), variant, 0) as opened:
            return openings(opened, opened.size or 1)

    lines = (shared_data / "books" / "openings.epd").read_text(encoding="utf-8").splitlines()
    assert [opening.fen for opening in book("openings.epd")] == lines
    assert book("dfrc.pgn", "chess960")[0] == Opening(SHUFFLED)
    assert book("lasker-trap.bin")[0].moves[-2:] == ("e1e2", "f2g1n")  # It holds Black's moves alone.


def test_public_games_read_as_in_python_chess(shared_data):
    for path in (shared_data / "pgn").iterdir():
        variant = "chess960" if "fischerrandom" in path.name else "standard"
        with path.open(encoding="utf-8") as file, open_book(Openings(file=str(path), plies=60), variant, 0) as book:
            games = [game.mainline_moves() for game in iter(lambda file=file: chess.pgn.read_game(file), None)]
            expected = [tuple(move.uci() for move in moves)[:60] for moves in games]
            if path.name == "chessbase-empty-line.pgn":
                expected = [moves for moves in expected if moves]
            assert [opening.moves for opening in openings(book)] == expected, path.name


def test_a_pgn_book_and_a_round_robin_import_nothing_slow(tmp_path):
    (tmp_path / "book.pgn").write_text(PGN, encoding="utf-8")
    code = (
        "import sys, arbiter.tournament.schedules; from arbiter.tournament.openings import open_book, Openings;"
        "open_book(Openings(file=sys.argv[1]), 'standard', 0).check(1);"
        "print(sorted({'chess.pgn', 'asyncio', 'zipfile', 'networkx'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "book.pgn"], text=True).strip() == "[]"
