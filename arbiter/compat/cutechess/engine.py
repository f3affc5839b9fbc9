"""Reads cutechess-cli's `-engine` and `-each`."""

import os
import tempfile

from msgspec import Struct

from arbiter.compat.clocks import cutechess_clock, move_time_ms
from arbiter.compat.flags import Flag
from arbiter.compat.translate import Data, program_path, split_words
from arbiter.errors import InputError

_SWITCHES = ("trust", "whitepov", "ponder", "debug")
KEYS = (
    "conf", "name", "cmd", "dir", "arg", "proto", "initstr", "stderr", "restart", "tc", "st", "timemargin", "nodes",
    "depth", "tscale", "book", "bookdepth", "option.", *_SWITCHES,
)  # fmt: skip


class CutechessEngine(Struct):
    """One engine's settings. The fields are named after cutechess-cli's keys."""

    name: str = ""
    cmd: str = ""
    dir: str = ""
    proto: str = ""
    stderr: str = ""
    restart: str = "auto"
    arguments: list[str] = []
    init: list[str] = []
    options: dict[str, str | bool | int | float] = {}
    trust: bool = False
    whitepov: bool = False
    ponder: bool = False
    debug: bool = False
    tscale: float = 1.0
    tc: str | None = None
    st: float | None = None
    timemargin: int = 0
    nodes: int | None = None
    depth: int | None = None
    book: str = ""
    bookdepth: int = 1000

    def read(self, flag: Flag) -> None:
        # The peer passes over a word without a key, which an empty shell variable leaves. Any key may lack a value.
        keyed = Flag(flag.name, [word for word in flag.words if word.partition("=")[0]])
        for key, value in keyed.pairs(KEYS, bare=KEYS):
            if key.startswith("option."):
                self.options[key.removeprefix("option.")] = value.text()
            elif key == "conf":
                from arbiter.compat.cutechess.engines_json import saved_fields

                for field, saved in saved_fields(value).items():
                    setattr(self, field, saved)
            elif key == "arg":
                self.arguments.append(value.text())
            elif key == "initstr":
                self.init += value.text().replace("\\n", "\n").splitlines()
            else:
                setattr(self, key, _value(key, value))

    def player(self, name: str, notes: list[str]) -> Data:
        """Return the engine as an entry of a config's `[[players]]`, and add to `notes` what to warn of."""
        for lacking, keys in ((not self.cmd.strip(), "cmd="), (not self.proto, "proto=uci or proto=xboard")):
            if lacking:
                raise InputError(f"-engine: {self.name or self.cmd or 'an engine'} needs {keys}")
        if self.tc is None and self.st is None:
            raise InputError(f"-engine: {name} needs a time control: tc= or st=; with nodes= or depth= alone, tc=inf")
        command = [self.cmd.strip()]
        if " " in command[0] and not os.path.isfile(program_path(command[0], self.dir, [])):
            command = split_words(self.cmd)
        move_time = None if self.tc == "inf" else self.st
        if move_time and self.tc:
            notes.append(f"{name} has both tc= and st=; st= holds for every move")
        if self.tc == "inf" and not (self.nodes or self.depth):
            notes.append(f"{name} has tc=inf without nodes= or depth=, so it must end each search by itself")
        return {
            "name": name,
            "command": [
                program_path(command[0], self.dir, notes, nearby_first=not self.dir),
                *command[1:],
                *self.arguments,
            ],
            "dir": self.dir or tempfile.gettempdir(),
            "protocol": self.proto,
            "options": self.options,
            "strict_options": False,
            "strict_limits": False,
            "init": self.init,
            "stderr": self.stderr or None,
            "reuse": self.restart != "on",
            "trust_claims": self.trust,
            "white_pov": self.whitepov,
            "ponder": self.ponder,
            "time": {
                "control": None if move_time else self.tc,
                "move_time": move_time,
                "nodes": self.nodes,
                "depth": self.depth,
                "margin_ms": self.timemargin if self.timemargin or move_time else None,
            },
        }


def is_withheld(option: str) -> bool:
    """Return whether cutechess-cli keeps this option to itself, and treats it as one that the engine lacks."""
    return option == "Ponder" or (option.startswith("UCI_") and option not in ("UCI_LimitStrength", "UCI_Elo"))


def _value(key: str, value: Flag) -> object:
    match key:
        case "proto":
            return value.choice("uci", "xboard")
        case "restart":
            return value.choice("auto", "on", "off")
        case "tc":
            return str(cutechess_clock(value) or "inf")
        case "st":
            if not (time_ms := move_time_ms(value)):
                raise value.error("it must be 0.001 or more")
            return time_ms / 1000
        case "tscale":
            if value.number() <= 0:
                raise value.error("it must be above 0")
            return value.number()
        case "timemargin":
            return value.whole(0)
        case "nodes" | "depth" | "bookdepth":
            return value.whole(1)
    return key in _SWITCHES or value.text()
