"""From a request to a config that is fit for the queue."""

import hashlib
import json
import os
import secrets
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from arbiter.config.load import config_from, with_changes, with_includes
from arbiter.config.parsing.document import Document, parse_document
from arbiter.config.parsing.overrides import with_overrides
from arbiter.config.parsing.problems import MAX_LISTED, Problem, either, key_text, shown
from arbiter.config.parsing.resolve import git_name, unique_names
from arbiter.config.tables.daemon import DAEMON_TABLES, DaemonConfig, ListedEngine
from arbiter.config.tables.model import Config
from arbiter.config.tables.time import Time
from arbiter.config.write import to_data
from arbiter.errors import InputError
from arbiter.rules.variant import VariantName
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events.match_status import note_report
from arbiter.server.folder import DataFolder
from arbiter.server.queue.policy import takes_path, violations
from arbiter.server.stored import MatchProgress
from arbiter.tournament.builds import pin
from arbiter.tournament.openings import open_book
from arbiter.tournament.run import open_run

UNTIMED_ENGINE = Time(move_time=1, margin_ms=10_000)  # An engine has this against a person with no clock.


class Submission(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The body of `POST /api/matches`."""

    config: str | dict[str, Any]
    set: Annotated[tuple[str, ...], Meta(max_length=1000)] = ()
    file: Annotated[str, Meta(min_length=1, max_length=1000)] = "match"
    folder: str | None = None
    fresh: bool = False


class InitialMatch(Struct, frozen=True):
    """The match with which `arbiter serve` was started."""

    submission: Submission
    digest: str  # It depends on the file's path and settings, and not on its comments and layout.

    @classmethod
    def of(cls, document: Document, overrides: Sequence[str]) -> "InitialMatch":
        """Take the match out of the daemon's config. Raises InputError."""
        overrides = (*overrides, *(f"{table}=" for table in DAEMON_TABLES))
        settings = with_overrides(*with_includes(document, overrides), _player_names).data
        facts = json.dumps([document.path and os.path.realpath(document.path), settings], sort_keys=True, default=str)
        submission = Submission(config=document.text, set=overrides, file=document.source, folder=str(document.folder))
        return cls(submission, hashlib.sha256(facts.encode()).hexdigest())


class NewGame(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The body of `POST /api/games`: one game against a listed engine or a friend."""

    engine: str | None = None
    name: str = "Player"
    friend: str = "Friend"
    color: Literal["white", "black", "lot"] = "lot"
    time: str = "600+5"
    allow_undo: bool = False
    fen: str | None = None
    variant: VariantName = "standard"

    def submission(self) -> Submission:
        """Write the game as a match. The person who asks is its first player, unless asking for Black."""
        name, friend = self.name.strip() or "Player", self.friend.strip() or "Friend"
        other: dict[str, Any] = {"name": friend, "human": True}
        if self.engine is not None:
            other = {"name": self.engine, "engine": self.engine}
            if self.time.strip() == "inf":
                other["time"] = to_data(UNTIMED_ENGINE)
        if other["name"] == name:
            other["name"] += "-2"
        players = [{"name": name, "human": True}, other]
        if self.color == "black":
            players.reverse()
        config = {
            "name": " - ".join(player["name"] for player in players)[:200],
            "players": players,
            "time": {"control": self.time},
            "match": {
                "games": 1,
                "seed": secrets.randbelow(2**31),
                "first_white": "lot" if self.color == "lot" else "listed",
            },
            "rules": {"allow_undo": self.allow_undo, "variant": self.variant},
            "openings": {"fen": self.fen or None},
        }
        return Submission(config=config, file="game")


def listed_engines(settings: DaemonConfig) -> dict[str, ListedEngine]:
    """Give the engines that a submitter may name. The built-in ones are always among them."""
    engines = {engine.name: engine for engine in settings.engines}
    engines.setdefault("search", ListedEngine("search", builtin="search"))
    engines.setdefault("random", ListedEngine("random", builtin="random"))
    return engines


def read_submission(
    submission: Submission, engines: Mapping[str, ListedEngine], folder: DataFolder, number: int, *, trusted: bool
) -> Config:
    """Make the config of match `number`. It blocks on the disk, and raises InputError or Rejected."""
    if submission.folder is not None and not trusted:
        raise Rejected(ErrorCode.FORBIDDEN, "only an admin may name a folder")
    base = Path(submission.folder or folder.files)
    if not base.is_absolute() or "\0" in str(base):
        raise Rejected(ErrorCode.BAD_REQUEST, "folder must be an absolute path")
    source, stem = submission.file, PureWindowsPath(submission.file).stem or "match"
    if isinstance(submission.config, str):
        document = parse_document(submission.config, folder=base, source=source, stem=stem)
    else:
        document = Document(data=submission.config, folder=base, source=source, stem=stem)
    try:
        # A submitter's `include` is left as it is, so that the policy refuses it before any file is read.
        document, overrides = with_includes(document, submission.set) if trusted else (document, submission.set)
        document = with_changes(document, overrides, _player_names)
    except RecursionError:
        raise Rejected(ErrorCode.BAD_CONFIG, "the config is nested too deeply") from None
    if not trusted and (problems := list(violations(document.data, engines, folder.files))):
        keys = tuple(key_text(problem.key) for problem in problems[:MAX_LISTED])
        raise Rejected(ErrorCode.FORBIDDEN, str(document.error(problems)), keys)
    data = dict(document.data)
    if isinstance(data.get("players"), list):
        data["players"] = _with_listed(data["players"], engines, document)
    output = {} if data.get("output") is None else data["output"]
    if isinstance(output, Mapping):
        named = {key: value for key, value in output.items() if value is not None}
        data["output"] = own_files(folder, number) | named
    return pin(config_from(replace(document, data=data)), fresh=submission.fresh)


def config_as_json(read: Callable[[], Config]) -> bytes:
    """Read a config, and encode it for another process.

    A pickle would not do. It copies the default values, and a store's fingerprint knows a default only by its identity.
    """
    return msgspec.json.encode(read())


def try_opening(config_json: bytes, *, fresh: bool, label: str) -> MatchProgress:
    """Open a match's book and files, and give its progress so far. It blocks, and raises InputError or Rejected."""
    progress, config = MatchProgress(), msgspec.json.decode(config_json, type=Config)
    if not fresh and any(player.git for player in config.players):
        # Only the programs can tell whether the store holds this run, and they are built when the match begins.
        config = replace(config, output=replace(config.output, pgn=None, store=None))
    try:
        with open_run(config, fresh=fresh, label=label) as run:
            note_report(progress, run.report())
    except InputError as error:
        if config.openings.file is None or _has_readable_book(config):
            raise
        raise Rejected(ErrorCode.BAD_CONFIG, str(error), ("openings.file",)) from None
    return progress


def _has_readable_book(config: Config) -> bool:
    try:
        with open_book(config.openings, config.rules.variant, config.match.seed) as book:
            book.check(1)
    except InputError:
        return False
    return True


def own_files(folder: DataFolder, number: int) -> dict[str, str]:
    """Give the paths to which a match writes unless its config names others."""
    return {"pgn": str(folder.match(number) / "games.pgn"), "store": str(folder.match(number) / "games.sqlite")}


def _with_listed(players: list[Any], engines: Mapping[str, ListedEngine], document: Document) -> list[Any]:
    """Put each listed engine's settings in the place of `engine = NAME`."""
    names, result, problems = _player_names(players), [], []
    for index, player in enumerate(players):
        if isinstance(player, Mapping) and player.get("engine") is not None:
            listed, key = engines.get(str(player["engine"])), ("players", index, "engine")
            if listed is None:
                choices = either([shown(name) for name in engines][:20])
                problems.append(Problem(key, f"{shown(player['engine'])} is not a listed engine; write {choices}"))
            elif clash := {"command", "builtin", "git", "human", "member", "remote"} & player.keys():
                problems.append(Problem(key, f"it takes the place of {min(clash)}; keep one of the two"))
            else:
                player = _merged(listed, player, document.folder) | {"name": names[index]}
        result.append(player)
    if problems:
        raise document.error(problems)
    return result


def _merged(listed: ListedEngine, player: Mapping[str, Any], base: Path) -> dict[str, Any]:
    merged: dict[str, Any] = to_data(replace(listed, allow_options=(), allow_paths=()))
    merged |= {key: value for key, value in player.items() if key != "engine" and value is not None}
    if isinstance(options := player.get("options"), Mapping):
        given = {name.lower() for name in options}
        merged["options"] = {name: value for name, value in listed.options.items() if name.lower() not in given} | {
            name: str(base / value) if isinstance(value, str) and takes_path(listed, name) else value
            for name, value in options.items()
        }
    return merged


def _player_names(players: list[Any]) -> list[str]:
    """Work out the names that players will have, from data that is still unchecked."""
    pairs = []
    for player in players:
        table = player if isinstance(player, Mapping) else {}
        other = next((kind for kind in ("human", "remote") if table.get(kind)), git_name(table.get("git")))
        source = table.get("engine") or table.get("command") or table.get("builtin") or table.get("member") or other
        pairs.append((str(table.get("name") or ""), str(source[0] if isinstance(source, list) else source)))
    return unique_names(pairs)
