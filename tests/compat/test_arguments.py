"""Each expected value is what the peer makes of the same words, unless the test says that the peer refuses them."""

import json
import os
import re
import shlex

import pytest

from arbiter.compat.cutechess.options import read_options
from arbiter.compat.fastchess.options import read_settings
from arbiter.compat.fastchess.translation import adjust_settings, translate
from arbiter.errors import InputError
from arbiter.play.plan import player_specs
from tests.support.matches import arbiter

PAIR = "-engine name=A -engine name=B -each cmd=engine proto=uci"
ONE_GAME = "-rounds 1 -games 1 -maxmoves 2"
posix_only = pytest.mark.skipif(os.name == "nt", reason="the peers leave this to Windows")


def read(peer, line):
    """Returns the config and the notes."""
    if peer == "cutechess":
        options = read_options(shlex.split(line), find_programs=False)
        return options.config, options.notes
    settings = read_settings(shlex.split(line), notes := [])
    adjust_settings(settings, notes)
    return translate(settings, notes, find_programs=False), notes


def limits(peer, words):
    return player_specs(read(peer, f"{PAIR} {words}")[0])[0].time


CLOCKS = {
    "tc=inf/10+0.1": "10+0.1",
    "tc=40/1:90": "40/150",
    "tc=0.5:30+1": "60+1",
    "tc=1e1+5e-02": "10+0.05",
    "tc=8.123456+0.0812345": "8.123+0.081",
    "tc=.5+1.": "0.5+1",
    "tc=inf nodes=5": "5 nodes",
    "st=0.0999": "0.099/move",
    "tc=3min+2s": "180+2",  # Both peers refuse this.
}


@pytest.mark.parametrize(
    ("peer", "words", "expected"),
    [
        *((peer, *row) for peer in ("cutechess", "fastchess") for row in CLOCKS.items()),
        *(("cutechess", f"tc={moves}/10+0.1", "10+0.1") for moves in ("0", "", "-1", "all", "infinite")),
        ("cutechess", "tc=40/2:+", "40/120"),
        ("cutechess", "'tc=10+0.1\r' 'depth=3\r'", "10+0.1, depth 3"),
        ("cutechess", "tc=inf", "no limit"),
        ("cutechess", "st=1 tc=inf", "no limit"),
        ("cutechess", "st=1 tc=10", "1/move"),
        ("fastchess", "tc=infinite/1:30s+0.1s", "90+0.1"),
        ("fastchess", "tc=0.0+0.00 plies=4", "depth 4"),
        ("fastchess", "tc=0+1", "0+1"),
        ("fastchess", "st=1 tc=10", "10"),
        ("fastchess", "tc=inf st=2s", "2/move"),
    ],
)
def test_time_controls(peer, words, expected):
    assert str(limits(peer, words)) == expected


def test_a_later_tc_undoes_the_margin_in_fastchess_alone():
    for peer, words, margin_ms in [
        ("cutechess", "timemargin=50 tc=1", 50),
        ("fastchess", "tc=1 timemargin=50", 50),
        ("fastchess", "timemargin=50 tc=1", 0),
    ]:
        assert limits(peer, words).margin_ns == margin_ms * 10**6
        assert any("undoes" in note for note in read(peer, f"{PAIR} {words}")[1]) == (not margin_ms)


def test_cutechess_takes_empty_words_and_keys_without_values():
    config, _ = read("cutechess", f"{PAIR} tc=1 '' =x arg arg=a=b book ponder=false option.A.b.=c=d option.Clear")
    player = config.players[0]
    assert (player.command[1:], player.ponder, player.options) == (("", "a=b"), True, {"A.b.": "c=d", "Clear": ""})


def test_a_saved_option_is_set_even_if_it_equals_the_saved_default(folder):
    option = {"name": "Hash", "type": "spin", "value": 32, "default": 32}
    saved = [{"name": "S", "command": "engine", "protocol": "uci", "options": [option]}]
    (folder / "engines.json").write_text(json.dumps(saved), encoding="utf-8")
    assert read("cutechess", "-engine conf=S -engine conf=S -each tc=1")[0].players[0].options == {"Hash": 32}


@posix_only
@pytest.mark.parametrize(
    ("peer", "words", "place"),
    [("cutechess", "", "."), ("cutechess", "dir=.", "bin"), ("fastchess", "", "bin"), ("fastchess", "dir=.", "bin")],
)
def test_a_bare_command_that_is_both_here_and_on_the_path(folder, monkeypatch, peer, words, place):
    (folder / "bin").mkdir()
    for path in (folder / "engine", folder / "bin" / "engine"):
        path.touch(0o755)
    monkeypatch.setenv("PATH", str(folder / "bin"))
    config, notes = read(peer, f"{PAIR} tc=1 {words}")
    assert config.players[0].command == (str(folder / place / "engine"),)
    assert any("write ./engine" in note for note in notes) == (place == "bin")


@posix_only
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("""-a  --b="c d" 'e "f"' g""", ("-a", "--b=c d", 'e "f"', "g")),
        ('a "" b "c d', ("a", "b", "c d")),
        (r'\"a b\" "c\" d"', (r"\"a", r"b\"", r"c\" d")),
    ],
)
def test_fastchess_splits_args(text, words):
    assert read("fastchess", f"{PAIR} tc=1 {shlex.quote(f'args={text}')}")[0].players[0].command[1:] == words


def test_fastchess_flags_that_depend_on_their_order(folder):
    def settings(line):
        return read_settings(line.split(), [])

    (folder / "saved.json").write_text('{"rounds": 9}', encoding="utf-8")
    assert settings("-variant fischerandom -variant standard").variant == 1
    assert settings("-rounds 5 -config discard=true").rounds == 2
    assert settings("-rounds 5 -config file=saved.json -config discard=true").rounds == 5
    assert settings("-randomseed -srand 7").seed == 7
    assert len({settings("-srand 7 -randomseed").seed for _ in range(4)}) > 1


def test_older_spellings_of_fastchess():
    old = read_settings(shlex.split("-pgnout a.pgn min -epdout a.epd --force-concurrency"), [])
    assert (old.pgn.file, old.pgn.min, old.epd.file, old.force_concurrency) == ("a.pgn", True, "a.epd", True)


def test_what_weather_factory_passes_and_reads(fastchess):
    start = "-config discard=true outname=tuner.json -output format=cutechess"
    rest = "-openings file=book.epd format=epd order=random plies=16 -repeat 2 -games 2 -rounds 1 -pgnout out.pgn"
    done = fastchess.run(f"{start} {fastchess.mocks(clock='tc=50.0+0.5')} -recover -maxmoves 1 {rest}")
    assert (done.returncode, fastchess.read().count("[Event ")) == (0, 2)
    # It stops reading at the first blank line.
    assert re.search(r"Score of A vs B: 0 - 0 - 2 .*\nElo difference: -?0.00 \+", done.stdout.split("\n\n")[0])


def test_a_book_without_a_format_is_detected(cutechess, folder):
    (folder / "book.txt").write_text("4k3/pp6/8/8/8/8/PP6/K7 w - - 7 31\n", encoding="utf-8")
    cutechess.run(f"{cutechess.mocks()} {ONE_GAME} -openings file=book.txt -pgnout out.pgn")
    assert '[FEN "4k3/pp6/8/8/8/8/PP6/K7 w - - 0 1"]' in cutechess.read()


def test_chess960_needs_a_book_with_positions(folder):
    line, book = f"{PAIR} tc=1 -variant fischerandom -openings file=book.pgn", folder / "book.pgn"
    book.write_text('[Event "?"]\n\n1. e4 *\n', encoding="utf-8")
    with pytest.raises(InputError, match="fischerandom needs FEN tags"):
        read("cutechess", line)
    book.write_text('[FEN "nrkbrnbq/pppppppp/8/8/8/8/PPPPPPPP/NRKBRNBQ w KQkq - 0 1"]\n\n1. e4 *\n', encoding="utf-8")
    assert read("cutechess", line)[0].rules.variant == "chess960"


def test_cutechess_plays_without_any_limit_and_so_does_its_config(cutechess, folder):
    line = f"{cutechess.mocks(f'log={folder}/heard', clock='tc=inf')} {ONE_GAME}"
    done = cutechess.run(line)
    assert "1/2-1/2 {Draw by adjudication: maximal game length}" in done.stdout
    assert "A has tc=inf without nodes= or depth=" in done.stderr
    (folder / "match.toml").write_text(cutechess.run(f"{line} --to-config").stdout, encoding="utf-8")
    assert arbiter("run", str(folder / "match.toml")).returncode == 0
    assert re.findall("(?m)^go.*", cutechess.read("heard")) == ["go infinite"] * 4


def test_cutechess_option_warnings(cutechess):
    options = "option.Mood=1 option.Hash=0 'option.Style=very wild' option.Ponder=false option.Clear"
    done = cutechess.run(f"{cutechess.mocks()} {options} {ONE_GAME}")
    assert done.stderr.splitlines()[:5] == [
        "Warning: A doesn't have option Mood",
        "Warning: Invalid value for option Hash: 0",
        "Warning: option.Style=very wild is set for A, though cutechess-cli would leave it out",
        "Warning: option.Ponder=false is set for A, though cutechess-cli would leave it out",
        "Warning: B doesn't have option Mood",
    ]


def test_fastchess_option_warnings(fastchess):
    done = fastchess.run(f"{fastchess.mocks()} option.Hash=big option.style=Solid {ONE_GAME}")
    assert re.findall("(?m)^Warning; (.*)", done.stdout)[:2] == [
        "Failed to set option Hash with value big for engine A: it is not a number",
        "option.style=Solid is set for A, though fastchess would leave it out",
    ]


@pytest.mark.parametrize(
    ("features", "clock", "heard", "warning"),
    [
        ("nps=0", "st=30.5", "st 30", "A cannot be given 30.5 s a move"),
        ("nps=0", "tc=60 nodes=500", "level 0 1 0", "A doesn't support the nps command"),
        ("nps=1", "tc=60 nodes=500", "nps 500", "A cannot be given both nodes and time"),
    ],
)
def test_an_xboard_engine_plays_under_any_limit(cutechess, folder, features, clock, heard, warning):
    words = [f"features={features}", f"log={folder}/heard"]
    engines = cutechess.mocks(*words, second=words[:1], clock=clock).replace("=uci", "=xboard")
    done = cutechess.run(f"{engines} {ONE_GAME}")
    assert "1/2-1/2 {Draw by adjudication: maximal game length}" in done.stdout
    assert heard in cutechess.read("heard").splitlines()
    assert f"Warning: {warning}" in done.stderr
