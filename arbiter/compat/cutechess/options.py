"""Reads cutechess-cli's command line into a `Config`, and the few options that a config cannot hold."""

import os
from collections.abc import Mapping, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from arbiter.compat.cutechess.engine import KEYS, CutechessEngine
from arbiter.compat.cutechess.results import table_columns
from arbiter.compat.cutechess.variants import PEER_VARIANTS
from arbiter.compat.flags import Flag, split_flags
from arbiter.compat.shuffle import cutechess_numbers
from arbiter.compat.translate import Data, any_seed, checked_config, numbered, tablebase_folders
from arbiter.config.tables.model import Config
from arbiter.config.tables.refereeing import Deadlines
from arbiter.errors import InputError
from arbiter.tournament.openings import open_book

FLAGS = {
    "-engine": f"KEY=VALUE...  One engine. The keys: {' '.join(KEYS).replace('option.', 'option.NAME')}",
    "-each": "KEY=VALUE...  The same keys, for all engines; they override -engine.",
    "-variant": f"NAME  One of: {' '.join(PEER_VARIANTS)}",
    "-tournament": "round-robin, gauntlet, knockout or pyramid.",
    "-seeds": "N  How many engines run the gauntlet, or are seeded in a knockout.",
    "-games": "N  Games in each encounter; 1 by default.",
    "-rounds": "N  How often the encounters are played; 1 by default.",
    "-repeat": "[N]  Play each opening twice, or N times.",
    "-noswap": "Keep the colours from game to game.",
    "-reverse": "Begin with the colours the other way round.",
    "-concurrency": "N  Games at once.",
    "-wait": "MS  A pause between games.",
    "-recover": "Go on after an engine crashes or stalls.",
    "-openings": "file= format=pgn|epd order=sequential|random plies= start= policy=default|encounter|round",
    "-bookmode": "ram or disk. Books are indexed, and never held in memory, with either.",
    "-srand": "N  The seed for the order of openings and for a knockout's draw.",
    "-draw": "movenumber= movecount= score=  Adjudicate level games.",
    "-resign": "movecount= score= [twosided=]  Adjudicate lost games.",
    "-maxmoves": "N  A draw after so many moves, the book's included.",
    "-tb": "FOLDERS  Adjudicate by Syzygy tablebases.",
    "-tbpieces": "N  Probe with at most so many pieces.",
    "-tbignore50": "Count a win that the fifty-move rule would spoil.",
    "-sprt": "elo0= elo1= alpha= beta=  Stop once a sequential test is decided.",
    "-ratinginterval": "N  Print the ratings every N games.",
    "-outcomeinterval": "N  Print how games ended every N games.",
    "-resultformat": "FORMAT  The columns of the table; `help` lists them.",
    "-pgnout": "FILE [min] [fi]  Append the games; without comments; only the finished ones.",
    "-epdout": "FILE  Append the final positions.",
    "-event": "TEXT  The Event tag.",
    "-site": "TEXT  The Site tag.",
    "-debug": "[all]  Print the lines to and from the engines.",
    "-engines": "List the engines in engines.json, and play nothing.",
}


class CutechessOptions(Struct, frozen=True, kw_only=True):
    config: Config
    engines: list[CutechessEngine]
    columns: list[str]
    minimal_pgn: bool
    finished_only: bool
    epd: str
    recover: bool
    wait_ms: int
    rating_interval: int
    outcome_interval: int
    notes: list[str]  # These are warnings about the command line.


class _Flags:
    """The flags by name. Only `-engine` may be given twice."""

    def __init__(self, flags: Sequence[Flag]) -> None:
        self.given: dict[str, Flag] = {}
        for flag in flags:
            if self.given.setdefault(flag.name, flag) is not flag and flag.name != "-engine":
                raise flag.error("it is given twice")

    def get(self, name: str, *default: str) -> Flag:
        return self.given.get(name) or Flag(name, default)

    def on(self, name: str) -> bool:
        return name in self.given and self.given[name].switch()


def read_options(arguments: Sequence[str], *, find_programs: bool = True) -> CutechessOptions:
    listed = split_flags(arguments, FLAGS)
    flags, engines = _Flags(listed), []
    for flag in listed:
        if flag.name == "-engine":
            engines.append(engine := CutechessEngine())
            engine.read(flag)
            engine.read(flags.get("-each"))
    if len(engines) < 2:
        raise InputError("-engine: at least two engines are needed; see -help")
    flags.get("-bookmode", "ram").choice("ram", "disk")
    if "-debug" in flags.given and (flags.get("-debug").words or not any(engine.debug for engine in engines)):
        Flag("-debug", flags.get("-debug").words or ["all"]).choice("all")
        engines = [replace(engine, debug=True) for engine in engines]
    pgn, *modes = flags.get("-pgnout", "").words or [flags.get("-pgnout").text()]
    modes = [Flag("-pgnout", [mode]).choice("min", "fi") for mode in modes]
    notes: list[str] = []
    config = checked_config(_config(flags, engines, pgn, notes), find_programs=find_programs)
    if config.rules.variant == "chess960":
        _refuse_ordinary_book(config)
    if config.match.format == "knockout":
        config = _with_draw(config, flags.get("-seeds", "0").whole(0))
    return CutechessOptions(
        config=config,
        engines=engines,
        columns=table_columns(flags.get("-resultformat", "default")),
        minimal_pgn="min" in modes,
        finished_only="fi" in modes,
        epd=flags.get("-epdout", "").text(),
        recover=flags.on("-recover"),
        wait_ms=flags.get("-wait", "0").whole(0),
        rating_interval=flags.get("-ratinginterval", "0").whole(0),
        outcome_interval=flags.get("-outcomeinterval", "0").whole(0),
        notes=notes,
    )


def _config(flags: _Flags, engines: list[CutechessEngine], pgn: str, notes: list[str]) -> Data:
    names = numbered([engine.name.strip() or os.path.basename(engine.cmd).strip() for engine in engines])
    variant = PEER_VARIANTS[flags.get("-variant", "standard").choice(*PEER_VARIANTS)].name
    openings, policy = _openings(flags, engines)
    scale = max(engine.tscale for engine in engines)
    players = [engine.player(name, notes) for engine, name in zip(engines, names, strict=True)]
    for player, engine in zip(players, engines, strict=True):
        if engine.book and openings.get("format") != "polyglot":
            player |= {"book": engine.book, "book_depth": engine.bookdepth}
    return {
        "players": players,
        "rules": {"flag_fall": "lone-king", "variant": variant},
        "match": _match(flags, len(engines), policy),
        "openings": openings,
        "adjudication": _adjudication(flags) | {"trusted_mates": any(engine.trust for engine in engines)},
        "sprt": _sprt(flags.given["-sprt"]) if "-sprt" in flags.given else None,
        "deadlines": {key: getattr(Deadlines(), key) * scale for key in ("start", "ready", "search", "stop", "quit")},
        "output": {
            "pgn": pgn or None,
            "eco": bool(pgn),
            "event": flags.get("-event", "?").text(),
            "site": flags.get("-site", "?").text(),
        },
        "log": {"traffic": "-debug" in flags.given},
    }


def _match(flags: _Flags, engine_count: int, policy: str) -> Data:
    kind = flags.get("-tournament", "round-robin").choice("round-robin", "gauntlet", "knockout", "pyramid")
    if kind == "knockout" and "-rounds" in flags.given:
        raise InputError("-rounds: a knockout has as many as it needs; use -games for longer ties")
    games, seeds = flags.get("-games", "1").whole(1), flags.get("-seeds", "0").whole(0)
    repeat = flags.get("-repeat", "1")
    repeats = repeat.whole(1) if repeat.words else 2
    seed = flags.get("-srand", "0").whole(0) if "-srand" in flags.given else any_seed()
    return {
        "format": kind,
        "games": games * flags.get("-rounds", "1").whole(1),
        "challengers": min(max(seeds, 1), engine_count - 1) if kind == "gauntlet" else None,
        "concurrency": flags.get("-concurrency", "1").whole(1),
        "seed": seed,
        "order": {
            "like": "cutechess",
            "encounter_games": games,
            "opening_games": repeats if policy == "default" else policy,
            "swap": not flags.on("-noswap"),
            "reverse": flags.on("-reverse"),
        },
    }


def _openings(flags: _Flags, engines: list[CutechessEngine]) -> tuple[Data, str]:
    """Return the `[openings]` table, and the policy for changing openings."""
    books = {(engine.book, engine.bookdepth) if engine.book else None for engine in engines}
    if books != {None} and (variant := flags.get("-variant", "standard").text()) != "standard":
        raise InputError(f"-engine book: its lines begin at the ordinary start of chess; leave it out of {variant}")
    # One book for all engines makes the openings. Otherwise each engine plays from its own, during the game.
    if len(books) == 1 and "-openings" not in flags.given and (book := books.pop()):
        return {"file": book[0], "format": "polyglot", "plies": 2 * book[1]}, "default"
    if "-openings" not in flags.given:
        return {}, "default"
    defaults = {"format": "", "order": "sequential", "plies": "1024", "start": "1", "policy": "default"}
    keys = flags.given["-openings"].keys({"file": None, **defaults})
    order = keys["order"].choice("sequential", "random")
    kind = keys["format"].choice("pgn", "epd") if keys["format"].text() else None
    table = {
        "file": keys["file"].text(),
        "format": kind,
        "order": order,
        "shuffle_like": "cutechess" if order == "random" else None,
        "plies": keys["plies"].whole(1),
        "start": keys["start"].whole(1),
        "reset_counters": kind != "pgn",
    }
    return table, keys["policy"].choice("default", "encounter", "round")


def _refuse_ordinary_book(config: Config) -> None:
    """Refuse a book of moves alone for Chess960. The peer drops such lines, and we would play ordinary chess."""
    if config.openings.file is None or config.openings.format == "epd":
        return
    with open_book(config.openings, config.rules.variant, config.match.seed) as book:
        # The ordinary start is one of the 960, so a single line from it proves nothing.
        if all(book.opening(number).fen is None for number in range(3)):
            raise InputError("-openings: the book's lines begin at the ordinary start; fischerandom needs FEN tags")


def _adjudication(flags: _Flags) -> Data:
    table: Data = {"like": "cutechess"}
    if flag := flags.given.get("-draw"):
        number, count, score = _wholes(flag.keys(dict.fromkeys(("movenumber", "movecount", "score"))))
        if number:
            table["draw"] = {"after_move": number, "moves": count, "score": score, "count_from": "start"}
    if flag := flags.given.get("-resign"):
        keys = flag.keys({"movecount": None, "score": None, "twosided": "false"})
        two_sided = keys.pop("twosided").truth()
        count, score = _wholes(keys)
        if count:
            table["resign"] = {"moves": count, "score": score, "two_sided": two_sided}
    if most := flags.get("-maxmoves", "0").whole(0):
        table |= {"max_moves": most, "max_moves_from": "start"}
    if flag := flags.given.get("-tb"):
        table |= {"syzygy": tablebase_folders(flag.text()), "syzygy_when": "after-move"}
    pieces = min(7, flags.get("-tbpieces", "7").whole(3))
    return table | {"syzygy_pieces": pieces, "syzygy_fifty_moves": not flags.on("-tbignore50")}


def _wholes(keys: Mapping[str, Flag]) -> list[int]:
    return [value.whole(0) for value in keys.values()]


def _sprt(flag: Flag) -> Data:
    keys = flag.keys(dict.fromkeys(("elo0", "elo1", "alpha", "beta")))
    return {key: value.number() for key, value in keys.items()} | {"model": "cutechess", "pairs": False}


def _with_draw(config: Config, seeds: int) -> Config:
    """Return a knockout's config with its unseeded players in a random order.

    cutechess-cli draws them from the generator that shuffled the book, so the numbers that it used are skipped.
    """
    match, used = config.match, 0
    if config.openings.shuffle_like:
        with open_book(config.openings, config.rules.variant, match.seed) as book:
            used = (book.size or 1) - 1
    numbers = islice(cutechess_numbers(match.seed), used, None)
    players = list(range(len(config.players)))
    seeding, unseeded = players[:seeds], players[seeds:]
    while unseeded:
        seeding.append(unseeded.pop(next(numbers) % len(unseeded)))
    assert match.order is not None
    return replace(config, match=replace(match, order=replace(match.order, seeding=tuple(seeding))))
