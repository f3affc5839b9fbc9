"""The XBoard commands that set up a position and a time control."""

from collections.abc import Callable, Mapping

import chess

from arbiter.engines.errors import EngineUnfit
from arbiter.engines.quirks import quirks_of_name
from arbiter.engines.spec import ClockReading, GameSetup, Limits
from arbiter.engines.xboard import edit as xboard_edit
from arbiter.protocol.xboard.commands import Level, MoveTime, UserMove
from arbiter.rules.timecontrol import NS_PER_MS, NS_PER_S
from arbiter.rules.variant import STANDARD, Variant, variant_of

# Under `nps` the clocks count nodes, and one second stands for the node limit.
NODE_CLOCK_LINES = ("time 100", "otim 100")
# A search that depth alone should bound gets this clock, which still fits 32 bits of milliseconds.
UNTIMED_S = 6 * 3600


def move_line(features: Mapping[str, str], uci: str, san: str, *, letter_castling: bool = False) -> str:
    token = uci
    if features["san"] == "1":
        token = san
    elif letter_castling and san.startswith("O-O"):
        token = san.rstrip("+#")
    return UserMove(token, prefixed=features["usermove"] == "1").line()


def variant_lines(features: Mapping[str, str], variant: Variant) -> list[str]:
    """Return the lines that follow `new`, which by itself chooses standard chess. Raises EngineUnfit."""
    if variant == STANDARD:
        return []
    from arbiter.engines.variants import xboard_name

    return [f"variant {xboard_name(variant, features['variants'])}"]


def setboard_lines(features: Mapping[str, str], board: chess.Board, fen: str) -> list[str]:
    """Return the lines that give a position's FEN in the engine's dialect. Raises EngineUnfit."""
    variant = variant_of(board)
    if not variant.own_rules or variant.name not in quirks_of_name(features["myname"]).plain_fen_in:
        return [f"setboard {fen.replace('[]', '[-]')}"]
    pieces, pockets, fields = _plain_parts(fen)
    lines = [f"setboard {pieces} {fields}"]
    if pockets:
        white, black = ("".join(filter(is_own, pockets)).upper() for is_own in (str.isupper, str.islower))
        lines.append(f"holding [{white}] [{black}]")
    return lines


def _plain_parts(fen: str) -> tuple[str, str, str]:
    """Split a FEN into its pieces, its pockets and the other fields of chess. Raises EngineUnfit if more is in it."""
    first, *fields = (field for field in fen.split() if field != "3+3")
    if "~" in first or len(fields) > 5:
        lost = "promoted pieces" if "~" in first else "checks"
        raise EngineUnfit(f"cannot be told the {lost} of {fen}", "use openings that are given as moves")
    pieces, _, pockets = first.removesuffix("]").partition("[")
    return pieces, pockets, " ".join(fields)


def position_lines(
    features: Mapping[str, str], setup: GameSetup, fen_of: Callable[[chess.Board], str], *, letter_castling: bool
) -> list[str]:
    """Return the lines that set a position up, for an engine that is in force mode just after `new`."""
    variant = setup.variant
    board, moves = variant.position(setup.fen), setup.moves
    start = period_start(setup)
    if start is not None and (features["setboard"] == "1" or xboard_edit.can_express(start)):
        board, moves = start, ()
    lines = []
    other_start = False
    if variant.own_rules:
        from arbiter.engines.variants import needs_fen, xboard_name

        other_start = needs_fen(variant, xboard_name(variant, features["variants"]))
    if variant.shuffled_start or other_start or board.fen() != variant.start_fen:
        by_fen = features["setboard"] == "1"
        lines = setboard_lines(features, board, fen_of(board)) if by_fen else _edit_lines(features, board)
    return lines + [move_line(features, uci, san, letter_castling=letter_castling) for uci, san in moves]


def period_start(setup: GameSetup) -> chess.Board | None:
    """Return the position after the book, numbered as move one, if the control has moves to go.

    Engines count a period from move one, and we count it from the first move that they think about.
    """
    if setup.limits.own is None or setup.limits.own.moves_to_go is None:
        return None
    board = setup.variant.position(setup.fen)
    for uci, _ in setup.moves:
        board.push_uci(uci)
    board.fullmove_number = 1
    return board


def _edit_lines(features: Mapping[str, str], board: chess.Board) -> list[str]:
    variant = variant_of(board)
    # The moves that lead to other rights are found by the rules of chess.
    if variant.own_rules and (_plain_parts(board.fen())[1] or not xboard_edit.can_express(board)):
        raise EngineUnfit(
            f"has no `setboard`, and `edit` cannot express {board.fen()}", "use openings that are given as moves"
        )
    found = xboard_edit.lead_in(board)
    if found is None:
        raise EngineUnfit(
            f"has no `setboard`, and `edit` cannot express the castling or en passant rights of {board.fen()}",
            "use openings that are given as moves",
        )
    start, moves = found
    # `edit` leaves the side to move alone.
    lines = [] if start.turn else [move_line(features, "a2a3", "a3")]
    return lines + xboard_edit.piece_lines(start) + [move_line(features, uci, san) for uci, san in moves]


def check_limits(features: Mapping[str, str], limits: Limits, *, strict: bool) -> dict[str, str]:
    """Return a warning for each limit that the engine cannot be told exactly. With `strict`, raise EngineUnfit."""
    faults = {}  # Each limit has its fault, the advice, and what the engine is told in spite of it.
    time_ns = limits.move_time_ns
    if limits.nodes is not None and not counts_nodes(features, limits):
        fault = "cannot be given a node limit: XBoard has none without the `nps` feature"
        faults["nodes"] = fault, "use time", "it plays without one"
    if counts_nodes(features, limits):
        if limits.own is not None or time_ns is not None:
            fault = "cannot be given both nodes and time, as XBoard counts nodes as time"
            faults["time"] = fault, "keep one", "it is told only the nodes, and can still lose on time"
    elif time_ns is not None and time_ns % NS_PER_S:
        fault = f"cannot be given {time_ns / NS_PER_S:g} s a move, as XBoard's `st` takes whole seconds"
        advice = 'use whole seconds, or a control such as "0.5+0.1"'
        faults["time"] = fault, advice, f"it is told `st {time_ns // NS_PER_S}`, and the exact time only by `time`"
    if faults and strict:
        raise EngineUnfit(*next(iter(faults.values()))[:2])
    return {limit: f"{fault}; {instead}" for limit, (fault, _, instead) in faults.items()}


def counts_nodes(features: Mapping[str, str], limits: Limits) -> bool:
    return limits.nodes is not None and features["nps"] == "1"


def control_lines(features: Mapping[str, str], limits: Limits) -> list[str]:
    """Return the lines for every limit but the depth, whose command the driver has to try out.

    `check_limits` says where they differ from the limits.
    """
    if counts_nodes(features, limits):
        return [f"nps {limits.nodes}", "st 1"]
    if limits.move_time_ns is not None:  # Some engines exit or hang on a fraction.
        return [MoveTime(limits.move_time_ns // NS_PER_S * 1000).line()]
    if limits.own is None:
        return [Level(0, UNTIMED_S, 0).line()]
    return [level_line(limits.own, limits.own.base_ns or limits.own.remaining_ns)]


def level_line(clock: ClockReading, base_ns: int) -> str:
    return Level(clock.moves_to_go or 0, max(1, base_ns // NS_PER_S), clock.increment_ns // NS_PER_MS).line()


def clock_lines(limits: Limits) -> list[str]:
    """Return the `time` and `otim` lines that come before each turn."""
    if limits.own is not None:
        own_ns, other_ns = limits.own.remaining_ns, (limits.other or limits.own).remaining_ns
    else:
        own_ns = other_ns = limits.move_time_ns or UNTIMED_S * NS_PER_S
    return [f"time {own_ns // 10_000_000 or 1}", f"otim {other_ns // 10_000_000 or 1}"]
