"""Makes the paths in a config absolute, and compares them."""

import os
from pathlib import Path


def absolute(path: str, folder: Path) -> str:
    """Return the path made absolute from `folder`. Raises ValueError.

    Symbolic links are not resolved, since some programs act on the name that they are run by.
    """
    if not path.strip():
        raise ValueError("the path is empty; name a file, or leave the key out")
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        raise ValueError("this locale cannot spell the path; set PYTHONUTF8=1") from None
    parts = (folder / os.path.expanduser(path)).parts
    if ".." not in parts or os.name == "nt":
        return os.path.abspath(Path(*parts))
    # After a link, ".." leads to the parent of its target, so it cannot simply be struck out.
    end = len(parts) - parts[::-1].index("..")
    return str(Path(os.path.realpath(Path(*parts[:end])), *parts[end:]))


def identity(path: str) -> object:
    """Return a value that is equal for all names of one file, whether or not the file exists yet."""
    try:
        status = os.stat(path)
    except OSError:
        return os.path.normcase(os.path.realpath(path))
    except ValueError:
        return path
    # Some network drives on Windows number every file 0.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(os.path.realpath(path))


def is_device(path: str) -> bool:
    """Tell if the path names something like a terminal or a pipe, which keeps nothing that is written to it."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def without_suffix(path: str, *suffixes: str) -> str:
    """Remove the path's suffix if it is one of these. Others stay, such as the ".1" of "engine-17.1"."""
    stem, suffix = os.path.splitext(path)
    return stem if suffix.lower() in suffixes else path
