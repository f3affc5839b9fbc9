"""Where a user's settings and data are kept.

Users have files in these folders, so the folders must never move. That is why the environment is read before
platformdirs is asked: platformdirs ignores `APPDATA` and `LOCALAPPDATA` on Windows, and a relative path in an XDG
variable. It is imported late, because most commands never need it.
"""

import os
import sys
from pathlib import Path

_APPLICATION = "chess-arbiter"


def settings_folder(application: str = _APPLICATION) -> Path:
    """Return the folder of an application's settings. It follows the XDG convention on macOS too."""
    from platformdirs.unix import Unix

    base = _variable(windows="APPDATA", other="XDG_CONFIG_HOME") or Unix().user_config_dir
    return Path(base, application).absolute()


def games_folder() -> Path:
    """Return the folder in which a person's games are saved. It follows the XDG convention on macOS too."""
    from platformdirs.unix import Unix

    base = _variable(windows="APPDATA", other="XDG_DATA_HOME") or Unix().user_data_dir
    return Path(base, _APPLICATION).absolute()


def daemon_folder() -> Path:
    """Return the daemon's default data folder."""
    from platformdirs import user_data_dir

    base = _variable(windows="LOCALAPPDATA", other="XDG_DATA_HOME") or user_data_dir()
    if sys.platform == "darwin":  # Some versions of platformdirs would let XDG_DATA_HOME move this folder.
        base = "~/Library/Application Support"
    return Path(base, _APPLICATION).expanduser()


def cache_folder() -> Path:
    """Return the folder of what can be made again, such as engines that were built from git."""
    from platformdirs import user_cache_dir

    base = _variable(windows="LOCALAPPDATA", other="XDG_CACHE_HOME") or user_cache_dir()
    return Path(base, _APPLICATION).absolute()


def _variable(*, windows: str, other: str) -> str | None:
    return os.environ.get(windows if sys.platform == "win32" else other)
