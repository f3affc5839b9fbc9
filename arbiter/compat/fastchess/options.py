"""Reads fastchess's command line into its settings. The flags apply in turn, except that `-each` comes last."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from copy import deepcopy

from arbiter.compat.clocks import fastchess_clock, move_time_ms
from arbiter.compat.fastchess import settings as saved
from arbiter.compat.fastchess.settings import ClockSettings, DrawSettings, FastchessEngine, LimitSettings, Settings
from arbiter.compat.files import read_json
from arbiter.compat.flags import Flag, split_flags
from arbiter.compat.translate import any_seed
from arbiter.rules.timecontrol import NS_PER_MS

COMPLIANCE = "--compliance"
_ENGINE_KEYS = (
    "cmd", "name", "dir", "args", "proto", "restart", "tc", "st", "timemargin", "nodes", "depth", "plies", "option.",
)  # fmt: skip
DETAILS = ("timeleft", "latency", "nodes", "seldepth", "nps", "hashfull", "tbhits", "pv")
FLAGS = {
    "-engine": f"KEY=VALUE...  One engine. The keys: {' '.join(_ENGINE_KEYS)}NAME",
    "-each": "KEY=VALUE...  The same keys, for all engines; they override -engine.",
    "-quick": "cmd= cmd= book=  A long match at 10+0.1 between two engines.",
    "-config": "file= outname= discard= stats=  Resume from a saved file, or name the one to save.",
    "-autosaveinterval": "N  Save that file every N games; 20 by default.",
    "-variant": "standard or fischerandom.",
    "-tournament": "roundrobin or gauntlet.",
    "-seeds": "N  How many engines run the gauntlet.",
    "-rounds": "N  Openings for each pairing; 2 by default.",
    "-games": "1 or 2  Games with each opening; 2 by default.",
    "-repeat": "[N]  The same as -games 2, or N.",
    "-noswap": "Keep the colours from game to game.",
    "-reverse": "Begin with the colours the other way round.",
    "-concurrency": "N  Games at once; 0 or less counts back from the number of processors.",
    "-force-concurrency": "Allow more games than processors.",
    "-use-affinity": "[CPUS]  Pin engines to processors, as 0,2,4-7.",
    "-wait": "MS  A pause between games.",
    "-recover": "Go on after an engine crashes or stalls.",
    "-openings": "file= format=epd|pgn order=sequential|random plies= start= policy=round",
    "-srand": "N  The seed for the order of openings.",
    "-randomseed": "Draw that seed at random, as is the default. Older versions of fastchess have this flag.",
    "-draw": "movenumber= movecount= score=  Adjudicate level games.",
    "-resign": "movecount= score= twosided=  Adjudicate lost games.",
    "-maxmoves": "N  A draw so many moves after the book.",
    "-tb": "FOLDERS  Adjudicate by Syzygy tablebases.",
    "-tbpieces": "N  Probe with at most so many pieces.",
    "-tbignore50": "Count a win that the fifty-move rule would spoil.",
    "-tbadjudicate": "BOTH, WIN_LOSS or DRAW.",
    "-sprt": "elo0= elo1= alpha= beta= model=normalized|logistic|bayesian  Stop once a sequential test is decided.",
    "-report": "penta=  Statistics on pairs of games.",
    "-output": "format=fastchess|cutechess",
    "-ratinginterval": "N  Print the ratings every N pairs; 10 by default.",
    "-scoreinterval": "N  With cutechess output, print the score every N games.",
    "-pgnout": f"file= append= min= notation=san|lan|uci match_line= {'= '.join(DETAILS)}=; or FILE [min]",
    "-epdout": "file= append=, or FILE  Save the final positions.",
    "-crc32": "pgn=  Print the PGN file's checksum after each game.",
    "-event": "TEXT  The Event tag.",
    "-site": "TEXT  The Site tag.",
    "-log": "file= level=trace|info|warn|err|fatal append= compress= realtime= engine=",
    "-show-latency": "Log what each move was charged beyond the engine's own count.",
    "-check-mate-pvs": "Check mating variations too.",
    "-strict": "Stop at the first warning.",
    "-testEnv": "Print each warning on one line.",
    "-startup-ms": "MS  The wait for an engine's handshake.",
    "-ucinewgame-ms": "MS  The wait for an engine before a game.",
    "-ping-ms": "MS  The wait for an engine after a game.",
    COMPLIANCE: "ENGINE [ARGUMENT...]  Check an engine against UCI, and play nothing.",
}
REFUSED = {
    "-debug": "it is not supported; use -log file=FILE engine=true",
    COMPLIANCE: "it must come first, followed by the engine",
}
# These tables map each flag or key to the path of its field in the settings. The field's type says how to read it.
_SWITCHES = {
    "-force-concurrency": "force_concurrency",
    "--force-concurrency": "force_concurrency",  # This is the spelling of older versions.
    "-recover": "recover",
    "-noswap": "noswap",
    "-reverse": "reverse",
    "-check-mate-pvs": "check_mate_pvs",
    "-show-latency": "show_latency",
    "-testEnv": "test_env",
    "-strict": "strict",
    "-tbignore50": "tb_adjudication.ignore_50_move_rule",
}
_VALUES = {
    **{f"-{name}": name for name in ("games", "rounds", "concurrency", "wait")},
    **{f"-{name}interval": f"{name}interval" for name in ("rating", "score", "autosave")},
    "-tournament": "type",
    "-seeds": "gauntlet_seeds",
    "-srand": "seed",
    "-maxmoves": "maxmoves.move_count",
    "-tb": "tb_adjudication.syzygy_dirs",
    "-tbpieces": "tb_adjudication.max_pieces",
}
_KEYS: dict[str, Mapping[str, str]] = {
    "-draw": {"movenumber": "draw.move_number", "movecount": "draw.move_count", "score": "draw.score"},
    "-resign": {"movecount": "resign.move_count", "score": "resign.score", "twosided": "resign.twosided"},
    "-sprt": {key: f"sprt.{key}" for key in ("elo0", "elo1", "alpha", "beta", "model")},
    "-openings": {key: f"opening.{key}" for key in ("file", "format", "order", "plies", "start", "policy")},
    "-pgnout": {
        **{key: f"pgn.{key}" for key in ("file", "notation", "min")},
        **{key: f"pgn.track_{key}" for key in DETAILS},
        "append": "pgn.append_file",
        "match_line": "pgn.additional_lines_rgx",
    },
    "-epdout": {"file": "epd.file", "append": "epd.append_file"},
    "-log": {
        **{key: f"log.{key}" for key in ("file", "level", "compress", "realtime")},
        "append": "log.append_file",
        "engine": "log.engine_coms",
    },
    "-report": {"penta": "report_penta"},
    "-output": {"format": "output"},
    "-crc32": {"pgn": "pgn.crc"},
}
_CHOICES: dict[str, Sequence[str]] = {
    "type": saved.TOURNAMENTS,
    "output": saved.OUTPUTS,
    "opening.format": saved.BOOK_FORMATS,
    "opening.order": saved.ORDERS,
    "pgn.notation": saved.NOTATIONS,
    "log.level": saved.LOG_LEVELS,
}
_LEAST = {"games": 1, "gauntlet_seeds": 1, "opening.start": 1, "opening.plies": -1, "concurrency": None}
_ENABLES = {"-draw": "draw", "-resign": "resign", "-sprt": "sprt", "-maxmoves": "maxmoves", "-tb": "tb_adjudication"}
_DEADLINES = {"-startup-ms": "start", "-ucinewgame-ms": "ready", "-ping-ms": "stop"}
_MOST_CPUS = 65_536
_CLOCK_REPLACED = "Warning: tc= undoes an earlier timemargin= or st=, as in fastchess; write those after it."


def read_settings(arguments: Sequence[str], notes: list[str]) -> Settings:
    """Return the settings that the arguments give, and add to `notes` the lines to print before play."""
    flags = split_flags(arguments, dict.fromkeys([*FLAGS, *_SWITCHES, *REFUSED]))
    settings, replaced = Settings(), Settings()
    for flag in flags:
        if flag.name == "-config":
            settings, replaced = _with_file(settings, replaced, flag, notes)
        elif flag.name != "-each":
            _apply(settings, _with_keys(flag), notes)
    for flag in flags:
        for engine in settings.engines if flag.name == "-each" else ():
            _read_engine(engine, flag, notes)
    return settings


def _with_keys(flag: Flag) -> Flag:
    """Rewrite `-pgnout FILE [min]` and `-epdout FILE`, which older versions take, with keys."""
    if flag.name not in ("-pgnout", "-epdout") or not flag.words or any("=" in word for word in flag.words):
        return flag
    if flag.name == "-epdout":
        return Flag(flag.name, [f"file={flag.text()}"])
    # `fi` changes nothing, because fastchess never saves an unfinished game.
    modes = [Flag(flag.name, [word]).choice("min", "fi") for word in flag.words[1:]]
    return Flag(flag.name, [f"file={flag.words[0]}", f"min={str('min' in modes).lower()}"])


def _apply(settings: Settings, flag: Flag, notes: list[str]) -> None:
    name = flag.name
    if name in REFUSED:
        raise flag.error(REFUSED[name])
    if name in _ENABLES:
        getattr(settings, _ENABLES[name]).enabled = True
    if name in ("-pgnout", "-epdout"):
        getattr(settings, name[1:4]).file = time.strftime(f"fastchess_%Y%m%d_%H%M%S.{name[1:4]}")
    elif not flag.words and (name in _KEYS or name == "-engine"):
        raise flag.error("it needs KEY=VALUE; see -help")
    if name in _SWITCHES:
        _set(settings, _SWITCHES[name], Flag(name, [str(flag.switch()).lower()]))
    elif name == "-variant":  # Once it is fischerandom, a later `-variant standard` does not undo it.
        settings.variant = 1 if flag.choice(*saved.VARIANTS) == "fischerandom" else settings.variant
    elif name == "-randomseed":
        flag.switch()
        settings.seed = any_seed()
    elif name in _VALUES:
        _set(settings, _VALUES[name], flag)
    elif name in _KEYS:
        for key, value in flag.pairs(_KEYS[name]):
            _set(settings, _KEYS[name][key], value)
    elif name in _DEADLINES:
        settings.deadlines_ms[_DEADLINES[name]] = flag.whole(1)
    elif name == "-engine":
        settings.engines.append(_read_engine(FastchessEngine(), flag, notes))
    elif name == "-repeat":
        settings.games = flag.whole(1) if flag.words else 2
    elif name in ("-event", "-site"):
        setattr(settings.pgn, "site" if name == "-site" else "event_name", "".join(flag.words))
    elif name == "-tbadjudicate":
        settings.tb_adjudication.verdicts = flag.choice("BOTH", "WIN_LOSS", "DRAW")
    elif name == "-use-affinity":
        settings.affinity, settings.affinity_cpus = True, _cpus(flag) if flag.words else []
    else:
        _quick(settings, flag)


def _set(settings: Settings, path: str, value: Flag) -> None:
    """Set the field at a dotted path of the settings, reading the value as the field's type."""
    if path == "opening.policy":
        value.choice("round")
        return
    if path == "opening.file" and (suffix := value.text().rpartition(".")[2]) in saved.BOOK_FORMATS:
        _set(settings, "opening.format", Flag(value.name, [suffix]))
    table, _, name = path.rpartition(".")
    owner = getattr(settings, table) if table else settings
    former = getattr(owner, name)
    new: object
    if path in _CHOICES:
        new = _CHOICES[path].index(value.choice(*dict.fromkeys(_CHOICES[path])))
    elif isinstance(former, bool):
        new = value.truth()
    elif isinstance(former, int):
        new = value.whole(_LEAST.get(path, 0))
    elif isinstance(former, float):
        new = value.number()
    elif not value.text():
        raise value.error("the value is empty")
    else:
        new = [*former, value.text()] if isinstance(former, list) else value.text()
    setattr(owner, name, new)


def _read_engine(engine: FastchessEngine, flag: Flag, notes: list[str]) -> FastchessEngine:
    limit = engine.limit
    for key, value in flag.pairs(_ENGINE_KEYS):
        if key.startswith("option."):
            engine.options.append((key.removeprefix("option."), value.text()))
        elif key == "proto":
            value.choice("uci")
        elif key == "restart":
            engine.restart = value.choice("on", "off") == "on"
        elif key == "tc":
            if (limit.tc.timemargin or limit.tc.fixed_time) and _CLOCK_REPLACED not in notes:
                notes.append(_CLOCK_REPLACED)
            limit.tc = _clock(value)
        elif key == "st":
            limit.tc.fixed_time = move_time_ms(value)
        elif key == "timemargin":
            limit.tc.timemargin = value.whole(0)
        elif key in ("nodes", "depth", "plies"):
            setattr(limit, "nodes" if key == "nodes" else "plies", value.whole(0))
        else:
            setattr(engine, key, value.text())
    return engine


def _clock(value: Flag) -> ClockSettings:
    if (clock := fastchess_clock(value)) is None:
        return ClockSettings()
    base_ms, increment_ms = clock.base_ns // NS_PER_MS, clock.increment_ns // NS_PER_MS
    return ClockSettings(time=base_ms, increment=increment_ms, moves=clock.moves or 0)


def _cpus(flag: Flag) -> list[int]:
    cpus: list[int] = []
    for part in flag.text().split(","):
        found = re.fullmatch(r"([0-9]{1,5})(?:-([0-9]{1,5}))?", part)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else ()
        if not span or len(cpus) > _MOST_CPUS:
            raise flag.error(f'"{part}" is not a processor or a range of them; write them as 0,2,4-7')
        cpus += span
    return cpus


def _quick(settings: Settings, flag: Flag) -> None:
    """Apply `-quick`, which stands for a whole set of flags."""
    pairs = flag.pairs(("cmd", "book"))
    commands, books = [value.text() for key, value in pairs if key == "cmd"], [v for key, v in pairs if key == "book"]
    if len(commands) != 2 or not books:
        raise flag.error("it needs cmd= twice, and book=")
    _set(settings, "opening.file", books[-1])
    for suffix, command in zip(("1", "2") if commands[0] == commands[1] else ("", ""), commands, strict=True):
        limit = LimitSettings(ClockSettings(increment=100, time=10_000))
        settings.engines.append(FastchessEngine(command + suffix, cmd=command, limit=limit))
    settings.opening.order, settings.output, settings.recover = 0, 1, True
    settings.games, settings.rounds, settings.concurrency = 2, 25_000, max(1, (os.cpu_count() or 1) - 2)
    settings.draw = DrawSettings(move_number=30, move_count=8, score=8, enabled=True)


def _with_file(settings: Settings, replaced: Settings, flag: Flag, notes: list[str]) -> tuple[Settings, Settings]:
    """Apply `-config`, and return the new settings with those that the last loaded file replaced.

    `discard=true` goes back to the replaced ones. Before any file is loaded, they are the defaults.
    """
    keep_score = True
    for key, value in flag.pairs(("file", "outname", "discard", "stats")):
        if key == "file":
            notes.append(f"Loading config file: {value.text()}")
            settings, replaced = read_json(value.text(), Settings, prefix="-config: "), settings
        elif key == "outname":
            _set(settings, "config_name", value)
        elif key == "stats":
            keep_score = value.truth()
        elif value.truth():
            notes.append("Discarding config file")
            settings = deepcopy(replaced)
    if not keep_score:
        settings.stats, settings.progress = {}, None
    return settings, replaced
