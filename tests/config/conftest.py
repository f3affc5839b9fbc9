import os

import pytest

from arbiter.config.load import load_config
from arbiter.config.parsing import programs
from arbiter.config.parsing.problems import ConfigError

TWO_PLAYERS = '\n[[players]]\nbuiltin = "search"\n[[players]]\nbuiltin = "random"\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The config's folder. PATH is `bin` beside it, and the current directory is neither."""
    root = tmp_path.resolve()
    for name in ("my configs", "bin", "games", "elsewhere"):
        (root / name).mkdir()
    monkeypatch.setenv("PATH", str(root / "bin"))
    monkeypatch.setattr(programs, "GAMES_FOLDER", str(root / "games"))
    monkeypatch.chdir(root / "elsewhere")
    return root / "my configs"


@pytest.fixture
def program(folder):
    def make(relative):
        path = os.path.normpath(folder / relative) + (".exe" if os.name == "nt" else "")
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            file.write("#!/bin/sh\n")
        os.chmod(path, 0o755)
        return path

    return make


@pytest.fixture
def load(folder):
    """Load the text, followed by two built-in players."""

    def load(text="", *overrides, players=TWO_PLAYERS, **settings):
        (folder / "duel.toml").write_text(text + players, encoding="utf-8")
        return load_config(folder / "duel.toml", overrides, **settings)

    return load


@pytest.fixture
def refusal(load, folder):
    def refusal(*arguments, **settings):
        with pytest.raises(ConfigError) as raised:
            load(*arguments, **settings)
        return str(raised.value).replace(f"{folder}{os.sep}", "")

    return refusal
