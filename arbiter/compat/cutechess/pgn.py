"""Writes a game as cutechess-cli does."""

import time
from functools import lru_cache

import chess

from arbiter.compat.cutechess.variants import peer_fen, peer_moves, peer_name, variant_reason
from arbiter.compat.pgn import DEAD_POSITION, TERMINATIONS, clock_text, game_text, timing_tags
from arbiter.formats.pgn.writer import CACHED_TEXTS, score_text
from arbiter.play.record import GameRecord, MoveRecord
from arbiter.protocol.text import one_line
from arbiter.rules.outcome import Ending, Outcome, side_name
from arbiter.rules.timecontrol import TimeControl
from arbiter.rules.variant import STANDARD, VARIANTS, Variant

_TERMINATIONS = TERMINATIONS | {Ending.STALL: "stalled connection"}
_LEAST_NOTED_MS = 500  # A quicker move of a silent engine gets no comment.


def render(record: GameRecord, roster: list[tuple[str, str]], *, minimal: bool = False) -> str:
    outcome, moves = record.outcome, peer_moves(record)
    variant = VARIANTS[record.variant]
    fen = record.opening.fen or (chess.STARTING_FEN if variant.shuffled_start else None)
    tags = [("FEN", peer_fen(fen, variant)), ("SetUp", "1")] if fen else []
    if variant != STANDARD:
        tags.append(("Variant", peer_name(variant)))
    if minimal:
        return game_text(roster + tags, record, moves, [""] * len(moves), "")
    tags += [
        *(record.opening.tags if fen else record.opening_tags),  # The peer names only games from the usual start.
        *_control_tags(record.white.time, record.black.time),
        *timing_tags(record, _time_text),
        ("Termination", _TERMINATIONS.get(outcome.ending, "")),
    ]
    return game_text(roster + sorted(tags), record, moves, list(map(_comment, record.moves)), reason(outcome, variant))


def final_position(record: GameRecord) -> str:
    """Return the game's line for `-epdout`."""
    return peer_fen(record.final_fen, VARIANTS[record.variant]) + "\n"


def reason(outcome: Outcome, variant: Variant = STANDARD) -> str:
    """Return the ending in the peer's words."""
    ending, detail = outcome.ending, one_line(outcome.detail)
    if variant.own_rules and (words := variant_reason(outcome, variant)):
        return words
    if ending is Ending.DEAD_POSITION:
        return DEAD_POSITION
    if ending is Ending.ABORTED:
        return "No result"
    if ending is Ending.TIME and outcome.winner is None:
        return "Draw by timeout"
    if ending is Ending.ILLEGAL_MOVE:
        return f"{'' if outcome.winner is None else side_name(not outcome.winner)} makes an illegal move: {detail}"
    if ending is Ending.FALSE_CLAIM:
        claim = "Invalid result claim"
        if outcome.rejected_move:
            claim = f"{side_name(not outcome.winner).lower()} claims illegal move: {outcome.rejected_move}"
        return f"{side_name(bool(outcome.winner))} wins by adjudication: {claim}"
    return f"{outcome.reason}: {detail}" if ending is Ending.ADJUDICATION and detail else one_line(outcome.reason)


def _control_tags(white: TimeControl, black: TimeControl) -> list[tuple[str, str]]:
    """Return the time control tags. Unequal limits of nodes or depth get two tags too, though neither shows them."""
    texts = [clock_text(control) or "inf" for control in (white, black)]
    if texts[0] == texts[1] and (white.nodes, white.depth) == (black.nodes, black.depth):
        return [("TimeControl", texts[0])]
    return [("WhiteTimeControl", texts[0]), ("BlackTimeControl", texts[1])]


def _comment(move: MoveRecord) -> str:
    if move.spent_ns is None:
        return "book"
    spent_ms, info = move.spent_ns // 1_000_000, move.info
    spent = _spent_text(spent_ms)
    if info is not None and (info.depth or 0) > 0:
        return f"{'' if info.stored_score is None else score_text(info.stored_score)}/{info.depth} {spent}"
    reported = info is not None and any((info.score, info.seldepth, info.nodes, info.nps, info.pv))
    return spent if reported or spent_ms >= _LEAST_NOTED_MS else ""


@lru_cache(CACHED_TEXTS)
def _spent_text(spent_ms: int) -> str:
    decimals = 3 if spent_ms < 100 else 2 if spent_ms < 1000 else 1 if spent_ms < 10_000 else 0
    return f"{spent_ms / 1000:.{decimals}f}s" if spent_ms else "0s"


def _time_text(time_ms: int) -> str:
    return time.strftime(f"%Y-%m-%dT%H:%M:%S.{time_ms % 1000:03} %Z", time.localtime(time_ms // 1000))
