"""Names, output files, overrides, and other root tables."""

import copy
import subprocess
import sys
import tomllib
from typing import Annotated

import pytest

from arbiter.config.load import config_from
from arbiter.config.parsing.document import Document, build, parse_document
from arbiter.config.parsing.overrides import with_overrides
from arbiter.config.parsing.problems import ConfigError
from arbiter.config.tables.table import ConfigTable, Mistake, path_doc
from arbiter.config.write import config_to_toml

SEARCH = '[[players]]\nbuiltin = "search"\n'


def test_default_names_are_unique_and_yield_to_given_ones(load):
    config = load(SEARCH + SEARCH + 'name = "search-2"')
    assert config.name == "duel"
    assert [player.name for player in config.players] == ["search", "search-2", "search-3", "random"]


@pytest.mark.parametrize(
    ("text", "pgn", "store"),
    [
        ("", "duel.pgn", "duel.sqlite"),
        ('output.pgn = "out/v1.2.PGN"', "out/v1.2.PGN", "out/v1.2.sqlite"),
        ('output.pgn = "v1.2"', "v1.2", "v1.2.sqlite"),
        ('output.store = "../run.db"', "../run.pgn", "../run.db"),
        ('output = { pgn = "a.pgn", store = "b.db" }', "a.pgn", "b.db"),
    ],
)
def test_the_missing_output_is_named_after_the_other(load, folder, text, pgn, store):
    output = load(text).output
    assert (output.pgn, output.store) == (str((folder / pgn).resolve()), str((folder / store).resolve()))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('output = { pgn = "a", store = "./a" }', "output.store: a is also the PGN file"),
        ('output.pgn = "duel.toml"', "output.pgn: duel.toml is also this config"),
        ('openings.file = "duel.pgn"', "output.pgn: duel.pgn is also the opening book"),
        ('log.file = "duel.sqlite"', "log.file: duel.sqlite is also the store"),
        (SEARCH + 'stderr = "duel.pgn"', "players.0.stderr: duel.pgn is also the PGN file"),
        ('output.pgn = "."', "is a folder"),
    ],
)
def test_a_run_cannot_overwrite_what_it_needs(refusal, text, cause):
    assert cause in refusal(text)


def test_a_second_name_for_the_book_is_still_the_book(refusal, folder):
    (folder / "book.pgn").touch()
    (folder / "duel.pgn").hardlink_to(folder / "book.pgn")
    assert "is also the opening book" in refusal('openings.file = "book.pgn"')


def test_overrides_take_toml_or_bare_text(load):
    config = load("", "match.games=10", "time.control = 1+0.01", "name=1.10", "output.event=1 #2", 'output.site="a=b"')
    assert (config.match.games, config.time.control, config.name) == (10, "1+0.01", "1.10")
    assert (config.output.event, config.output.site) == ("1 #2", "a=b")


def test_overrides_pick_players_by_name_index_or_star(load):
    config = load(
        SEARCH + 'name = "v1.2"\n',
        "players.*.options.Hash=16",
        "players.v1.2.options.Hash=64",
        "players.1.options.Skill Level=3",
        'players.random.options."a.b"=true',
    )
    assert [player.options for player in config.players] == [
        {"Hash": 64},
        {"Hash": 16, "Skill Level": 3},
        {"Hash": 16, "a.b": True},
    ]


def test_an_empty_override_removes_the_key(load):
    config = load('time.control = "60"', "time.control=", "time.move_time=1", "sprt.elo0=")
    assert (str(config.time.time_control()), config.sprt) == ("1/move", None)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("match.games", "write KEY=VALUE"),
        ("mtach.games=1", '--set: mtach: unknown key; did you mean "match"?'),
        ("match.games=0", "--set: match.games: it must be at least 1"),
        ("match.games.x=1", "match.games is 4, which has no keys"),
        ("players.dev.ponder=1", 'players has no "dev"; write "search", "random", 0 to 1 or * for all'),
        ("players.2.ponder=1", 'players has no "2"'),
        ("output.details=[nodes]", "needs quotes"),
    ],
)
def test_bad_overrides_are_not_blamed_on_the_file(refusal, override, message):
    refused = refusal("match.games = 4", override)
    assert refused.startswith("--set")
    assert message in refused


def test_data_is_left_as_it_was_and_null_is_absent(folder):
    data = {"players": [{"builtin": "search", "dir": None}, {"builtin": "random"}], "time": None}
    before = copy.deepcopy(data)
    config = config_from(Document(data=data, folder=folder, source="request", stem="job"), overrides=["time.depth=2"])
    assert (config.name, config.time.depth, config.output.pgn) == ("job", 2, str(folder / "job.pgn"))
    assert data == before


def test_written_toml_omits_defaults(load):
    written = tomllib.loads(config_to_toml(load("[time]\n[match]\nconcurrency = 1\n[rules]\nallow_undo = true")))
    assert list(written) == ["players", "name", "rules", "output"]
    assert written["rules"] == {"allow_undo": True}


class Case(ConfigTable, frozen=True):
    span: tuple[int, int]
    files: Annotated[tuple[str, ...], path_doc("Files.")] = ()

    def mistakes(self):
        if self.span[0] > self.span[1]:
            yield Mistake("span", "it runs backwards")


class Suite(ConfigTable, frozen=True):
    cases: tuple[Case, ...]


def test_any_table_can_be_the_root(folder):
    document = parse_document('[[cases]]\nspan = [1, "2"]\nfiles = "a.epd"', folder=folder, source="suite")
    assert build(Suite, document) == Suite((Case((1, 2), (str(folder / "a.epd"),)),))
    with pytest.raises(ConfigError, match=r"^suite:2: cases\.0\.span: it runs backwards$"):
        build(Suite, with_overrides(document, ["cases.0.span.0=3"]))


def test_a_sound_config_imports_nothing_that_only_mistakes_need(load, folder):
    load('match.format = "round-robin"')
    script = "import sys, arbiter.config.load as m; m.load_config(sys.argv[1]); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script, folder / "duel.toml"], capture_output=True, check=True)
    modules = set(run.stdout.decode().split())
    assert "arbiter.config.parsing.convert" in modules
    assert not modules & {
        "difflib",
        "tomli_w",
        "chess",
        *(f"arbiter.config.parsing.{name}" for name in ("suggest", "locate")),
    }


@pytest.mark.parametrize(("text", "games"), [("", 2), ("[sprt]\n", 1_000_000), ("[sprt]\n[match]\ngames = 2\n", 2)])
def test_an_sprt_without_a_limit_plays_to_its_verdict(load, text, games):
    assert load(text).match.games == games
    assert load(config_to_toml(load(text)), players="").match.games == games
