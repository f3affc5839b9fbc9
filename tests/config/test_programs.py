"""The program that runs is the one that was meant, and it is recorded by its absolute path."""

import os

import pytest

from arbiter.config.load import config_from
from arbiter.config.parsing.document import parse_document
from arbiter.config.parsing.problems import ConfigError
from arbiter.config.write import config_to_toml

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and permissions")


def player(command, more=""):
    return f"[[players]]\ncommand = {command}\n{more}\n"


def test_a_path_with_spaces_is_one_program_and_counts_from_the_config(load, program, folder):
    meant = program("my engines/dev 1.2")
    program("../elsewhere/my engines/dev 1.2")
    found = load(player('"my engines/dev 1.2"')).players[0]
    assert (found.command, found.name, found.dir) == ((meant,), "dev 1.2", str(folder))


def test_a_name_is_looked_up_on_path_then_among_the_games(load, program):
    in_games = program("../games/fish")
    assert load(player('"fish"')).players[0].command == (in_games,)
    on_path = program("../bin/fish")
    found = load(player('"fish"')).players[0]
    assert (found.command, found.dir, found.temp_dir) == ((on_path,), None, True)


def test_the_current_directory_is_never_searched(refusal, program, monkeypatch):
    program("../elsewhere/fish")
    monkeypatch.setenv("PATH", f".{os.pathsep}")
    assert "paths count from the config's folder" in refusal(player('"fish"'))


def test_a_name_that_is_only_nearby_is_taken(load, program, folder):
    beside, inside = program("a"), program("engines/b")
    first, second = load(player('"a"') + player('"b"', 'dir = "engines"')).players[:2]
    assert (first.command, first.dir) == ((beside,), str(folder))
    assert (second.command, second.dir) == ((inside,), str(folder / "engines"))


@pytest.mark.parametrize("other", ["../bin/fish", "engines/fish"])
def test_a_name_that_fits_two_programs_is_refused(refusal, program, folder, other):
    program("fish")
    program(other)
    (folder / "engines").mkdir(exist_ok=True)
    assert '"fish" could be two programs' in refusal(player('"fish"', 'dir = "engines"'))


@posix_only
def test_a_download_that_cannot_run_is_not_passed_over_for_an_installed_one(refusal, program):
    os.chmod(program("fish"), 0o644)
    assert "fish is not executable; run chmod +x" in refusal(player('"fish"'))
    program("../bin/fish")
    assert "could be two programs" in refusal(player('"fish"'))


@pytest.mark.parametrize("directory", ["engines", "engines/", "./engines/."])
def test_dir_needs_no_final_slash_and_does_not_move_the_command(load, program, folder, directory):
    meant = program("fish")
    program("engines/fish")
    found = load(player('"./fish"', f'dir = "{directory}"')).players[0]
    assert (found.command, found.dir) == ((meant,), str(folder / "engines"))


@posix_only
def test_links_are_kept_and_parents_are_the_real_ones(load, program, folder):
    meant = program("builds/fish")
    program("fish")
    (folder / "builds/latest").mkdir()
    (folder / "current").symlink_to("builds/latest")
    (folder / "alias").symlink_to(meant)
    players = load(player('"./alias"') + player('"current/../fish"')).players
    assert [each.command for each in players[:2]] == [(str(folder / "alias"),), (meant,)]


def test_home_is_expanded(load, program, folder, monkeypatch):
    meant = program("home/fish")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(folder / "home"))
    assert load(player('"~/fish"')).players[0].command == (meant,)


@pytest.mark.parametrize(
    ("command", "more", "fix"),
    [
        ('"fish --uci -t 2"', "", 'command = ["fish", "--uci", "-t", "2"]'),
        ('"./my engines/dev --uci"', "", 'command = ["./my engines/dev", "--uci"]'),
        ('"fsh"', "", 'did you mean "fish"?'),
        ("'\"./my engines/dev\"'", "", 'did you mean "./my engines/dev"?'),
        ('"./dev"', 'dir = "my engines"', 'write "./my engines/dev'),
        ('"./my engines"', "", "is a folder"),
        ('"nothing"', "", "install it, or give its path"),
        ('"fish"', 'dir = "absent"', "dir: absent does not exist"),
        ('"fish"', 'dir = "."\ntemp_dir = true', "keep one of the two"),
        ('["", "x"]', "", "is empty"),
        (r'"C:\new\fish"', "", "single quotes"),
    ],
)
def test_mends(refusal, program, command, more, fix):
    program("../games/fish")
    program("my engines/dev")
    assert fix in refusal(player(command, more))


@pytest.mark.parametrize(("command", "more"), [('["fish", "a\\nb"]', ""), ('"fish"', 'options.EvalFile = "net.bin"')])
def test_what_may_name_a_file_runs_in_the_configs_folder(load, program, folder, command, more):
    program("../bin/fish")
    (folder / "net.bin").touch()
    assert load(player(command, more)).players[0].dir == str(folder)


def test_lookup_can_wait_for_another_machine(load, program, folder):
    config = load(player('"fish"') + player('"./dev"', 'dir = "far"'), find_programs=False)
    assert [each.command for each in config.players[:2]] == [("fish",), (str(folder / "dev"),)]
    sent = config_to_toml(config)
    with pytest.raises(ConfigError, match=r"3 mistakes\nworker:\d+: players\.0\.command"):
        config_from(parse_document(sent, folder=folder, source="worker"))
    meant = [(program("../bin/fish"),), (program("dev"),)]
    (folder / "far").mkdir()
    assert [
        each.command for each in config_from(parse_document(sent, folder=folder, source="worker")).players[:2]
    ] == meant


def test_a_resolved_config_loads_unchanged_from_anywhere(load, program, folder, monkeypatch):
    program("../bin/fish")
    program("dev")
    config = load("[sprt]\n" + player('"fish"', 'options."A b" = "c\\\\d"') + player('["./dev", "-x"]'), players="")
    monkeypatch.setenv("PATH", "")
    assert config_from(parse_document(config_to_toml(config), folder=folder.parent, source="again")) == config
