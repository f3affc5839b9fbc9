import pytest

from arbiter.protocol.search import Info, Score
from arbiter.protocol.xboard.features import Features
from arbiter.protocol.xboard.replies import Claim, Error, IllegalMove, Move, OfferDraw, Pong, Resign, Tell, parse


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("move e7e5", Move("e7e5")),
        ("move O-O", Move("O-O")),
        ("pong 12", Pong(12)),
        ("resign", Resign()),
        ("offer draw", OfferDraw()),
        ("0-1 {White resigns}", Claim("0-1", "White resigns")),
        ("1-0 {White Mates}", Claim("1-0", "White Mates")),
        ("1/2-1/2 {Draw by repetition}", Claim("1/2-1/2", "Draw by repetition")),
        ("Illegal move: computer", IllegalMove("computer")),
        ("Illegal move (in check): e1g1", IllegalMove("e1g1", "in check")),
        ("Error (unkown command): post", Error("unkown command", "post")),
        ("Error (Illegal move or unknown command): e2e5", Error("Illegal move or unknown command", "e2e5")),
        ("tellics say 1-0 {White mates}", Tell("tellics", "say 1-0 {White mates}")),
        ("# move e2e4", Tell("#", "move e2e4")),
        ("feature done=1", Features((("done", "1"),))),
    ],
)
def test_wire_form(line, reply):
    assert reply.line() == line
    assert parse(line) == reply


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("move e2e4 \r", Move("e2e4")),
        ("move e2e4\x00", Move("e2e4")),
        ("3. ... e7e5", Move("e7e5")),
        ("12 ... Nf3", Move("Nf3")),
        ("Illegal move:e2e5", IllegalMove("e2e5")),
        ("illegal move e2e5", IllegalMove("e2e5")),
        ("Invalid move: draw", IllegalMove("draw")),
        ("\ufefffeature done=0", Features((("done", "0"),))),
        ("1-0", Claim("1-0")),
        (" 1     15        0          3 d7d5", Info(Score(15), 1, nodes=3, time_ms=0, pv="d7d5")),
    ],
)
def test_lenient_reading(line, reply):
    assert parse(line) == reply


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("White resigns", "0-1"),
        ("Black resigns", "1-0"),
        ("computer resigns", "loss"),
        ("White", "1-0"),
        ("Black mates!", "0-1"),
        ("computer mates", "win"),
        ("opponent mates", "loss"),
        ("checkmate", "mate"),
        ("Draw", "1/2-1/2"),
        ("game is a draw\r", "1/2-1/2"),
    ],
)
def test_old_results(line, result):
    assert parse(line).result == result


@pytest.mark.parametrize(
    "line",
    [
        "",
        "1. e2e4",  # GNU Chess echoes what it receives...
        "My move is : e7e5",  # ...and repeats what it plays.
        "Chess",
        "[ white, 1 ]",
        "#[Chess] 0w>",
        "Sjeng: ",
        "Time for move : 100",
        "8 | *R | *N | *B | *Q | *K | *B | *N | *R |",
        " 6\x1b[1m\x1b[46m  \x1b[45m  \x1b[0m",
        "* * * Welcome * * *",
        "White is thinking",
        "I did not offer a draw",
        "resign threshold is 900",
        "move",
        "pong",
    ],
)
def test_noise(line):
    assert parse(line) is None
