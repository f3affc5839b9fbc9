"""The RunId tag, by which a run knows its games in a PGN file even after its store is lost.

So the id has to follow from the config alone. But a run may be renamed, moved, or given a mended book, and stay the
same run, while two runs that share a PGN may differ in nothing but those things. No single digest can serve both
needs, so the id has several, joined by dashes:

1. The players' programs, options and limits. A report reads it to see that a file mixes different players.
2. The event and the whole fingerprint. It stays when the files are moved or renamed.
3. The store's path from the PGN, and the fingerprint with only the book's first opening. It stays when the run is
   renamed or its book is mended. Runs that share a PGN have stores of their own, so it differs between them.
4. As the third, but with only the game's own two players. It stays when the rest of the field is amended, so a game
   that would be played again is known for the run's. It is the only part that differs between a run's games.

Two ids name the same run if they agree in any part but the first.
"""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress

import msgspec

from arbiter.config.tables.model import Config
from arbiter.config.tables.output import Output
from arbiter.protocol.text import one_line
from arbiter.store.fingerprint import BOOK, Fingerprint, facts_by_player, without_field


def make_run_id(output: Output, facts: Fingerprint, first_opening: str, label: str) -> str:
    players = {key: value for key, value in facts.items() if key.startswith("players.")}
    by_name = [output.event, facts, label]
    by_store = [_store_from_pgn(output), facts | {BOOK: first_opening}, label]
    return "-".join(map(_digest, (players, by_name, by_store)))


def player_digests(config: Config, output: Output, facts: Fingerprint, opening: str, label: str) -> dict[str, str]:
    """Give what each player adds to the fourth part, under its name as a tag has it. `opening` is the book's first."""
    shared = _digest([_store_from_pgn(output), without_field(facts) | {BOOK: opening}, label])
    return {one_line(name): _digest([shared, name, own]) for name, own in facts_by_player(config, facts).items()}


def pairing_part(digests: Mapping[str, str], white: str, black: str) -> str:
    """Give the fourth part with its dash, or nothing unless both names are those of players."""
    pair = [digests.get(one_line(name), "") for name in (white, black)]
    return f"-{_digest(sorted(pair))}" if all(pair) else ""


def is_among(run_id: str, known: Iterable[str]) -> bool:
    """Tell whether a RunId tag, which may hold any text, names the same run as one of the `known` ids."""
    parts = run_id.split("-")
    return len(parts) >= 3 and any(parts[1] == own[1] or parts[2] == own[2] for own in (x.split("-") for x in known))


def players_digest(run_id: str) -> str | None:
    """Give the part of a RunId tag that stands for the players, or None if the tag is not one of ours."""
    parts = run_id.split("-")
    return parts[0] if [len(part) for part in parts] in ([8] * 3, [8] * 4) else None


def _store_from_pgn(output: Output) -> bytes:
    path = output.store or "."
    with suppress(ValueError):  # On Windows, no relative path leads to another drive.
        path = os.path.relpath(path, os.path.dirname(os.path.abspath(output.pgn or path)))
    return os.fsencode(path.replace(os.sep, "/"))


def _digest(value: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(value, order="sorted"), digest_size=4).hexdigest()
