"""Translates fastchess's settings into a `Config`."""

import os
import re
from pathlib import PurePath

from arbiter.compat.fastchess import settings as saved
from arbiter.compat.fastchess.options import DETAILS
from arbiter.compat.fastchess.settings import FastchessEngine, Settings
from arbiter.compat.translate import Data, checked_config, numbered, program_path, split_words, tablebase_folders
from arbiter.config.tables.model import Config
from arbiter.errors import InputError
from arbiter.rules.timecontrol import NS_PER_MS, Period

_OPEN_ENDED_ROUNDS = 500_000
_VERDICTS = {"BOTH": "all", "WIN_LOSS": "decisive", "DRAW": "draws"}
# One of `args=`'s words has at most one quoted part, which may be left open. A quote after a backslash is an ordinary
# character, and the backslash stays.
_WORD = re.compile(r"""(?=[^ ])((?:\\+["']|[^ "'])*+)(?:(["'])((?:\\+\2|(?!\2).)*+)\2?([^ ]*))?""", re.DOTALL)
_LEVELS = {"trace": "debug", "info": "info", "warn": "warning", "err": "error", "fatal": "error"}


def adjust_settings(settings: Settings, notes: list[str]) -> None:
    """Make the adjustments that fastchess makes once it has read all flags."""
    if len(settings.engines) < 2:
        raise InputError("-engine: at least two engines are needed; see -help")
    if settings.rounds < 1:
        if not settings.sprt.enabled:
            raise InputError("-rounds: 0 is for a match that -sprt ends; add that, or give a number")
        settings.rounds = _OPEN_ENDED_ROUNDS
    if settings.games > 2:
        settings.games, settings.rounds = settings.rounds, settings.games
    if not 1 <= settings.games <= 2:
        raise InputError("-games: it is 1 or 2; use -rounds for a longer match")
    settings.report_penta &= settings.games == 2 and saved.OUTPUTS[settings.output] == "fastchess"
    if settings.report_penta and settings.sprt.enabled and settings.sprt.model == "bayesian":
        notes.append("Warning; The Bayesian SPRT model rests on single games, so pairs are not reported.")
        settings.report_penta = False
    _adjust_concurrency(settings, notes)
    if not settings.opening.file:
        if settings.variant:
            raise InputError("-variant: fischerandom needs a book; add -openings file=")
        notes.append("Warning: No opening book specified! Every game begins from the starting position.")
    names = numbered([engine.name.strip() or PurePath(engine.cmd).stem for engine in settings.engines])
    for engine, name in zip(settings.engines, names, strict=True):
        engine.name, engine.variant = name, settings.variant


def translate(settings: Settings, notes: list[str], *, find_programs: bool = True) -> Config:
    pgn, log, test = settings.pgn, settings.log, settings.sprt
    bounds = {"elo0": test.elo0, "elo1": test.elo1, "alpha": test.alpha, "beta": test.beta}
    doubts: list[str] = []
    players = [_player(engine, doubts) for engine in settings.engines]
    notes += (f"Warning: {doubt}" for doubt in doubts)
    data = {
        "players": players,
        "rules": {"variant": "chess960" if settings.variant else "standard"},
        "match": _match(settings),
        "openings": _openings(settings) if settings.opening.file else {},
        "adjudication": _adjudication(settings),
        "sprt": {**bounds, "model": test.model, "pairs": settings.report_penta} if test.enabled else None,
        "checks": {"pv": True, "mate_pv": settings.check_mate_pvs},
        "deadlines": {key: wait_ms / 1000 for key, wait_ms in settings.deadlines_ms.items()},
        "output": {
            "pgn": pgn.file or None,
            "eco": False,
            "comments": "none" if pgn.min else None,
            "details": [detail for detail in DETAILS if getattr(pgn, f"track_{detail}")],
            "match_lines": [f".*(?:{pattern}).*" for pattern in pgn.additional_lines_rgx],
            "event": pgn.event_name,
            "site": pgn.site,
        },
        "log": {"file": log.file, "level": _LEVELS[saved.LOG_LEVELS[log.level]], "traffic": log.engine_coms}
        if log.file
        else {},
    }
    return checked_config(data, find_programs=find_programs)


def _adjust_concurrency(settings: Settings, notes: list[str]) -> None:
    cpus = os.cpu_count() or 1
    if settings.concurrency <= 0:
        settings.concurrency = max(1, cpus + settings.concurrency)
        notes.append(f"Info: Adjusted concurrency to {settings.concurrency}, for {cpus} processors.")
    if settings.concurrency > cpus and not settings.force_concurrency:
        raise InputError(f"-concurrency: it exceeds the number of CPUs, {cpus}; add -force-concurrency to allow that")


def _player(engine: FastchessEngine, notes: list[str]) -> Data:
    limit, clock = engine.limit, engine.limit.tc
    timed = clock.time or clock.increment
    if not engine.cmd:
        raise InputError(f"-engine: {engine.name or 'an engine'} needs cmd=")
    if timed and clock.fixed_time:
        raise InputError(f"-engine: {engine.name} has both tc= and st=; keep one")
    if not (timed or clock.fixed_time or limit.nodes or limit.plies):
        raise InputError(f"-engine: {engine.name} needs a time control: tc=, st=, nodes= or depth=")
    stage = Period(clock.time * NS_PER_MS, clock.increment * NS_PER_MS, clock.moves or None)
    return {
        "name": engine.name,
        "command": [program_path(engine.cmd, engine.dir, notes), *_arguments(engine.args)],
        "dir": engine.dir or ".",
        "protocol": "uci",
        "options": dict(engine.options),
        "strict_options": False,
        "reuse": not engine.restart,
        "time": {
            "control": str(stage) if timed else None,
            "move_time": clock.fixed_time / 1000 or None,
            "nodes": limit.nodes or None,
            "depth": limit.plies or None,
            "margin_ms": clock.timemargin if clock.timemargin or clock.fixed_time else None,
        },
    }


def _arguments(text: str) -> list[str]:
    """Split `args=` as fastchess does. On Windows it passes the text on whole, and the engine splits it."""
    if os.name == "nt":
        return split_words(text)
    return [before + quoted + after for before, quote, quoted, after in _WORD.findall(text) if quoted or not quote]


def _match(settings: Settings) -> Data:
    gauntlet = saved.TOURNAMENTS[settings.type] == "gauntlet"
    return {
        "format": "gauntlet" if gauntlet else "round-robin",
        "games": settings.games * settings.rounds,
        "challengers": min(settings.gauntlet_seeds, len(settings.engines) - 1) if gauntlet else None,
        "concurrency": settings.concurrency,
        "affinity": settings.affinity_cpus or settings.affinity,
        "seed": settings.seed,
        "order": {
            "like": "fastchess",
            "encounter_games": settings.games,
            "swap": not settings.noswap,
            "reverse": settings.reverse,
        },
    }


def _openings(settings: Settings) -> Data:
    book = settings.opening
    order = saved.ORDERS[book.order]
    return {
        "file": book.file,
        "format": (*saved.BOOK_FORMATS, None)[book.format],
        "order": order,
        "shuffle_like": "fastchess" if order == "random" else None,
        "plies": None if book.plies < 0 else book.plies,
        "start": book.start,
        # fastchess loads one opening for each round, and then starts again. Two engines never need more.
        "count": settings.rounds if len(settings.engines) > 2 else None,
    }


def _adjudication(settings: Settings) -> Data:
    table: Data = {"like": "fastchess"}
    if (draw := settings.draw).enabled:
        table["draw"] = {"after_move": draw.move_number, "moves": draw.move_count, "score": draw.score}
    if (resign := settings.resign).enabled:
        rule = {"moves": resign.move_count, "score": resign.score, "two_sided": resign.twosided}
        # With a count of 0, fastchess has an engine resign at its first negative score.
        table["resign"] = rule if resign.move_count else {"moves": 1, "score": 1}
    if settings.maxmoves.enabled:
        table["max_moves"] = settings.maxmoves.move_count
    if (bases := settings.tb_adjudication).enabled:
        table |= {
            "syzygy": tablebase_folders(bases.syzygy_dirs),
            "syzygy_pieces": min(7, bases.max_pieces or 7),
            "syzygy_fifty_moves": not bases.ignore_50_move_rule,
            "syzygy_results": _VERDICTS[bases.verdicts],
            "syzygy_when": "zeroing",
        }
    return table
