"""Finds the program that a player's command names.

A name with a folder in it is a path from the config's folder. A bare name is looked for on PATH, in the player's
directory and beside the config. If these hold different programs it is refused, because a match of the wrong engine
would give a wrong result that looks right. Each failure is a ValueError with the cause and the likely fix.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from arbiter.config.parsing.paths import absolute, identity
from arbiter.config.parsing.problems import shown, toml_string

# Debian installs its engines in this folder, which is often not on PATH.
GAMES_FOLDER = "/usr/games"


def is_path(program: str) -> bool:
    return bool(os.path.dirname(program))


def find_program(program: str, *, folder: Path, directory: str | None = None, from_shell: bool = False) -> str:
    """Return the absolute path of the executable. `folder` is the config's, and `directory` is the player's."""
    found = _find(program, folder, directory)
    if found is None:
        raise ValueError(_why_not(program, folder, directory, from_shell))
    return found


def installed(name: str) -> str | None:
    """Return the path of the executable of this name on PATH or in the games folder, if there is one."""
    return next((found for place in _search_path() if (found := _executable(os.path.join(place, name)))), None)


def _search_path() -> list[str]:
    # A relative entry would make the program depend on where the arbiter was started.
    return [place for place in (*os.get_exec_path(), GAMES_FOLDER) if os.path.isabs(place)]


def _find(program: str, folder: Path, directory: str | None) -> str | None:
    if is_path(program):
        return _executable(absolute(program, folder))
    # A file beside the config counts even if it cannot be run: a fresh download often cannot.
    nearby = [path for place in (directory, folder) if place for path in _spellings(os.path.join(place, program))]
    found = [path for path in (installed(program), *nearby) if path and os.path.isfile(path)]
    for other in found[1:]:
        if identity(other) != identity(found[0]):
            raise ValueError(
                f"{shown(program)} could be two programs; "
                f"write {_as_typed(found[0], folder)} or {_as_typed(other, folder)}"
            )
    return _executable(found[0]) if found else None


def _executable(path: str) -> str | None:
    return next((each for each in _spellings(path) if os.path.isfile(each) and os.access(each, os.X_OK)), None)


def _spellings(path: str) -> list[str]:
    """Return the file names that a path may stand for. On Windows, a suffix such as ".exe" may be left out."""
    if os.name != "nt":
        return [path]
    suffixes = [suffix for suffix in os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";") if suffix]
    return [path] if os.path.splitext(path)[1].lower() in suffixes else [path + suffix for suffix in suffixes]


def _as_typed(path: str, folder: Path) -> str:
    """Write a path as the user should type it into a config in `folder`."""
    inside = Path(path).is_relative_to(folder)
    return toml_string(f"./{Path(path).relative_to(folder).as_posix()}" if inside else path)


def _why_not(program: str, folder: Path, directory: str | None, from_shell: bool) -> str:
    """Return the message for a program that was not found, or cannot be run."""
    path = absolute(program, folder)
    if directory and not is_path(program) and os.path.isfile(os.path.join(directory, program)):
        path = os.path.join(directory, program)
    if os.path.isdir(path):
        return f"{path} is a folder; name the program inside it"
    if os.path.exists(path):
        fix = "" if os.name == "nt" else "run chmod +x on it, or "
        return f'{path} is not executable; {fix}name its interpreter first, as ["python", {_as_typed(path, folder)}]'
    if os.path.islink(path):
        return f"{path} is a link to {os.readlink(path)}, which does not exist"
    if is_path(program):
        cause = f"{path} does not exist"
    else:
        cause = f"{shown(program)} is not on PATH{'' if os.name == 'nt' else f', in {GAMES_FOLDER}'} or in {folder}"
    return "; ".join(filter(None, (cause, next(_fixes(program, folder, directory, from_shell), None))))


def _fixes(program: str, folder: Path, directory: str | None, from_shell: bool) -> Iterator[str]:
    """Yield guesses at what the user should write, the likeliest first. Only the first one is shown."""
    from arbiter.config.parsing.suggest import closest

    def located(spelling: str) -> str | None:
        if not spelling.strip():
            return None
        return _executable(absolute(spelling, folder)) or (None if is_path(spelling) else installed(spelling))

    for place in (directory, os.getcwd()):
        if place and (found := _executable(absolute(program, Path(place)))):
            yield f"paths count from the config's folder, so write {_as_typed(found, folder)}"
    for spelling in (program.strip().strip("\"'"), program.replace("\\", "/"), program.removesuffix(".exe")):
        if located(spelling):
            yield f"did you mean {toml_string(spelling)}?"
    words = _words(program)
    for end in range(min(len(words) - 1, 10), 0, -1):
        if located(first := " ".join(words[:end])):
            listed = ", ".join(map(toml_string, (first, *words[end:])))
            if from_shell:  # The program was named on a command line, where advice about TOML would mislead.
                yield "write the program and each argument as separate words"
            yield f"a program with arguments is a list: command = [{listed}]"
    parent, name = os.path.split(absolute(program, folder))
    # Similar names are not sought on PATH, which would offer system tools for an engine that is not installed.
    for place in (parent,) if is_path(program) else (parent, GAMES_FOLDER):
        files = os.listdir(place) if os.path.isdir(place) and os.access(place, os.R_OK) else []
        guess = closest(name, [file.removesuffix(".exe") if os.name == "nt" else file for file in files])
        if guess and (found := _executable(os.path.join(place, guess))):
            yield f"did you mean {toml_string(guess) if place == GAMES_FOLDER else _as_typed(found, folder)}?"
    if words[1:]:
        yield f"text is one path, spaces and all; with arguments, write [{', '.join(map(toml_string, words[:20]))}]"
    if not is_path(program):
        yield "install it, or give its path"


def _words(line: str) -> list[str]:
    """Split text that may have been meant as a command line, keeping the backslashes of Windows paths."""
    import shlex

    try:
        return shlex.split(line.replace("\\", "\\\\") if "'" not in line else line)
    except ValueError:
        return line.split()
