"""How a source tree is built, and which of the files that a build made is the engine."""

import os
import re
import sys
from pathlib import Path

from arbiter.errors import InputError

EXE = "{exe}"
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_TAKES_EXE = re.compile(rb"\$[({]EXE[)}]")
# Git's hooks, and the programs that Cargo and CMake make for their own use, are no engines.
_PASSED_OVER = re.compile(r"(^|/)(\.git|CMakeFiles|target/(.+/)?(build|deps|examples))$")
_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib)$")


def default_command(tree: Path) -> str:
    """Choose OpenBench's `make EXE=`, at the top or in a folder just below it, or else Cargo."""
    below = [each for each in sorted(tree.iterdir()) if each.is_dir() and re.fullmatch(r"\w[\w.-]*", each.name)]
    folders = [each.name for each in below if _takes_exe(each)]
    if _takes_exe(tree):
        return f"make EXE={EXE}"
    if (tree / "Cargo.toml").is_file():
        return "cargo build --release --target-dir target"
    if "src" in folders or len(folders) == 1:
        return f"make -C {'src' if 'src' in folders else folders[0]} EXE={EXE}"
    raise InputError(
        "it has no Cargo.toml, and no makefile, or several, that take EXE=\n"
        f'Give the command with --build or git.build, as "cc -O2 -o {EXE} main.c".'
    )


def _takes_exe(folder: Path) -> bool:
    return any((folder / name).is_file() and _TAKES_EXE.search((folder / name).read_bytes()) for name in _MAKEFILES)


def programs_in(tree: Path) -> dict[Path, int]:
    """Return the files that can be run, each with the time of its writing."""
    found = {}
    for parent, folders, names in os.walk(tree):
        inside = Path(parent).relative_to(tree)
        folders[:] = [name for name in folders if not _PASSED_OVER.search((inside / name).as_posix())]
        for path in (Path(parent, name) for name in names if not _LIBRARY.search(name)):
            if path.is_file() and (path.suffix == ".exe" if sys.platform == "win32" else os.access(path, os.X_OK)):
                found[path] = path.stat().st_mtime_ns
    return found


def built_program(tree: Path, name: str, before: dict[Path, int]) -> Path:
    """Find the program that was given `name`, or else the only one that the build made."""
    new = sorted(path for path, written in programs_in(tree).items() if before.get(path) != written)
    named = [path for path in new if path.name in (name, f"{name}.exe")]
    if named or len(new) == 1:
        return min(named or new, key=lambda path: len(path.parts))
    made = ", ".join(path.relative_to(tree).as_posix() for path in new[:10])
    raise InputError(
        f"the build made {f'several programs ({made})' if new else 'no program'}\n"
        f'Have --build or git.build write the engine to {EXE}, as "make && cp engine {EXE}".'
    )
