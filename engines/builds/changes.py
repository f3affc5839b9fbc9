"""Saving what a working tree has beyond its last commit, so that the same source can be built later.

The changes are a folder, named after the digest of its content. It holds the changed and the new files, and a list of
the paths to remove first. What git ignores is left out. So are untracked files that cannot be source, for two reasons:
a log that grows would make every run a new one, and an old object file could stand in for its changed source.
"""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from arbiter.engines.builds.git import listed
from arbiter.errors import InputError

MOST_FILES = 20_000
MOST_BYTES = 2**30

_NOT_SOURCE = re.compile(
    r"(^|/)(target|__pycache__|CMakeFiles)/|(^|/)CMakeCache\.txt$"
    r"|\.(pgn|epd|sqlite(-wal|-shm|\.lock)?|log|out|o|a|obj|exe|pdb|gch|gcda|profraw|profdata|swp)$"
)
_PROGRAM_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


def save_changes(repo: Path, folder: Path) -> str | None:
    """Save the uncommitted changes in `folder`, and return their digest, or None if there are none."""
    removed, files = _changed_paths(repo)
    if not removed and not files:
        return None
    sizes = {path: (repo / path).lstat().st_size for path in files}
    if len(files) > MOST_FILES or sum(sizes.values()) > MOST_BYTES:
        raise InputError(
            f"the uncommitted files of {repo} are over the limit of {MOST_FILES:,} files and 1 GiB; "
            f"the largest is {max(files, key=sizes.__getitem__)}. List what the build does not need in .gitignore"
        )
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix="unfinished-") as scratch:
        saved, facts = Path(scratch, "changes"), []
        saved.mkdir()
        for path in files:
            # The digest is that of the copy, since an editor may write the original meanwhile.
            facts.append((path, _content(_copy(repo / path, saved / "files" / path))))
        (saved / "paths.json").write_text(json.dumps([removed, files]), encoding="ascii")
        digest = hashlib.sha256(json.dumps([removed, facts]).encode()).hexdigest()[:16]
        try:
            saved.rename(folder / digest)
        except OSError:
            if not (folder / digest).is_dir():
                raise
    return digest


def apply_changes(saved: Path, tree: Path) -> None:
    """Turn a fresh copy of the commit into the working tree as it was saved."""
    if not saved.is_dir():
        raise InputError(f"the uncommitted changes that were saved in {saved} are gone; start the run afresh")
    removed, files = json.loads((saved / "paths.json").read_bytes())
    for path in removed:
        if (tree / path).is_dir() and not (tree / path).is_symlink():
            shutil.rmtree(tree / path)
        elif os.path.lexists(tree / path):
            (tree / path).unlink()
    for path in files:
        _copy(saved / "files" / path, tree / path)


def _changed_paths(repo: Path) -> tuple[list[str], list[str]]:
    """List the paths of the commit that differ, and the files that the working tree has in their place or besides."""
    # Unlike `git diff`, `git status` can be kept from writing the index.
    status = listed(repo, "status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=none")
    changed = sorted({entry[3:] for entry in status if not entry.startswith("??")})
    new = [entry[3:] for entry in status if entry.startswith("??") and _may_be_source(repo, entry[3:])]
    return changed, sorted({file for path in (*changed, *new) for file in _files(repo, path.rstrip("/"))})


def _files(repo: Path, path: str) -> Iterator[str]:
    """Yield the path if it is a file, or all the files of the submodule that it is."""
    if (repo / path).is_file() or (repo / path).is_symlink():
        yield path
    elif (repo / path / ".git").exists():
        new = listed(repo / path, "ls-files", "-z", "--others", "--exclude-standard")
        for name in (*listed(repo / path, "ls-files", "-z"), *(x for x in new if _may_be_source(repo / path, x))):
            yield from _files(repo, f"{path}/{name.rstrip('/')}")


def _may_be_source(repo: Path, path: str) -> bool:
    if _NOT_SOURCE.search(path):
        return False
    if not (repo / path).is_file():
        return True
    with open(repo / path, "rb") as file:
        is_our_output = any(os.path.samestat(os.fstat(file.fileno()), os.fstat(stream)) for stream in (1, 2))
        return not is_our_output and not file.read(4).startswith(_PROGRAM_MAGIC)


def _copy(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target, follow_symlinks=False)
    return target


def _content(file: Path) -> str:
    if file.is_symlink():
        return f"link {os.readlink(file)}"
    with open(file, "rb") as opened:
        return f"{file.stat().st_mode & 0o100} {hashlib.file_digest(opened, 'sha256').hexdigest()}"
