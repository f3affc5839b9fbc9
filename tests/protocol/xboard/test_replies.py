import pytest

from arbiter.protocol.search import Info, Score
from arbiter.protocol.xboard.features import Features
from arbiter.protocol.xboard.replies import Claim, Error, IllegalMove, Move, OfferDraw, Pong, Resign, Tell, parse
from arbiter.protocol.xboard.results import parse_doubtful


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


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("resign { no way out }", Resign()),
        ("resign{mated}", Resign()),
        ("resign.\x00", Resign()),
        ("1-0{White mates}", Claim("1-0", "White mates")),
        ("0-1 White resigns", Claim("0-1", "White resigns")),
        ("1/2 { Stalemate }", Claim("1/2-1/2", "Stalemate")),
        ("White resign", Claim("0-1", "White resign")),
        ("Black mates {Qh4}", Claim("0-1", "Black mates {Qh4}")),
        ("computer resigns the game", Claim("loss", "computer resigns the game")),
        ("game is a draw by the 50 move rule", Claim("1/2-1/2", "game is a draw by the 50 move rule")),
        *(
            (line, OfferDraw())
            for line in ("offer draw {dead}", "I offer a draw.", "Crafty offers a draw", "draw offer")
        ),
        ("move ... e7e5", Move("e7e5")),
        ("1. ... e7e5 (book)", Move("e7e5")),
        ("1... ... e7e5", Move("e7e5")),
        ("Illegal Move: e2e5", IllegalMove("e2e5")),
        ("Illegal move (no matching move)e2e5", IllegalMove("e2e5", "no matching move")),
        ("illegal move", IllegalMove("")),
        ("Error: unknown command: sd", Error("unknown command", "sd")),
        ("Unknown command sd 4", Error("Unknown command", "sd 4")),
    ],
)
def test_forms_that_other_controllers_accept(line, reply):
    assert parse(line) == reply


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("1-0 White mates", "1-0"),
        ("1/2-1/2 (repetition)", "1/2-1/2"),
        ("resign no way out", "loss"),
        ("White resigns the game", "0-1"),
        ("White mates in 3", "1-0"),
        ("Black wins", "0-1"),
        ("computer mates in 5", "win"),
        ("opponent mates in 2", "loss"),
        ("checkmate is near", "mate"),
        ("Draw by repetition", "1/2-1/2"),
        ("Drawn game!", "1/2-1/2"),
        ("The game is a draw.", "1/2-1/2"),
        ("White is thinking", None),
        ("White (1) : ", None),
        ("Draw score: 0", None),
        ("Draw by repetition avoided", None),
        ("draw offer declined", None),
        ("Opponent offers a draw", None),
        ("resign threshold is 900", None),
        ("resign -900", None),
        ("1-0-3 so far", None),
        ("1. ... e5 2. Nf3 Nc6", None),
    ],
)
def test_what_may_be_a_remark_is_no_certain_reply(line, result):
    claim = parse_doubtful(line)
    assert (parse(line), claim and claim.result) == (None, result)
