import shlex
import sys

import pytest

from arbiter.compat import cutechess, fastchess

PAIR = f"-engine name=A -engine name=B -each cmd={shlex.quote(sys.executable)} proto=uci tc=1"
BOTH = [
    ("", "-engine"),
    (f"{PAIR} -round 3", '"-round" is not supported; did you mean "-rounds"?'),
    (f"{PAIR} -variant shatranj", '-variant: "shatranj" is not supported'),
    (f"{PAIR} colour=red", 'the key "colour"'),
    (f"{PAIR} option=1", 'the key "option"'),
    (f"{PAIR} option.=1", 'the key "option."'),
    (f"{PAIR} st=-1", "-each st"),
    (f"{PAIR} tc=1e99", "over the limit of 1000 days"),
    (f"{PAIR} tc=hg60+1", "hourglass"),
    (f"{PAIR} tc=fast", '-each tc: cannot read "fast"'),
    (f"{PAIR} cmd=./absent", "absent does not exist"),
    (f"{PAIR} -rounds 0", "-rounds"),
    (f"{PAIR} -rounds 1 2", "it takes one value"),
    (f"{PAIR} -recover yes", "it takes no value"),
    (f"{PAIR} -sprt elo0=5 elo1=0 alpha=0.05 beta=0.05", "elo1"),
    (f"{PAIR} -sprt elo0=nan elo1=0 alpha=0.05 beta=0.05", '"nan" is not a number'),
    (f"{PAIR} -openings file=absent.epd", "absent.epd"),
    (f"{PAIR} -tb absent", "absent"),
]


@pytest.mark.parametrize(
    ("peer", "line", "cause"),
    [
        *((peer, f"{line} -site x", cause) for peer in (cutechess, fastchess) for line, cause in BOTH),
        (cutechess, f"{PAIR} -tournament roundrobin", '"roundrobin"'),
        (cutechess, f"{PAIR} -games 2 -games 2", "twice"),
        (cutechess, f"{PAIR} -draw movecount=3", "it needs movenumber= and score="),
        (cutechess, f"{PAIR} -tournament knockout -rounds 2", "-rounds"),
        (cutechess, f"{PAIR} -resultformat Rank,Mood", '"Mood"'),
        (cutechess, f"{PAIR} -pgnout", "-pgnout"),
        (cutechess, f"{PAIR} -report penta=true", '"-report"'),
        (cutechess, f"{PAIR} conf=Nobody", 'no engine "Nobody"'),
        (cutechess, f"{PAIR} book=a.bin -variant fischerandom", "book: its lines begin at the ordinary start"),
        (cutechess, f"{PAIR} st=0.0005", "0.001 or more"),
        *((cutechess, f"{PAIR} tc={text}", "would misread") for text in ("10+0.1s", "10+0,1", "1:30:00", "5+100ms")),
        (fastchess, f"{PAIR} tc=hg60", "only cutechess-cli has hourglass"),
        (cutechess, "-engine cmd=a -engine cmd=b -each tc=1", "proto="),
        (cutechess, "-engine cmd=a -engine cmd=b -each proto=uci nodes=5", "tc=inf"),
        (fastchess, f"{PAIR} -tournament round-robin", '"round-robin"'),
        (fastchess, f"{PAIR} proto=xboard", '"xboard"'),
        (fastchess, f"{PAIR} st=1", "both tc= and st="),
        (fastchess, f"{PAIR} -games 3 -rounds 3", "-games"),
        (fastchess, f"{PAIR} -pgnout games.pgn nodes=true", '"games.pgn" is not KEY=VALUE'),
        (fastchess, f"{PAIR} -pgnout games.pgn short", '"short"'),
        (fastchess, f"{PAIR} -randomseed 5", "it takes no value"),
        (fastchess, f"{PAIR} -debug", "use -log"),
        (fastchess, f"{PAIR} --compliance engine", "must come first"),
        (fastchess, "--compliance", "name the engine"),
        (fastchess, f"{PAIR} -variant fischerandom", "needs a book"),
        (fastchess, f"{PAIR} -concurrency 4000", "-force-concurrency"),
        (fastchess, f"{PAIR} -use-affinity 3-1", '"3-1"'),
        (fastchess, f"{PAIR} -pgnout match_line=(", "not a regular expression"),
        (fastchess, "-config file=book.epd", "cannot read book.epd"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(peer, line, cause, capfd, folder):
    assert peer.main(shlex.split(line)) == 1
    assert cause in capfd.readouterr().err
    assert [path.name for path in folder.iterdir()] == ["book.epd"]


@pytest.mark.parametrize("peer", [cutechess, fastchess])
def test_version_and_help_say_who_we_are(peer, capsys):
    for flag in ("-version", "--version", "-v", "-help"):
        assert peer.main([flag]) == 0
        text = capsys.readouterr().out
        assert "Chess Arbiter" in text
    assert "--to-config" in text
