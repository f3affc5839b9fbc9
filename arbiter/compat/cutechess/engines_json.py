"""Reads the engines that Cute Chess has saved in `engines.json`."""

from pathlib import Path
from typing import Literal

import msgspec

from arbiter.compat.cutechess.engine import is_withheld
from arbiter.compat.files import read_json
from arbiter.compat.flags import Flag
from arbiter.user_folders import settings_folder

_JSON_KEYS = {
    "cmd": "command", "dir": "workingDirectory", "stderr": "stderrFile", "proto": "protocol",
    "tscale": "timeoutScaleFactor", "init": "initStrings", "validate_claims": "validateClaims",
}  # fmt: skip


class _Option(msgspec.Struct):
    name: str
    type: str = ""
    value: str | bool | int | float | None = None
    default: str | bool | int | float | None = None


class _Saved(msgspec.Struct, rename=_JSON_KEYS):
    """One entry of the file. Its fields have the names of the command line's keys wherever they mean the same."""

    name: str = ""
    cmd: str = ""
    dir: str = ""
    stderr: str = ""
    proto: str = ""
    tscale: float = 1.0
    init: list[str] = []
    whitepov: bool = False
    ponder: bool = False
    restart: Literal["auto", "on", "off"] = "auto"
    validate_claims: bool = True
    debug: bool = False
    options: list[_Option] = []


def saved_engines() -> dict[str, _Saved]:
    """Read the file in the current folder, or else in the user's settings. Of two with one name, the first counts."""
    path = next((place for place in _places() if place.is_file()), None)
    by_name: dict[str, _Saved] = {}
    for engine in read_json(path, list[_Saved], if_blank="[]") if path else ():
        by_name.setdefault(engine.name, engine)
    return by_name


def saved_fields(conf: Flag) -> dict[str, object]:
    """Return the fields of a `CutechessEngine` that `conf=` replaces."""
    saved = saved_engines().get(conf.text())
    if saved is None:
        raise conf.error(f'there is no engine "{conf.text()}" in {" or ".join(map(str, _places()))}')
    # A value that equals the saved default is set too, as the peer does, since the program's own default may differ.
    options = [each for each in saved.options if each.type != "button" and each.value is not None]
    options = [each for each in options if each.value != each.default or not is_withheld(each.name)]
    fields = msgspec.structs.asdict(saved)
    fields["trust"] = not fields.pop("validate_claims")
    fields["init"] = [line for text in saved.init for line in text.splitlines()]
    return fields | {"arguments": [], "options": {option.name: option.value for option in options}}


def _places() -> list[Path]:
    return [Path("engines.json"), settings_folder("cutechess") / "engines.json"]
