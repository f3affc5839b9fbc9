"""The bytes of each format.

The files in accepted/ were read by nnue-pytorch 9f72946, bulletformat cb6a360 and viriformat 1829f8f, which gave back
every position, move, score and result of games.pgn. nnue-pytorch's writer made the same games.binpack from them.
"""

import io
from pathlib import Path

import pytest

from arbiter.formats.pgn.results import read_results
from arbiter.formats.training import binpack
from arbiter.formats.training.export import Export
from arbiter.formats.training.game import PositionFilter
from arbiter.formats.training.sources import from_pgn

ACCEPTED = Path(__file__).with_name("accepted")
GAMES = (ACCEPTED / "games.pgn").read_bytes()


def written(pgn, format_name, **filters):
    export = Export(out := io.BytesIO(), format_name, PositionFilter(**filters))
    export.add_file((from_pgn(game, "") for game in read_results(io.BufferedReader(io.BytesIO(pgn)), "")), "")
    export.finish()
    return out.getvalue()


@pytest.mark.parametrize("name", ["viriformat", "bulletformat", "binpack"])
def test_the_bytes_that_the_formats_own_readers_accepted(each_board, name):
    assert written(GAMES, name) == (ACCEPTED / f"games.{name}").read_bytes()


def test_the_text_that_bulletformat_accepted(each_board):
    assert written(GAMES, "bullet-text").decode() == (ACCEPTED / "games.bullet-text").read_text()


def test_chains_begin_again_after_a_filtered_position(each_board):
    data = written(GAMES, "binpack", checks=True, captures=True, max_score=300)
    assert data == (ACCEPTED / "filtered.binpack").read_bytes()


def test_the_example_of_viriformats_specification(each_board):
    """It differs in two ways. Its mates are 32767, where ours count the plies. And it prints the pieces as `6124 5216`,
    in the order of the squares, though its own reader takes the first of a byte's two pieces from the low bits.
    """
    pgn = b"1. e4 {+0.10/1} e5 {-0.20/1} 2. Qh5 {-0.30/1} Ke7 {-M2/1} 3. Qxe5# {+M1/1} 1-0"
    position = "ffff00000000ffff 1642256100000000 888888889ecaade9 40 00 0100 0000 02 00"
    assert written(pgn, "viriformat") == bytes.fromhex(
        f"{position} 0c070a00 34091400 c309e2ff 3c0dfe7c 2709ff7c 00000000"
    )


@pytest.mark.parametrize(
    ("filters", "scores"),
    [
        ({}, [10, 20, 30, 40, 500, -31996]),
        ({"checks": True}, [10, 20, 30, 40, 500]),
        ({"captures": True}, [10, 20, 40, 500, -31996]),
        ({"max_score": 40}, [10, 20, 30, 40]),
    ],
)
def test_filters(filters, scores):
    pgn = b"1. e4 {0.10/1} d5 {-0.20/1} 2. exd5 {0.30/1} e5 {-0.40/1} 3. Bb5+ {5.00/1} c6 {+M4/1} 0-1"
    assert [int(line.split(b"|")[1]) for line in written(pgn, "bullet-text", **filters).splitlines()] == scores


def test_a_chunk_ends_between_chains(monkeypatch):
    whole, chunks = written(GAMES, "binpack"), []
    monkeypatch.setattr(binpack, "CHUNK_BYTES", 200)
    file = io.BytesIO(written(GAMES, "binpack"))
    while mark := file.read(4):
        assert mark == b"BINP"
        chunks.append(file.read(int.from_bytes(file.read(4), "little")))
    assert len(chunks) > 3
    assert b"".join(chunks) == whole[8:]
