"""The daemon's own config."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, cast

from msgspec.structs import replace

from arbiter.config.parsing.document import Document, build
from arbiter.config.parsing.overrides import with_overrides
from arbiter.config.parsing.problems import Problem
from arbiter.config.parsing.resolve import resolve_players
from arbiter.config.tables.output import Log
from arbiter.config.tables.player import PlayerTable
from arbiter.config.tables.table import ConfigTable, Mistake, doc, line_doc, path_doc

DEFAULT_PORT = 7864
DAEMON_TABLES = ("daemon", "engines")  # A match's config does not have these tables.


class Daemon(ConfigTable, frozen=True):
    """Where the daemon listens, and its limits."""

    host: Annotated[str, line_doc('The address to listen on; "0.0.0.0" is every one.', min_length=1)] = "127.0.0.1"
    port: Annotated[int, doc("For HTTP and for seats; 0 is any free one.", ge=0, le=65535)] = DEFAULT_PORT
    ics: Annotated[int, doc("A port for chess GUIs that speak ICS; 0 is any free one.", ge=0, le=65535)] | None = None
    data: Annotated[str | None, path_doc("The folder of the queue, the tokens and the games.")] = None
    concurrency: Annotated[int, doc("Engine games at once, over all matches.", ge=1, le=4096)] | None = None
    grace: Annotated[float, doc("Seconds within which a dropped seat may come back.", gt=0, le=10**7)] = 120
    guests: Annotated[bool, doc("Let anyone into the lobby, under a name of their choice.")] = False
    url: Annotated[str | None, line_doc('How others reach the daemon, as "https://chess.example.org".')] = None
    certificate: Annotated[str | None, path_doc("A PEM certificate chain, which turns TLS on.")] = None
    key: Annotated[str | None, path_doc("Its private key, unless that is in the same file.")] = None
    max_connections: Annotated[int, doc("Connections in use, apart from the admin's.", ge=1, le=10**5)] = 4000
    max_guests: Annotated[int, doc("Guests who hold a name at once.", ge=1, le=10**5)] = 1000
    max_matches: Annotated[int, doc("Matches that have not ended.", ge=1, le=10**5)] = 1000
    max_requests: Annotated[int, doc("Requests a second, for each token from each address.", ge=1, le=10**6)] = 200
    idle: Annotated[float, doc("Seconds for a greeting, a request's head, or its body.", gt=0, le=3600)] = 15

    def mistakes(self) -> Iterator[Mistake]:
        if self.key is not None and self.certificate is None:
            yield Mistake("key", 'it belongs to a certificate; add certificate = "..."', depends_on=("certificate",))
        if self.url is not None and not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?/?", self.url):
            yield Mistake("url", 'write the scheme, the host and perhaps the port, as "https://chess.example.org:7864"')


class ListedEngine(PlayerTable, frozen=True):
    """An engine that a submitter may pick, by its name."""

    allow_options: Annotated[
        tuple[str, ...], line_doc("Options that a submitter may set to a number, a truth value or plain words.")
    ] = ()
    allow_paths: Annotated[
        tuple[str, ...], line_doc("Options that a submitter may set to a path in the data folder's `files`.")
    ] = ()

    def mistakes(self) -> Iterator[Mistake]:
        if self.is_seat:
            key = "human" if self.human else "remote" if self.remote else "member"
            yield Mistake(key, "a seat cannot be listed; it belongs in a match")
        else:
            yield from super().mistakes()


class DaemonConfig(ConfigTable, frozen=True):
    """What `arbiter serve` reads."""

    daemon: Daemon = Daemon()
    engines: tuple[ListedEngine, ...] = ()
    log: Log = Log()


def read_daemon(document: Document, overrides: Sequence[str]) -> DaemonConfig:
    """Build the daemon's config, ignoring the tables of a match in the same file. Raises ConfigError."""
    if "players" in document.data:
        ours = DaemonConfig.__struct_fields__
        document = replace(document, data={key: value for key, value in document.data.items() if key in ours})
        overrides = [each for each in overrides if re.split("[.=]", each)[0].strip() in ours]
    return build(DaemonConfig, with_overrides(document, overrides), _resolve)


def _resolve(config: DaemonConfig, document: Document, problems: list[Problem]) -> DaemonConfig:
    folder = document.folder_finder()
    engines = resolve_players(config.engines, folder, problems, find_programs=True, key=("engines",), books=True)
    return replace(config, engines=cast(tuple[ListedEngine, ...], engines))
