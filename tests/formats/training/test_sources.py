"""What the scores of each kind of input mean, and which games give no data."""

import io

import pytest
from msgspec.structs import replace

from arbiter.config.tables.output import Output
from arbiter.formats.pgn.results import read_results
from arbiter.formats.pgn.writer import render
from arbiter.formats.training.export import Export
from arbiter.formats.training.game import LeftOut, PositionFilter
from arbiter.formats.training.sources import from_pgn, from_record
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.variant import CHESS960
from tests.formats.test_pgn_writer import MATE
from tests.support.boards import STARTS
from tests.support.training import scored_game


def read(text, **options):
    (game,) = read_results(io.BufferedReader(io.BytesIO(text.encode())), "x.pgn")
    return from_pgn(game, "x.pgn", **options)


@pytest.mark.parametrize(
    ("moves", "scores"),
    [
        # These are cutechess, fastchess and OpenBench, each with its way to say that there is no score.
        ("1. e4 {book} e5 {-0.29/12 0.31s} 2. Nf3 {0.10s} Nc6 {+M3/5 0s, Black wins}", [None, -29, None, 31997]),
        ('1. e4 {0.00/0 0.001s} e5 {-M4/7 0.1s, n=5, pv="e7e5"} 2. Nf3 {0.00/3 0.1s}', [None, -31996, 0]),
        ('[ScaleFactor "1.0"]\ne4 {+0.45/4} e5 {unknown} Nf3 {+1.15/4 0.007s, n=473, sd=10}', [45, None, 115]),
        # Lichess's scores are from White's side, for the position after the move.
        ("1. e4 { [%eval 0.2] } 1... e5?! { [%eval #2] } 2. Nf3 { [%eval #1] } 2... Nc6", [None, -20, 31997, -31998]),
        ("1. e4 {[%eval 0.2,20]} e5 {Bad.} {[%eval -1.5,20]} (1... c5 {[%eval 9.0]}) 2. Nf3", [None, -20, -150]),
        # Ours are from White's side, for the position before the move.
        ("1. e4 {[%eval 0.20,3] [%emt 0:00:01]} e5 {[%eval #-2,3] [%emt 0:00:01]}", [20, 31997]),
        ('[Ending "agreement"]\n1. e4 {[%eval 0.20]} e5 {[%eval 0.31]}', [20, -31]),
        ("{Intro} 1. e4 $1 {+0.10/1} (1. d4 {+9.00/1}) e5 ; {+8.00/1}\n2. \u2658f3 {+999.00/1}", [10, None, 30_000]),
        ("1. e4 ; +5.00/1\ne5 {+0.10/1} 2. Nf3 {1/2 a point}", [None, 10, None]),
    ],
)
def test_scores_are_the_movers_before_the_move(moves, scores):
    assert read(f"{moves} 1/2-1/2").scores == scores


def test_scores_from_whites_side():
    assert read("1. e4 {+0.10/1} e5 {+0.20/1} 2. d4 {-M4/1} d5 {-M3/1} 0-1", white_scores=True).scores == [
        10, -20, -31996, 31997,
    ]  # fmt: skip


@pytest.mark.parametrize("comments", ["cutechess", "commands"])
@pytest.mark.parametrize("start", [0, 4, 11])
def test_our_pgn_gives_what_the_store_gives(comments, start):
    record = scored_game(start, *STARTS[start], 30, odd_share=0.4)
    stored, printed = from_record(record, ""), read(render(record, Output(comments=comments, details=("nodes",))))
    assert (printed.moves, printed.scores, printed.result) == (stored.moves, stored.scores, stored.result)
    assert (printed.board.fen(), printed.board.variant) == (stored.board.fen(), stored.board.variant)


def test_chess960_without_its_tag():
    game = read('[FEN "qrk4r/8/8/8/8/8/8/R4KRQ w GAhb - 0 1"]\n1. O-O {0.10/1} 1-0')
    assert (game.board.variant, game.moves) == (CHESS960, [5 | 6 << 6 | 2 << 14])


@pytest.mark.parametrize(
    ("text", "reason", "detail"),
    [
        ("1. e4 {0.10/1} *", "unfinished", ""),
        ("1. e4 {0.10/1 1s, Black loses on time} 1-0", "forfeited", ""),
        ('[Termination "Time forfeit"]\n1. e4 {0.10/1} 1/2-1/2', "forfeited", ""),
        ("1. e4 {0.10/1 1s, Black makes an illegal move: a1a1} 1-0", "forfeited", ""),
        ('[Variant "Atomic"]\n1. e4 {0.10/1} 1-0', "variant", "Atomic"),
        ('[Variant "shogi"]\n1. e4 {0.10/1} 1-0', "variant", "shogi"),
        ("1. e4 e5 1-0", "unscored", ""),
        ("1. e4 {[%eval 25,12]} e5 {[%eval 30,12]} 1-0", "unscored", ""),
        ("1. e4 {0.10/1} e5 {0.10/1} 2. Sf3 {0.10/1} 1-0", "damaged", 'x.pgn, line 1: cannot play "Sf3" at move 2'),
        ("1. e4 {0.10/1} -- {0.10/1} 1-0", "damaged", 'cannot play "--" at move 1'),
        ('[Result "1-0"]\n1. e4 {0.10/1} 0-1', "damaged", "Result tag"),
        ('[Result "1-0"]\n1. e4 {0.10/1} e5 {0.1', "damaged", 'no "}"'),
        ("1. f3 {0.10/1} e5 2. g4 Qh4# 1-0", "damaged", "the side that mates must win"),
        ('[FEN "8/8/8/8/8/8/8/K7 w - - 0 1"]\n1. Ka2 {0.10/1} 1-0', "damaged", "a king is missing"),
    ],
)
def test_games_that_are_left_out(text, reason, detail):
    left_out = read(text)
    assert left_out.reason == reason
    assert detail in left_out.detail


def test_stored_games_that_are_left_out():
    assert from_record(replace(MATE, outcome=Outcome(Ending.TIME, None, True)), "") == LeftOut("forfeited")
    assert from_record(replace(MATE, outcome=Outcome(Ending.ABORTED)), "") == LeftOut("unfinished")
    assert from_record(replace(MATE, variant="atomic"), "") == LeftOut("variant", "atomic")


def test_a_file_with_no_game_is_named():
    export = Export(io.BytesIO(), "viriformat", PositionFilter())
    export.add_file([], "data.toml")
    export.add_file([LeftOut("unfinished")], "games.pgn")
    assert export.counts.warnings == ["no game was found in data.toml"]
