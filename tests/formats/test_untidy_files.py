"""Books and suites as people have them: with slips, in untidy PGN, or with little in them but blanks."""

import bz2
import gzip
import io
import lzma
import struct

import chess
import chess.polyglot
import pytest

from arbiter.cli.main import main
from arbiter.config.tables.openings import Openings
from arbiter.errors import InputError
from arbiter.formats import limits, unpacking
from arbiter.formats.pgn.results import read_results
from arbiter.formats.slips import Slips
from arbiter.play.spec import Opening
from arbiter.rules.variant import STANDARD
from arbiter.testing.epd import read_puzzles
from arbiter.tournament.openings import open_book
from arbiter.tournament.seeded_hash import shuffled
from tests.tournament.test_openings import zipped

ROOK = "6k1/5ppp/8/8/8/8/8/R3K3 w"
ODDS = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NBQKBNR w"
PLAYERS = (
    '[[players]]\nname = "a"\nbuiltin = "search"\n[[players]]\nname = "b"\nbuiltin = "search"\n[time]\ndepth = 2\n'
)


@pytest.fixture
def read_book(tmp_path):
    def read_book(content, count=None, variant="standard", **keys):
        (tmp_path / "book").write_bytes(content.encode() if isinstance(content, str) else content)
        with open_book(Openings(file=str(tmp_path / "book"), **keys), variant, 5) as book:
            return [book.opening(index) for index in range(count or book.size)], book.slips.take_warning()

    return read_book


@pytest.mark.parametrize(
    ("line", "fen", "slip"),
    [
        (f"{ROOK} Q - - bm Ra8;", f"{ROOK} Q - 0 1", "a stray dash"),
        (f"{ROOK} - - - 3 9", f"{ROOK} - - 3 9", "a stray dash"),
        (f"{ROOK} - - 3 9 -; id a", f"{ROOK} - - 3 9", "a stray dash"),
        (f"{ROOK} - -3 9", f"{ROOK} - - 3 9", "no space before"),
        (f"{ROOK} - - 3 9\0\n\0", f"{ROOK} - - 3 9", "stray bytes"),
        (f"{ROOK} - - 3 9 \ufffd", f"{ROOK} - - 3 9", "stray bytes"),
        (f"position fen {ROOK} Q - 3 9", f"{ROOK} Q - 3 9", 'the word "fen"'),
        (f"{ROOK.replace(' ', '/ ')} Q -", f"{ROOK} Q - 0 1", "a slash after"),
        (f"{ODDS} kqK -", f"{ODDS} Kkq - 0 1", "Black's castling rights"),
        (f"{ODDS} K--q -", f"{ODDS} Kq - 0 1", "a stray dash"),
        (f"{ODDS} ---- -", f"{ODDS} - - 0 1", "a stray dash"),
        (f"{ROOK} Q -bm Ra8;", f"{ROOK} Q - 0 1", "no space before an opcode"),
        (f"{ODDS} KQkq -", f"{ODDS} Kkq - 0 1", "a castling right"),
        (f'[FEN "{ODDS} KQkq - 0 1"]\n*', f"{ODDS} Kkq - 0 1", "a castling right"),
        ("2r1k2r/8/8/8/8/8/8/R4RK1 w q -", "2r1k2r/8/8/8/8/8/8/R4RK1 w - - 0 1", "a castling right"),
        (f"{ROOK} - e6", f"{ROOK} - - 0 1", "an en passant square"),
        ('[FEN ""]\n*', None, "an empty FEN"),
    ],
)
def test_a_slip_in_a_book_is_read_with_a_warning(read_book, line, fen, slip):
    openings, warning = read_book(f"\n{line}\n{line}\n", format="pgn" if "FEN" in line else "epd")
    assert openings == [Opening(fen)] * 2
    assert warning.count(slip) == warning.count("first at line 2") == 1


@pytest.mark.parametrize("result", ["1\u20130", "0\u20131", "\u00bd\u2013\u00bd", "1/2", "1 - 0", "0 - 1", "1/2 - 1/2"])
def test_typeset_move_numbers_and_results_are_read(read_book, result):
    game = f'[Event "a"]\n\n1. e4 {{best}} 1\u2026e5 2. Nf3 {result}\n\n'
    assert read_book(game * 2)[0] == [Opening(None, ("e2e4", "e7e5", "g1f3"))] * 2


def test_a_loose_result_does_not_join_two_openings(read_book):
    with pytest.raises(InputError, match='cannot play "1/2"'):
        read_book("e4 e5 1/2 d4 d5\n")


def test_a_chess960_book_loses_only_its_stale_right(read_book):
    start = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNN1KR w"
    assert read_book(f"{start} HFhf -", variant="chess960")[0] == [Opening(f"{start} Kkq - 0 1")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq -", "chess960"),
        ("nrbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/NRBQKBNR w KQkq -", "chess960"),
        ("rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR w KQkq e3", "en passant"),
        (f"{ROOK} - - -1 4", "not a FEN"),
    ],
)
def test_what_leaves_a_doubt_is_refused(read_book, line, cause):
    with pytest.raises(InputError, match=f"book:1: .*{cause}"):
        read_book(line)


@pytest.mark.parametrize(
    "rest",
    [
        '- - - bm Ra8; id "a";',
        '- - bm Ra8#; - id "a";',
        "- - ; bm Ra8 + ! ; id a\0",
        "KQ - bm Ra8; id a",
        "- bm Ra8; id a",
        '- - bm Ra8 id "a";',
        '- - bm Ra8; id "a;',
    ],
)
def test_a_slip_in_a_suite_is_read_with_a_warning(tmp_path, rest):
    (tmp_path / "a.epd").write_text(f"{ROOK} {rest}\n", encoding="utf-8")
    [puzzle], faults = read_puzzles(str(tmp_path / "a.epd"), STANDARD, slips := Slips("a.epd"))
    assert (puzzle.name, puzzle.best, faults) == ("a", (chess.Move.from_uci("a1a8"),), [])
    assert "first at line 1" in slips.take_warning()


@pytest.mark.parametrize(
    ("command", "table"),
    [
        ("test", '[suite]\nfile = "a.epd"'),
        ("check", '[openings]\nfile = "a.epd"'),
        ("run", '[match]\ngames = 4\n[openings]\nfile = "a.epd"'),
    ],
)
def test_a_file_gets_one_warning(tmp_path, capfd, command, table):
    (tmp_path / "a.epd").write_text(f"{ROOK} KQ - bm Ra8;\n{ROOK} - - - bm Ra8;\n" * 2, encoding="utf-8")
    (tmp_path / "a.toml").write_text(PLAYERS + table, encoding="utf-8")
    assert main([command, str(tmp_path / "a.toml")]) == 0
    [warning] = [line for line in capfd.readouterr().err.splitlines() if "slips" in line]
    assert "(first at line 1), a stray dash (first at line 2)" in warning


@pytest.mark.parametrize("capture", ["exd6ep", "exd6e.p.", "exd6 ep", "exd6 e.p.", "exd6ep+", "e5xd6ep!", "exd6 e.p"])
def test_the_mark_of_en_passant(read_book, capture):
    [opening], warning = read_book(f"1. e4 a6 2. e5 d5 3. {capture} a5 *")
    assert (opening.moves[-2:], warning) == (("e5d6", "a6a5"), None)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "game",
    [
        '[Event\n"a"]\n[Opening "b c"]\n\n1. e4 e5 *',
        '[Event "a"]\n[Opening "b\nc"]\n[Site "d"]\n\n1. e4 e5 *',
        '[\nOpening "b c"\n]\n[Result\n"1-0"]\n\n1. e4 e5 1-0',
        '[Opening "b c"]\n\n1. e4 (1. d4 d5 (1... f5 *) 1/2-1/2 {even}\n)\ne5 *',
    ],
)
def test_an_untidy_game_is_one_opening(read_book, game, newline):
    expected = Opening(None, ("e2e4", "e7e5"), (("Opening", "b c"),))
    assert read_book(f"{game}\n\n{game}\n".replace("\n", newline)) == ([expected] * 2, None)


@pytest.mark.parametrize("order", ["sequential", "random"])
@pytest.mark.parametrize(
    ("plain", "untidy"),
    [
        ('[FEN "@"]\n*\n', '[Site\n"a"]\n[FEN "@"]\n*\n'),
        ('[FEN "@"]\n*\n', '[FEN "@"]\n(Ra8 1-0) *\n'),
        ("@\n", "\0\n@\n"),
    ],
)
def test_a_large_book_keeps_the_order_in_which_each_piece_counted(read_book, plain, untidy, order):
    text = "".join((untidy if n in (3, 900) else plain).replace("@", f"{ROOK} - - 0 {n}") for n in range(1, 1101))
    pieces = [1, 2, None, *range(3, 900), None, *range(900, 1101)]
    places = [(place + 9) % 1102 for place in range(1102)]
    expected = [pieces[shuffled(place, 1102, 5, "openings") if order == "random" else place] for place in places]
    openings, _ = read_book(text, order=order, start=10)
    assert [int(opening.fen.split()[-1]) for opening in openings] == list(filter(None, expected))


@pytest.mark.parametrize("key", [b"a\n1.bcde", b'a\r[b"cde', b"\0a\0bcdef", b"\n1 .abcd"])
def test_a_polyglot_key_may_spell_anything(read_book, key):
    e4 = struct.pack(">QHH4x", chess.polyglot.zobrist_hash(chess.Board()), chess.E2 << 6 | chess.E4, 1)
    assert read_book(b"".join(sorted([e4, key + e4[8:]])), 1)[0] == [Opening(moves=("e2e4",))]


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
@pytest.mark.parametrize(
    ("limit", "filler", "cause"),
    [
        ((limits, "_SPARE_LINES"), b"\n", "hardly an entry"),
        ((limits, "_SPARE_LINES"), b"#\n", "hardly an entry"),
        ((unpacking, "_ALWAYS_UNPACKED_BYTES"), b"#", "500 times its size"),
    ],
    ids=["blank", "remarks", "ratio"],
)
def test_a_file_of_filler_is_refused(read_book, tmp_path, monkeypatch, capsys, pack, limit, filler, cause):
    monkeypatch.setattr(*limit, 1000)
    for kind in ("epd", "pgn"):
        with pytest.raises(InputError, match=cause):
            read_book(pack(filler * (600_000 // len(filler))), format=kind)
    path = str(tmp_path / "book")
    assert cause in read_puzzles(path, STANDARD)[1][0]
    assert main(["report", path]) == main(["unwinnable", path]) == 2
    assert capsys.readouterr().err.count(cause) == 2


def test_endless_results_lines_and_faults_are_refused(tmp_path, capsys):
    for piece in (b"* ", b'[a "b"]\n'):
        with pytest.raises(InputError, match="100,000 tags, results"):
            list(read_results(io.BufferedReader(io.BytesIO(piece * 110_000)), "a"))
    for text, cause in [("x" * 2**21, ":1: this entry is longer"), ("x\n" * 20_000, "beyond line 10000")]:
        (tmp_path / "a").write_text(text, encoding="utf-8")
        assert main(["unwinnable", str(tmp_path / "a")]) == 2
        assert cause in capsys.readouterr().err
