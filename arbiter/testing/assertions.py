"""Comparing a game with what a scenario's step asserts."""

from collections.abc import Iterator

import chess

from arbiter.config.tables.scenario import Step
from arbiter.rules.actions import Refusal
from arbiter.rules.outcome import side_name
from arbiter.rules.read_only_game import ReadOnlyGame

_CLOCK_TOLERANCE_NS = 100  # Seconds are written as decimals.


def failed_assertions(step: Step, game: ReadOnlyGame, refusal: Refusal | None, now_ns: int) -> Iterator[str]:
    """Yield a message for each of the step's assertions that does not hold."""
    yield from _answer(step, game, refusal)
    yield from _outcome(step, game)
    yield from _clocks(step, game, now_ns)
    yield from _board(step, game)


def _answer(step: Step, game: ReadOnlyGame, refusal: Refusal | None) -> Iterator[str]:
    if step.refused is not None and (refusal is None or refusal.reason != step.refused):
        seen = "accepted" if refusal is None else f"refused as {refusal.reason} ({refusal.message})"
        yield f"{step.white or step.black} was {seen}; expected it to be refused as {step.refused}"
    elif step.reason is not None:
        reason = refusal.message if refusal else game.outcome.reason if game.outcome else ""
        if step.reason.casefold() not in reason.casefold():
            seen = f'the reason is "{reason}"' if reason else "nothing was refused, and the game goes on"
            yield f'{seen}; expected a reason with "{step.reason}"'


def _outcome(step: Step, game: ReadOnlyGame) -> Iterator[str]:
    outcome = game.outcome
    if outcome is None:
        if step.result or step.ending or step.over:
            wanted = " by ".join(filter(None, (step.result or "its end", step.ending)))
            yield f"the game goes on; expected {wanted}"
        return
    seen = f"the game ended {outcome.result} by {outcome.ending} ({outcome.reason})"
    if step.over is False:
        yield f"{seen}; expected it to go on"
    elif step.result not in (None, outcome.result) or step.ending not in (None, outcome.ending):
        yield f"{seen}; expected {' by '.join(filter(None, (step.result, step.ending)))}"


def _clocks(step: Step, game: ReadOnlyGame, now_ns: int) -> Iterator[str]:
    for side, wanted_s in ((chess.WHITE, step.white_clock), (chess.BLACK, step.black_clock)):
        if wanted_s is None:
            continue
        left_ns = game.time_left_ns(side, now_ns)
        if left_ns is None:
            yield f"{side_name(side)} has no clock; expected {wanted_s:.12g} s"
        elif abs(left_ns - wanted_s * 1e9) > _CLOCK_TOLERANCE_NS:
            yield f"{side_name(side)}'s clock shows {left_ns / 1e9:.12g} s; expected {wanted_s:.12g} s"


def _board(step: Step, game: ReadOnlyGame) -> Iterator[str]:
    board = game.board.position()
    if step.turn not in (None, turn := chess.COLOR_NAMES[board.turn]):
        yield f"{turn} is to move; expected {step.turn}"
    if step.offer not in (None, offer := "none" if game.offer_by is None else chess.COLOR_NAMES[game.offer_by]):
        yield f"the standing offer is {offer}; expected {step.offer}"
    if step.fen is not None:
        fields = step.fen.split()
        spellings = (board.fen(), board.fen(en_passant="fen"), board.shredder_fen())
        if all(fen.split()[: len(fields)] != fields for fen in spellings):
            yield f"the position is {board.fen()}; expected {step.fen}"
