"""Words warnings as fastchess does. Testing frameworks search for their first words, so those are copied exactly."""

import re
from collections.abc import Iterator
from itertools import pairwise

import chess

from arbiter.compat.fastchess.settings import FastchessEngine
from arbiter.engines.errors import EngineUnfit
from arbiter.engines.options import checked_option, find_option
from arbiter.engines.spec import Identity
from arbiter.formats.pgn_writer import first_move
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
    for name, value in dict(engine.options).items():
        try:
            checked_option(identity.options, name, value)
        except EngineUnfit:
            known = find_option(identity.options, name)
            unknown = f"{engine.name} doesn't have option {name}"
            yield [f"Invalid value for option {name}; {value}" if known else unknown]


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
    elif outcome.ending is Ending.STALL:
        yield [f"Engine {culprit} is not responsive"]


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
    for ply, (one, other) in enumerate(pairwise(move.info for move in record.moves)):
        if not (one and other and one.score and other.score and (one.score.mate or 0) * (other.score.mate or 0) > 0):
            continue
        side = first_move(record)[1] == (ply % 2 == 0)
        who = [f"{(record.white if each else record.black).name} ({side_name(each)})" for each in (side, not side)]
        title = f"Sign mismatch in mate scores {one.score.mate} and {other.score.mate} from {who[0]} and {who[1]}"
        yield ply + 2, [title, f"Infos; {_info_line(one)} ; {_info_line(other)}", *_position(record, ply + 2)]


def _info_line(search: SearchRecord) -> str:
    fields = ("score", "depth", "seldepth", "multipv", "nodes", "nps", "time_ms", "hashfull", "tbhits", "pv", "string")
    return info_line(Info(**{field: getattr(search, field) for field in fields}))


def _position(record: GameRecord, plies: int) -> list[str]:
    fen = record.opening.fen
    start = "startpos" if fen in (None, chess.STARTING_FEN) else f"fen {fen}"
    return [f"Position; {start}", f"Moves; {' '.join(move.uci for move in record.moves[:plies])}"]
