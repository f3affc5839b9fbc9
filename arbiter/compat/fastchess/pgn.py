"""Writes a game as fastchess does."""

import re
import time
from collections.abc import Iterator, Sequence

import chess

from arbiter.compat.fastchess.settings import NOTATIONS, PgnSettings
from arbiter.compat.pgn import DEAD_POSITION, TERMINATIONS, clock_text, game_text, timing_tags
from arbiter.config.tables.output import Detail
from arbiter.formats.pgn.writer import COUNTERS, control_tags, quoted, score_text, spent_text
from arbiter.play.record import GameRecord, MoveRecord, SearchRecord
from arbiter.rules.outcome import Ending, side_name
from arbiter.rules.variant import CHESS960


def render(record: GameRecord, roster: list[tuple[str, str]], form: PgnSettings, details: Sequence[Detail]) -> str:
    notation, outcome = NOTATIONS[form.notation], record.outcome
    moves = [move.san if notation == "san" else move.uci if notation == "uci" else _long(move) for move in record.moves]
    if form.min:
        return game_text([*roster, *_start_tags(record)], record, moves, [""] * len(moves), "")
    book = dict(record.opening.tags)
    tags = [
        *roster,
        ("EngineWhiteName", record.white.engine_name),
        ("EngineWhiteAuthor", record.white.engine_author),
        ("EngineBlackName", record.black.engine_name),
        ("EngineBlackAuthor", record.black.engine_author),
        *_start_tags(record),
        *timing_tags(record, _time_text),
        ("Termination", TERMINATIONS.get(outcome.ending, "normal")),
        *control_tags(clock_text(record.white.time) or "-", clock_text(record.black.time) or "-"),
        ("ECO", book.get("ECO", "")),
        ("Opening", ": ".join(filter(None, (book.get("Opening"), book.get("Variation"))))),
    ]
    comments = [_comment(move, details, form.additional_lines_rgx) for move in record.moves]
    ending = f"{reason(record)}: {outcome.detail}" if outcome.ending is Ending.ILLEGAL_MOVE else reason(record)
    return game_text(tags, record, moves, comments, ending if moves else "")


def final_position(record: GameRecord) -> str:
    """Return the game's line for `-epdout`."""
    *position, quiet_plies, number = _dialect(record.final_fen, record).split()
    return f"{' '.join(position)} hmvc {quiet_plies}; fmvn {number};\n"


def reason(record: GameRecord) -> str:
    """Return the ending in the peer's words."""
    outcome, incident = record.outcome, record.incident
    if outcome.ending is Ending.DEAD_POSITION:
        return DEAD_POSITION
    if outcome.ending is Ending.TIME and incident is not None:
        control = (record.white if outcome.culprit else record.black).time
        clock_ns = incident.white_clock_ns if outcome.culprit else incident.black_clock_ns
        overrun_ns = (incident.spent_ns or 0) - (clock_ns or control.move_time_ns or 0)
        return f"{outcome.reason} ({max(1, overrun_ns // 10**6)}ms overrun)"
    if outcome.ending is Ending.ILLEGAL_MOVE:
        return f"{side_name(bool(outcome.culprit))} makes an illegal move"
    return "Draw by adjudication" if outcome.ending is Ending.MOVE_LIMIT else outcome.reason


def _start_tags(record: GameRecord) -> Iterator[tuple[str, str]]:
    fen = record.opening.fen or chess.STARTING_FEN
    if record.variant == "chess960" or fen != chess.STARTING_FEN:
        yield from (("SetUp", "1"), ("FEN", _dialect(fen, record)))
    if record.variant == "chess960":
        yield "Variant", "Chess960"


def _dialect(fen: str, record: GameRecord) -> str:
    return CHESS960.position(fen).shredder_fen() if record.variant == "chess960" else fen


def _long(move: MoveRecord) -> str:
    """Return a move in long algebraic notation, which is SAN with the whole square of origin, as Ng1f3 or e4xd5."""
    san = move.san
    if san[0] == "O":
        return san
    piece, capture = san[0] if san[0].isupper() else "", "x" if "x" in san else ""
    return f"{piece}{move.uci[:2]}{capture}{san[san.rindex(move.uci[2:4]) :]}"


def _comment(move: MoveRecord, details: Sequence[Detail], patterns: Sequence[str]) -> str:
    if move.spent_ns is None:
        return "book"
    info, spent_ms = move.info or SearchRecord(), move.spent_ns // 1_000_000
    score = "" if info.stored_score is None else score_text(info.stored_score)
    text = f"{score}/{info.depth or 0} {spent_text(spent_ms)}"
    if not details and not move.lines:
        return text
    parts = [text]
    if "timeleft" in details:
        parts.append(f"tl={(move.clock_ns or 0) // 1_000_000 / 1000:.3f}s")
    if "latency" in details:
        parts.append(f"latency={(spent_ms - (info.time_ms or 0)) / 1000:.3f}s")
    parts += [f"{label}={getattr(info, field) or 0}" for field, label in COUNTERS.items() if field in details]
    if "pv" in details:
        parts.append(f"pv={quoted(info.pv)}")
    for pattern in patterns:  # Each pattern adds the last of the engine's lines that it finds.
        parts += [f"line={quoted(line)}" for line in move.lines if re.search(pattern, line)][-1:]
    return ", ".join(parts)


def _time_text(time_ms: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S %z", time.localtime(time_ms // 1000))
