import os
import shutil
import sys
from pathlib import Path

import pytest

from arbiter.config.load import load_config
from arbiter.config.parsing.problems import ConfigError
from tests.support.matches import play_config

A, B, C = (f'[[players]]\nname = "{name}"\nbuiltin = "random"\n' for name in "ABC")


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(main, *overrides, **others):
        (tmp_path / "lib").mkdir(exist_ok=True)
        Path("main.toml").write_text(main)
        for name, text in others.items():
            Path("lib", f"{name}.toml").write_text(text)
        return load_config("main.toml", overrides, find_programs=False)

    return load


def mistakes(load, *arguments, **others):
    with pytest.raises(ConfigError) as raised:
        load(*arguments, **others)
    return [str(each).replace(f"{Path.cwd()}{os.sep}", "").replace(os.sep, "/") for each in raised.value.problems]


def test_the_example_plays(tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "configs" / "shared", tmp_path / "shared")
    records = play_config(tmp_path / "shared" / "gauntlet.toml").records
    depths = {side.name: side.time.depth for record in records for side in (record.white, record.black)}
    assert (len(records), depths) == (4, {"challenger": 1, "random": 1, "deeper": 2})


def test_a_players_own_keys_win_over_each(load):
    each = '[each]\ncommand = "x"\noptions = { Hash = 16, Threads = 1 }\ntime = { control = "5" }\ndir = "."\n'
    own = "options = { hash = 64 }\ntime = { move_time = 1 }\ntemp_dir = true\n"
    plain, special, person = load(f"{each}[[players]]\n{A}{own}[[players]]\nhuman = true\n").players
    assert (plain.command, plain.options, plain.dir) == (("x",), {"Hash": 16, "Threads": 1}, str(Path.cwd()))
    assert (special.command, special.options, special.dir) == (None, {"hash": 64, "Threads": 1}, None)
    assert (special.time.control, person.time.control, person.options) == (None, "5", {})


def test_overrides_reach_each(load):
    config = load(f"{A}{B}options = {{ Hash = 2 }}", "each.options.Hash=8")
    assert [player.options["Hash"] for player in config.players] == [8, 2]


def test_a_mistake_in_each_is_reported_once_at_its_line(load):
    (mistake,) = mistakes(load, f"{A}{B}[each]\npondr = true\n")
    assert mistake.startswith('main.toml:8: each.pondr: unknown key; did you mean "ponder"')
    assert mistakes(load, A + B, "each.ponder=7")[0].startswith("--set: each.ponder: ")
    assert "cannot share a name" in mistakes(load, A + B, "each.name=x")[0]
    assert "write [each]" in mistakes(load, f"{A}{B}[[each]]")[0]


def test_tables_are_joined_and_players_are_listed_in_order(load):
    config = load(
        f'include = ["lib/b.toml", "lib/c.toml"]\n{A}[match]\ngames = 8\n[time]\nmove_time = 1',
        b=f'include = "c.toml"\n{B}[match]\ngames = 2\nseed = 1\n[time]\ncontrol = "5"',
        c=f"{C}[match]\nseed = 2\nconcurrency = 3\n[each]\nreuse = false",
    )
    assert [(player.name, player.reuse) for player in config.players] == [("A", False), ("B", False), ("C", False)]
    assert (config.match.games, config.match.seed, config.match.concurrency, config.time.control) == (8, 1, 3, None)


@pytest.mark.parametrize("removal", [(), ("players.A=",)])
def test_paths_count_from_the_file_that_has_them(load, tmp_path, removal):
    config = load(
        f'include = "lib/b.toml"\n{A}{C}',
        *removal,
        "players.e.stderr=e.log",
        b='[[players]]\ncommand = "./e"\n[openings]\nfile = "book.epd"\n[each]\nfiles = ["net"]',
    )
    engine, lib = config.players[-1], tmp_path / "lib"
    assert (engine.command, engine.dir, engine.stderr) == ((str(lib / "e"),), str(lib), str(tmp_path / "e.log"))
    assert (config.openings.file, config.players[0].files) == (str(lib / "book.epd"), (str(lib / "net"),))
    assert config.output.pgn == str(tmp_path / "main.pgn")


def test_mistakes_name_their_own_file_and_line(load):
    main = f'include = "lib/b.toml"\n{A}{A}ponder = 3\n[match]\nseed = -1'
    found = mistakes(load, main, "players.0=", b=f'include = "c.toml"\n{B}', c=f"{C}reuse = 3\n[match]\ngames = 0")
    assert [": ".join(each.split(": ")[:2]) for each in found] == [
        "main.toml:8: players.1.ponder",
        "main.toml:10: match.seed",
        "lib/c.toml:4: players.0.reuse",
        "lib/c.toml:6: match.games",
    ]


def test_an_override_replaces_the_list(load):
    assert load(f'include = "gone.toml"\n{A}', "include=lib/c.toml", c=C).players[1].name == "C"


@pytest.mark.parametrize(
    ("included", "start"),
    [
        ('include = "../main.toml"', "lib/b.toml:1: include: the files include each other: main.toml > lib/b.toml > m"),
        ('\ninclude = [\n"gone.toml"]', "lib/b.toml:3: include.0: lib/gone.toml does not exist"),
        ('include = "."', "lib/b.toml:1: include: lib is a folder"),
        ("include = [3]", "lib/b.toml:1: include.0: expected a path"),
        ("[players]\nname = 'x'", "lib/b.toml:1: players: it is a list of tables"),
        ("\n\nname = ", "lib/b.toml:3: "),
        ("[output]\npgn = 'b.toml'", "lib/b.toml:2: output.pgn: lib/b.toml is also included in this config"),
    ],
)
def test_a_bad_included_file(load, included, start):
    assert mistakes(load, f'include = "lib/b.toml"\n{A}{B}', b=included)[0].startswith(start)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no FIFOs")
def test_a_pipe_is_not_waited_for(load):
    os.mkfifo("pipe")
    assert "is not a regular file" in mistakes(load, 'include = "pipe"')[0]


def test_limits(load):
    chain = {f"f{number}": f'include = "f{number + 1}.toml"' for number in range(12)}
    assert "the limit is 10 levels" in mistakes(load, 'include = "lib/f0.toml"', **chain)[0]
    for count, text, limit in ((101, "", "the limit is 100"), (5, "#" * 900_000, "4 MiB in all")):
        files = {f"f{number}": text for number in range(count)}
        assert limit in mistakes(load, f"include = {[f'lib/{name}.toml' for name in files]}", **files)[0]
