"""Checks of the principal variations behind a move."""

from collections.abc import Iterator, Sequence

from arbiter.config.refereeing import Checks
from arbiter.rules.notation import IllegalMove
from arbiter.rules.outcome import Ending
from arbiter.rules.position import Position
from protocol.uci.info import parse_info


def check_search(position: Position, lines: Sequence[str], checks: Checks) -> Iterator[tuple[str, str]]:
    """Each fault's kind and message. The position is the one after the move."""
    for line in lines:
        info = parse_info(line)
        if not info.pv:
            continue
        trial = position.before_last_move()
        pv = info.pv.split()
        fault = _walk(trial, pv)
        mate = info.score.mate if info.score and not info.bound else None
        if fault is None and checks.mate_pv and mate:
            plies = 2 * mate - 1 if mate > 0 else -2 * mate
            if len(pv) != plies:
                fault = "mate-pv-length", f"the PV of a mate in {mate} has {len(pv)} plies"
            elif not trial.board.is_checkmate():
                fault = "mate-pv-end", "a mating PV does not end in mate"
        if fault is not None:
            yield fault[0], f"{fault[1]}: {line[:300]}"


def _walk(trial: Position, pv: list[str]) -> tuple[str, str] | None:
    for token in pv:
        if trial.claimable() or not any(trial.board.generate_legal_moves()):
            ending = trial.claimable() or trial.ending()
            return "pv-past-end", f"the PV continues after {ending.ending if ending else Ending.STALEMATE}"
        try:
            trial.play(trial.read(token))
        except IllegalMove:
            return "illegal-pv", f"the PV move {token[:20]} is illegal"
    return None
