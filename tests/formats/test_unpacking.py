"""Every reader takes every packing."""

import bz2
import gzip
import lzma
import os
import tarfile

import pytest

from arbiter.cli.main import main
from arbiter.config.tables.openings import Openings
from arbiter.errors import InputError
from arbiter.rules.variant import STANDARD
from arbiter.testing.epd import read_puzzles
from arbiter.tournament.openings import open_book
from tests.formats.test_pgn_results import zipped

FEN = "6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1"
PACKINGS = [bytes, gzip.compress, bz2.compress, lzma.compress, lambda data: zipped(data, ["a/file", "a/.hidden"])]


@pytest.mark.parametrize("pack", PACKINGS, ids=["plain", "gzip", "bzip2", "xz", "zip"])
def test_books_suites_reports_and_unwinnable_read_a_packed_file(tmp_path, capsys, pack):
    epd, pgn = tmp_path / "positions", tmp_path / "games"
    epd.write_bytes(pack(f"// A remark\n{FEN} bm Ra8#;\n".encode()))
    pgn.write_bytes(pack(f'[White "a"]\n[Black "b"]\n[FEN "{FEN}"]\n\n1. Ra8# 1-0\n'.encode()))
    for path in (epd, pgn):
        with open_book(Openings(file=str(path)), "standard", 0) as book:
            assert (book.size, book.opening(0).fen) == (1, FEN)
    [puzzle], faults = read_puzzles(str(epd), STANDARD)
    assert (puzzle.fen, faults) == (FEN, [])
    assert main(["unwinnable", str(epd), "--nodes", "100"]) == main(["report", str(pgn)]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("W")
    assert "1 game: White won 1" in printed


def test_a_suite_that_is_cut_short_is_a_fault(tmp_path):
    path = tmp_path / "suite.epd.xz"
    path.write_bytes(lzma.compress(f"{FEN} bm Ra8#;\n".encode())[:-20])
    puzzles, [fault] = read_puzzles(str(path), STANDARD)
    assert (puzzles, fault.startswith(f"cannot unpack {path}")) == ([], True)


@pytest.mark.parametrize("mode", ["w", "w:gz"])
@pytest.mark.parametrize("form", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_a_tar_archive_is_refused_by_name(tmp_path, mode, form):
    (tmp_path / "book.epd").write_text(f"{FEN}\n", encoding="utf-8")
    with tarfile.open(tmp_path / "books", mode, format=form) as archive:
        archive.add(tmp_path / "book.epd")
    with pytest.raises(InputError, match="is a tar archive"):
        open_book(Openings(file=str(tmp_path / "books")), "standard", 0)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no /dev/zero")
def test_a_device_without_an_end_is_no_book():
    with pytest.raises(InputError, match="it is a device"):
        open_book(Openings(file="/dev/zero"), "standard", 0)
