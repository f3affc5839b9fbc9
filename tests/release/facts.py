"""Facts are lines of text about a release. A later release must have them all, and may have more."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.support.needs import missing

FIXTURES = Path(__file__).with_name("fixtures")
RELEASES = sorted(path for path in FIXTURES.iterdir() if path.is_dir())
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}
_SOMETIMES_NULL = ("time_left_s",)  # Whether these have a value depends on the moment of asking.


def shape(path, value):
    """Every key in a JSON value, with its type. A null tells only that the key is there."""
    if value is None or path.endswith(_SOMETIMES_NULL):
        return {path}
    facts = {path, f"{path}: {_TYPES[type(value)]}"}
    if isinstance(value, dict):
        facts.update(*(shape(f"{path}.{key}", item) for key, item in value.items()))
    elif isinstance(value, list):
        facts.update(*(shape(f"{path}[]", item) for item in value))
    return facts


def write_facts(path, facts):
    """A key that has a type needs no line of its own."""
    typed = {fact.rpartition(": ")[0] for fact in facts}
    path.write_text("".join(f"{fact}\n" for fact in sorted(facts - typed)), encoding="utf-8")


def lost_facts(path, facts):
    released = path.read_text(encoding="utf-8").splitlines()
    assert released
    return [fact for fact in released if fact not in facts]


def changes(released, now, path=""):
    """Where `now` departs from a released JSON value. Objects may gain keys, and floats may differ by rounding."""
    if isinstance(released, dict) and isinstance(now, dict):
        lost = [f"{path}.{key} is gone" for key in released if key not in now]
        return lost + [
            each for key in released if key in now for each in changes(released[key], now[key], f"{path}.{key}")
        ]
    if isinstance(released, list) and isinstance(now, list) and len(released) == len(now):
        return [each for index, item in enumerate(released) for each in changes(item, now[index], f"{path}[{index}]")]
    wanted = pytest.approx(released, rel=1e-6, abs=1e-6) if isinstance(released, float) else released
    return [] if type(now) is type(released) and now == wanted else [f"{path} was {released!r}, and is {now!r}"]


def command(folder, program, *arguments, text=""):
    """Run an installed command in a folder, out of reach of the user's own configs and daemon."""
    path = shutil.which(program, path=sysconfig.get_path("scripts")) or missing(f"{program} is not installed")
    environment = {key: value for key, value in os.environ.items() if not key.startswith("ARBITER_")}
    environment |= dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA", "ARBITER_DATA"), str(folder / "home"))
    environment |= {"COLUMNS": "400", "PYTHONUTF8": "1"}  # So that a flag's help is on one line.
    return subprocess.run(
        [path, *map(str, arguments)], cwd=folder, env=environment, input=text, capture_output=True, encoding="utf-8"
    )


def output(folder, *arguments):
    """What a successful `arbiter` command prints."""
    done = command(folder, "arbiter", *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
