"""The engines that Cute Chess has saved in `engines.json`."""

from pathlib import Path
from typing import Literal

import msgspec

from arbiter.compat.flags import Flag
from arbiter.errors import InputError
from arbiter.textfile import decode_text
from arbiter.user_folders import settings_folder

_MOST_BYTES = 64 * 2**20


class _Option(msgspec.Struct):
    name: str
    type: str = ""
    value: str | bool | int | float | None = None
    default: str | bool | int | float | None = None


class _Saved(msgspec.Struct, rename="camel"):
    name: str = ""
    command: str = ""
    working_directory: str = ""
    stderr_file: str = ""
    protocol: str = ""
    timeout_scale_factor: float = 1.0
    init_strings: list[str] = []
    whitepov: bool = False
    ponder: bool = False
    restart: Literal["auto", "on", "off"] = "auto"
    validate_claims: bool = True
    debug: bool = False
    options: list[_Option] = []


def saved_engines() -> dict[str, _Saved]:
    """From the current folder, or else from the user's settings. Of two with one name, the first counts."""
    path = next((place for place in _places() if place.is_file()), None)
    if path is None:
        return {}
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path} is larger than {_MOST_BYTES >> 20} MiB")
        engines = msgspec.json.decode(decode_text(path.read_bytes()).strip() or "[]", type=list[_Saved], strict=False)
    except (OSError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    by_name: dict[str, _Saved] = {}
    for engine in engines:
        by_name.setdefault(engine.name, engine)
    return by_name


def saved_fields(conf: Flag) -> dict[str, object]:
    """The fields of an `Engine` that `conf=` replaces."""
    saved = saved_engines().get(conf.text())
    if saved is None:
        raise conf.error(f'there is no engine "{conf.text()}" in {" or ".join(map(str, _places()))}')
    changed = [
        option for option in saved.options if option.type != "button" and option.value not in (None, option.default)
    ]
    return {
        "name": saved.name,
        "cmd": saved.command,
        "dir": saved.working_directory,
        "stderr": saved.stderr_file,
        "proto": saved.protocol,
        "tscale": saved.timeout_scale_factor,
        "init": [line for text in saved.init_strings for line in text.splitlines()],
        "arguments": [],
        "whitepov": saved.whitepov,
        "ponder": saved.ponder,
        "restart": saved.restart,
        "trust": not saved.validate_claims,
        "debug": saved.debug,
        "options": {option.name: option.value for option in changed},
    }


def _places() -> list[Path]:
    return [Path("engines.json"), settings_folder("cutechess") / "engines.json"]
