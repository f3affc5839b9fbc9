"""The user's folders are where the first release put them, on each platform."""

from pathlib import Path
from types import SimpleNamespace

import platformdirs
import pytest
from platformdirs.macos import MacOS
from platformdirs.unix import Unix
from platformdirs.windows import Windows

from arbiter import user_folders

CLASSES = {"linux": Unix, "darwin": MacOS, "win32": Windows}
VARIABLES = {"XDG_CONFIG_HOME": "config", "XDG_DATA_HOME": "data", "APPDATA": "roaming", "LOCALAPPDATA": "local"}


@pytest.mark.parametrize(
    ("platform", "variables", "settings", "games", "daemon"),
    [
        ("linux", "unset", ".config", ".local/share", ".local/share"),
        ("linux", "absolute", "config", "data", "data"),
        ("linux", "relative", "config", "data", "data"),
        ("darwin", "unset", ".config", ".local/share", "Library/Application Support"),
        ("darwin", "absolute", "config", "data", "Library/Application Support"),
        ("win32", "unset", ".config", ".local/share", "AppData/Local"),
        ("win32", "absolute", "roaming", "roaming", "local"),
    ],
)
def test_folders_do_not_move(tmp_path, monkeypatch, platform, variables, settings, games, daemon):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(user_folders, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(platformdirs, "PlatformDirs", CLASSES[platform])
    windows_folders = {"CSIDL_LOCAL_APPDATA": str(tmp_path / "AppData/Local")}
    monkeypatch.setattr(platformdirs.windows, "get_win_folder", windows_folders.get)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name, folder in VARIABLES.items():
        monkeypatch.delenv(name, raising=False)
        if variables != "unset":
            monkeypatch.setenv(name, str(tmp_path / folder) if variables == "absolute" else folder)

    assert user_folders.settings_folder() == Path(tmp_path, settings, "chess-arbiter")
    assert user_folders.settings_folder("cutechess") == Path(tmp_path, settings, "cutechess")
    assert user_folders.games_folder() == Path(tmp_path, games, "chess-arbiter")
    assert user_folders.daemon_folder().absolute() == Path(tmp_path, daemon, "chess-arbiter")
