"""Picks the games that count for a rating list, and keeps a few bytes of each."""

from array import array
from collections import Counter
from functools import cache

import numpy as np
from msgspec import Struct

from arbiter.errors import InputError
from arbiter.formats.pgn.results import UNNAMED
from arbiter.reports.from_pgn import MAX_PLAYERS
from arbiter.reports.game_files import GameFiles
from arbiter.reports.oddities import Oddities, variant_name
from arbiter.reports.ratings.settings import ListSettings
from arbiter.reports.repeats import RepeatFinder
from arbiter.stats.rating_list.links import Links
from arbiter.tournament.caution import Caution

_HALF_POINTS = {"1-0": 2, "1/2-1/2": 1, "0-1": 0}
_MOST_NAMED = 10


class CountedGames(Struct, kw_only=True):
    names: list[str]
    links: Links
    variants: tuple[str, ...]
    warnings: list[str]
    cautions: list[Caution]


def some_names(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(f'"{name}"' for name in names[:_MOST_NAMED]) + more


def count_games(files: GameFiles, settings: ListSettings) -> CountedGames:
    aliases, variant_of = settings.aliases, cache(variant_name)
    excluded = {aliases.get(name, name) for name in settings.excluded}
    included = None if settings.included is None else {aliases.get(name, name) for name in settings.included}
    wanted_variants = set(map(variant_name, settings.variants))
    repeats, oddities = RepeatFinder(), Oddities()
    cautions: list[Caution] = []
    numbers: dict[str, int] = {}
    written: set[str] = set()  # These are all names as the files have them, also those that are left out.
    variants: Counter[str] = Counter()
    rows = array("i")  # Each game adds White, Black and White's half points.
    for file in files:
        cautions += file.cautions
        for game in repeats.without_copies(file):
            written.update((game.white, game.black))
            if len(written) > MAX_PLAYERS:
                raise InputError(f"{files.name}, {file.place(game)}: a list can hold {MAX_PLAYERS:,} players at most")
            players = white, black = aliases.get(game.white, game.white), aliases.get(game.black, game.black)
            if not excluded.isdisjoint(players) or (included is not None and not included.issuperset(players)):
                continue
            if UNNAMED in players:
                oddities.add("unnamed" if white == black else "half-named", file, game)
            elif white == black:
                oddities.add("same-name", file, game)
            elif game.result == "*":
                oddities.add(game.doubt or "unfinished", file, game)
            else:
                variants[variant := variant_of(game.tags.get("variant", ""))] += 1
                if wanted_variants and variant not in wanted_variants:
                    continue
                if game.doubt:
                    oddities.add(game.doubt, file, game)
                rows.append(numbers.setdefault(white, len(numbers)))
                rows.append(numbers.setdefault(black, len(numbers)))
                rows.append(_HALF_POINTS[game.result])
    warnings = [*files.warnings, *oddities.warnings(), *_unmatched_names(written, settings)]
    _check_variants(variants, wanted_variants)
    if not rows:
        raise InputError("\n".join((f"there is no game to rate in {files.name}", *warnings)))
    links = Links.of_games(len(numbers), *np.array(rows, dtype=np.int64).reshape(-1, 3).T)
    return CountedGames(
        names=list(numbers),
        links=links,
        variants=tuple(sorted(wanted_variants or variants)),
        warnings=warnings,
        cautions=[*repeats.cautions(), *cautions],
    )


def _check_variants(counts: Counter[str], wanted: set[str]) -> None:
    found = ", ".join(f"{count} of {name}" for name, count in counts.most_common(_MOST_NAMED))
    if counts and (absent := sorted(wanted - counts.keys())):
        raise InputError(f"no game is of the variant {absent[0]}; there are {found}")
    if len(counts) > 1 and not wanted:
        advice = "Choose one with --variant NAME, or repeat that flag to rate several together."
        raise InputError(f"the games are of several variants: {found}\n{advice}")


def _unmatched_names(written: set[str], settings: ListSettings) -> list[str]:
    """Warn of names that may be misspelt. A file of aliases may serve many lists, so it need only match once."""
    known = written | {settings.aliases.get(name, name) for name in written}
    warnings = [
        f"To be {verb}, but in no game: {some_names(unknown)}."
        for verb, names in (("excluded", settings.excluded), ("included", settings.included or ()))
        if (unknown := [name for name in names if settings.aliases.get(name, name) not in known])
    ]
    if settings.aliases and written.isdisjoint(settings.aliases):
        warnings.append("None of the aliases is in any game.")
    return warnings
