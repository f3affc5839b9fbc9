"""A run's fingerprint: the facts that must stay the same for the run to be resumed.

The facts are the config's keys and the digests of its files, as text that a refusal can show. Stores hold them,
so their names and their form must never change. Keys at their defaults are left out, so a new key spoils no old store.
"""

import hashlib
import os
from collections.abc import Callable
from typing import Any

import msgspec

from arbiter.config.tables.model import Config
from arbiter.config.tables.player import PlayerTable
from arbiter.config.tables.tune import Tune
from arbiter.engines.program_files import digest_of, stamp_of
from arbiter.engines.spec import ProgramFile
from arbiter.errors import InputError

Fingerprint = dict[str, str]
BOOK = "the openings' content"

# These keys do not decide what is played, or `fingerprint` records them in another form.
_FREE = (
    "name", "output", "log", "deadlines", "checks", "expect", "cluster", "time", "tune",
    "match.concurrency", "match.workers", "match.affinity", "match.games", "openings.file", "adjudication.syzygy",
    "match.default_time",
)  # fmt: skip
_FREE_FOR_PLAYERS = (
    "name",
    "command",
    "time",
    "dir",
    "temp_dir",
    "stderr",
    "reuse",
    "strict_options",
    "strict_limits",
    "files",
    "installed",
    "warmup",
    "git",
)
# Files with these suffixes are part of an engine. Other files that it is given, such as logs, may change.
_ENGINE_PARTS = (".py", ".jar", ".js", ".sh", ".pl", ".rb", ".lua", ".exe", ".dll", ".nnue", ".onnx", ".pb", ".pb.gz")


def fingerprint(config: Config, book: str, known: dict[str, ProgramFile] | None = None) -> Fingerprint:
    """Collect the facts. `book` is the book's fingerprint. Files count by content, so a run may change its folder.

    The files in `known` are not read again.
    """
    tables = msgspec.to_builtins(config)
    players = tables.pop("players")
    facts = {key: value for key, value in _flat(tables) if not any(f"{key}.".startswith(f"{x}.") for x in _FREE)}
    facts["players"] = ", ".join(player.name for player in config.players)
    facts[BOOK] = book
    if config.adjudication.syzygy:
        facts["adjudication.syzygy"] = "on"
    if config.cluster is not None and config.cluster.reference_nps:
        facts["cluster.reference_nps"] = (
            f"{config.cluster.reference_nps} {config.cluster.reference_player or ''}".strip()
        )
    if config.sprt is not None:
        facts["sprt"] = "on"
    if config.tune is not None:
        facts |= _tune_facts(config.tune)
    digests = {} if known is None else known
    for player, table in zip(config.players, players, strict=True):
        control = config.time.overridden_by(player.time).time_control()
        kept = {key: value for key, value in table.items() if key not in _FREE_FOR_PLAYERS}
        kept["time"] = str(control) + (f", margin {control.margin_ns // 10**6} ms" if control.margin_ns else "")
        if player.command:
            program, *arguments = (player.command,) if isinstance(player.command, str) else player.command
            kept["program"] = _digest(program, digests)
            kept["arguments"] = " ".join(str(_part(argument, player, digests)) for argument in arguments)
        if player.book is not None:
            kept["book"] = _digest(player.book, digests)
        kept["files"] = {
            os.path.basename(path): _digest(path, digests) for path in player.files if os.path.isfile(path)
        }
        kept["options"] = {name.lower(): _part(value, player, digests) for name, value in player.options.items()}
        facts.update(_flat(kept, f"players.{player.name}."))
    return facts


def player_files(player: PlayerTable, known: dict[str, ProgramFile]) -> tuple[ProgramFile, ...]:
    """Return the player's files whose content is in the fingerprint, and add them to `known`."""
    book = () if player.book is None else (_file(player.book, known),)
    if not player.command:
        return book
    program, *arguments = (player.command,) if isinstance(player.command, str) else player.command
    parts = (_part_path(value, player) for value in (*arguments, *player.options.values()))
    paths = dict.fromkeys([program, *filter(os.path.isfile, player.files), *filter(None, parts)])
    return (*(_file(path, known) for path in paths if os.path.isabs(path)), *book)


def facts_by_player(config: Config, facts: Fingerprint) -> dict[str, Fingerprint]:
    """Give each player's own facts, under keys that lack its name."""
    own: dict[str, Fingerprint] = {player.name: {} for player in config.players}
    for key, value in facts.items():
        if key.startswith("players."):
            name = rest = key.removeprefix("players.")
            while name and name not in own:  # A name may itself hold dots.
                name = name.rpartition(".")[0]
            if name:
                own[name][rest.removeprefix(name)] = value
    return own


def without_field(facts: Fingerprint) -> Fingerprint:
    """Leave out the facts that an amendment may change: who plays, with what, and who is a challenger."""
    return {
        key: value
        for key, value in facts.items()
        if key not in ("players", "match.challengers") and not key.startswith("players.")
    }


def differences(old: Fingerprint, new: Fingerprint, changed_opening: Callable[[], str | None] | None) -> list[str]:
    """Describe each fact that changed. If the players did, only that is said, as all their keys changed with them.

    A book may be mended. If it alone changed, that counts only when `changed_opening` finds a game that it affects.
    """
    if changed_opening is not None and old != new and old | {BOOK: new[BOOK]} == new:
        change = changed_opening()
        return [f"{BOOK}: {change}"] if change else []
    keys = ["players"] if old.get("players") != new.get("players") else sorted(old.keys() | new.keys())
    return [
        f"{key}: was {old.get(key) or 'not set'}, is now {new.get(key) or 'not set'}"
        for key in keys
        if old.get(key) != new.get(key)
    ]


def _tune_facts(tune: Tune) -> Fingerprint:
    settings = {"rule": tune.rule or "openbench", "pairs": tune.iteration_pairs, "overlap": tune.iterations_at_once}
    facts = {f"tune.{key}": str(value) for key, value in (settings | tune.constants).items()}
    # A parameter's place decides its signs, and which of a game's stored values is its own.
    facts["the parameters' order"] = hashlib.blake2b("\n".join(tune.by_name).encode(), digest_size=4).hexdigest()
    for name, each in tune.by_name.items():
        numbers = (f"{number:.15g}" for number in (each.start, each.min, each.max, each.perturbation, each.r_end))
        facts[f"tune.parameters.{name}"] = ", ".join((each.type, *numbers))
    return facts


def _flat(table: dict[str, Any], prefix: str = "") -> list[tuple[str, str]]:
    facts = []
    for key, value in table.items():
        if not isinstance(value, dict):
            facts.append((prefix + key, value if isinstance(value, str) else msgspec.json.encode(value).decode()))
        elif value:
            facts += _flat(value, f"{prefix}{key}.")
        elif prefix == "adjudication.":  # An empty table switches its rule on.
            facts.append((prefix + key, "on"))
    return facts


def _part(value: object, player: PlayerTable, known: dict[str, ProgramFile]) -> object:
    """Replace an argument or an option that names a part of the engine by the digest of that file."""
    path = _part_path(value, player)
    return value if path is None else _digest(path, known)


def _part_path(value: object, player: PlayerTable) -> str | None:
    if isinstance(value, str) and value.lower().endswith(_ENGINE_PARTS):
        path = os.path.join(player.dir or "", value)
        if os.path.isfile(path):
            return path
    return None


def _digest(path: str, known: dict[str, ProgramFile]) -> str:
    if not os.path.isabs(path):
        return path  # The program is installed on other machines, so only its name is known.
    return _file(path, known).digest


def _file(path: str, known: dict[str, ProgramFile]) -> ProgramFile:
    if path not in known:
        try:
            # The stamp is taken first, so that a write during the reading shows as a change.
            known[path] = ProgramFile(path, stamp_of(path), digest_of(path))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
    return known[path]
