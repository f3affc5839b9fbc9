"""Finding and reading the config of a person's games."""

import os
import secrets
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from arbiter.config.load import with_changes, with_includes
from arbiter.config.parsing.document import Document, build, read_document
from arbiter.config.parsing.problems import Problem
from arbiter.config.parsing.resolve import resolve
from arbiter.config.tables.gui import GuiConfig
from arbiter.config.tables.player import MAX_NAME_LENGTH, PlayerTable
from arbiter.protocol.text import one_line
from arbiter.user_folders import games_folder, settings_folder

CONFIG_VARIABLE = "ARBITER_ENGINE_CONFIG"
SEAT_VARIABLE = "ARBITER_SEAT"
_FILE_NAME = "arbiter-engine.toml"
UNNAMED_PERSON = "Player"
_PERSON = PlayerTable(name=UNNAMED_PERSON, human=True)
_OPPONENT = PlayerTable(name="Chess Arbiter search", builtin="search")


def find_config() -> str | None:
    if named := os.environ.get(CONFIG_VARIABLE):
        return named
    return next((str(path) for path in _usual_places() if os.path.isfile(path)), None)


def _usual_places() -> Iterator[Path]:
    program = Path(sys.argv[0])
    if program.name:  # A copy of the executable under another name is another opponent.
        yield program.with_name(f"{program.name.removesuffix('.exe')}.toml")
    yield Path(_FILE_NAME)
    yield settings_folder() / _FILE_NAME


def default_pgn() -> str:
    return str(games_folder() / "games.pgn")


def load_settings(path: str | None, overrides: Sequence[str] = ()) -> GuiConfig:
    """Read a config, and put the person first among its players and the engines after. Raises ConfigError."""
    if path is None:
        document = Document(
            data={"output": {"pgn": default_pgn()}}, folder=Path(default_pgn()).parent, source="", stem="Casual game"
        )
    else:
        document = read_document(path)
    return settings_from(document, overrides)


def settings_from(document: Document, overrides: Sequence[str]) -> GuiConfig:
    return build(GuiConfig, with_changes(*with_includes(document, overrides)), _resolve)


def with_choices(config: GuiConfig, name: str | None, opponent: str | None, pgn: str | None) -> GuiConfig:
    """Apply the person's choices. Two players are left: the person, and the named engine or else the first."""
    person, *engines = config.players
    return replace(
        config,
        players=(
            replace(person, name=one_line(name or person.name)[:MAX_NAME_LENGTH]),
            next((engine for engine in engines if engine.name == opponent), engines[0]),
        ),
        output=replace(config.output, pgn=os.path.abspath(os.path.expanduser(pgn)) if pgn else config.output.pgn),
    )


def _resolve(config: GuiConfig, document: Document, problems: list[Problem]) -> GuiConfig:
    named = tuple(replace(each, name=each.name or _PERSON.name) if each.human else each for each in config.players)
    resolved = resolve(replace(config, players=named), document, problems)
    assert isinstance(resolved, GuiConfig)
    person = next((player for player in resolved.players if player.human), _PERSON)
    engines = [player for player in resolved.players if not player.is_seat]
    return replace(
        resolved,
        players=(person, *(engines or [_OPPONENT])),
        output=replace(resolved.output, event=resolved.output.event or resolved.name),
        # A person does not want the same game every day.
        match=replace(resolved.match, seed=resolved.match.seed or secrets.randbits(62)),
    )
