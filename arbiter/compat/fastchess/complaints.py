"""Words warnings as fastchess does. Testing frameworks search for their first words, so those are copied exactly."""

import re
from collections.abc import Iterator
from itertools import pairwise

import chess

from arbiter.compat.engine_options import option_faults
from arbiter.compat.fastchess.settings import FastchessEngine
from arbiter.engines.spec import Identity
from arbiter.errors import InputError
from arbiter.formats.pgn.writer import first_move
from arbiter.hosts.host import CheckFailed
from arbiter.play.record import GameRecord, SearchRecord
from arbiter.protocol.search import Info
from arbiter.protocol.uci.info import info_line
from arbiter.rules.outcome import Ending, side_name

Complaint = list[str]  # This is the warning, followed by its lines of evidence.

_PV_TITLES = {
    "illegal-pv": "Illegal PV move",
    "pv-after-checkmate": "PV continues after checkmate",
    "pv-after-stalemate": "PV continues after stalemate",
    "pv-after-repetition": "PV continues after threefold repetition",
    "pv-after-fifty-moves": "PV continues after fifty-move rule",
    "short-mate-pv": "Incomplete mating PV",
    "long-mate-pv": "Too long mating PV",
    "mate-pv-without-mate": "Mating PV does not end with checkmate",
    "bestmove-not-pv": "Bestmove does not match beginning of last PV",
}


def option_complaints(engine: FastchessEngine, identity: Identity) -> Iterator[Complaint]:
    for fault in option_faults(identity, dict(engine.options)):
        name, value = fault.name, fault.value
        if fault.option is None:
            yield [f"{engine.name} doesn't have option {name}"]
        elif fault.kind == "set-anyway":
            yield [f"option.{name}={value} is set for {engine.name}, though fastchess would leave it out"]
        elif fault.option.kind == "spin" and not re.match(r"\s*[+-]?[0-9]", value):
            yield [f"Failed to set option {name} with value {value} for engine {engine.name}: it is not a number"]
        else:
            yield [f"Invalid value for option {name}; {value}"]


def start_complaint(engine: FastchessEngine, fault: InputError) -> str:
    """Return fastchess's line for an engine that failed its check before the match."""
    awaited = fault.awaited if isinstance(fault, CheckFailed) else ""
    if awaited == "readyok":
        return f"Warning; Engine {engine.name} is not responsive"
    if awaited == "uciok":
        return f'Fatal; {engine.name} engine startup failure: "Engine didn\'t respond to uciok after startup"'
    return f'Fatal; {engine.name} engine startup failure: "see standard error"'


def game_complaints(record: GameRecord) -> Iterator[Complaint]:
    for _ply, complaint in sorted([*_warnings(record), *_conflicting_mates(record)], key=lambda dated: dated[0]):
        yield complaint
    outcome = record.outcome
    culprit = (record.white if outcome.culprit else record.black).name
    if outcome.ending is Ending.ILLEGAL_MOVE:
        if not re.fullmatch(r"([a-h][1-8]){2}[qrbn]?", outcome.detail):
            form = "Move does not match uci move format, lowercase and 4/5 chars."
            yield [f"{form} Move {outcome.detail} played by {culprit}"]
        yield [f"Illegal move {outcome.detail or '<none>'} played by {culprit}"]
    elif _is_unresponsive(record):
        yield [f"Engine {culprit} is not responsive"]


def _is_unresponsive(record: GameRecord) -> bool:
    """Return whether the engine that lost would have missed the `isready` that fastchess sends around each search."""
    ending, incident = record.outcome.ending, record.incident
    if incident is not None and ending is Ending.DISCONNECT:
        return incident.spent_ns is None  # It died while the other side was to move.
    if incident is not None and ending is Ending.TIME:
        return incident.late_ns is None  # It gave no move even when it was told to stop.
    return ending is Ending.STALL


def _warnings(record: GameRecord) -> Iterator[tuple[int, Complaint]]:
    """Yield each of a game's warnings with its ply."""
    for warning in record.warnings:
        ply, player = warning.ply, warning.player
        if warning.kind in _PV_TITLES:
            title = f"{_PV_TITLES[warning.kind]} - {f'move {warning.move} ' if warning.move else ''}from {player}"
            yield ply, [title, f"Info; {warning.line}", *_position(record, ply - 1)]
        elif warning.kind == "no-score":
            yield ply, [f"No info line available to extract score from engine {player}"]
        elif warning.kind == "unreadable-score":
            yield ply, [f"Could not extract score from engine {player}: {warning.line}"]
        else:
            yield ply, [f"{player} {warning.message}".strip()]


def _conflicting_mates(record: GameRecord) -> Iterator[tuple[int, Complaint]]:
    """Yield a complaint wherever both engines say that they mate, or both say that they are mated."""
    mates = [
        (ply, info, score.mate)
        for ply, move in enumerate(record.moves)
        if (info := move.info) is not None and (score := info.stored_score) is not None and score.mate
    ]
    for (ply, one, one_mate), (next_ply, other, other_mate) in pairwise(mates):
        if next_ply != ply + 1 or one_mate * other_mate < 0:
            continue
        side = first_move(record)[1] == (ply % 2 == 0)
        who = [f"{(record.white if each else record.black).name} ({side_name(each)})" for each in (side, not side)]
        title = f"Sign mismatch in mate scores {one_mate} and {other_mate} from {who[0]} and {who[1]}"
        yield ply + 2, [title, f"Infos; {_info_line(one)} ; {_info_line(other)}", *_position(record, ply + 2)]


def _info_line(search: SearchRecord) -> str:
    fields = ("score", "depth", "seldepth", "multipv", "nodes", "nps", "time_ms", "hashfull", "tbhits", "pv", "string")
    return info_line(Info(**{field: getattr(search, field) for field in fields}))


def _position(record: GameRecord, plies: int) -> list[str]:
    fen = record.opening.fen
    start = "startpos" if fen in (None, chess.STARTING_FEN) else f"fen {fen}"
    return [f"Position; {start}", f"Moves; {' '.join(move.uci for move in record.moves[:plies])}"]
