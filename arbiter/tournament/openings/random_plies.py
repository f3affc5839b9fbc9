"""Random moves after an opening, which never end the game.

Independent draws would soon give the same line twice: there are only 400 lines of two plies. So the walks from one
opening are numbered, and each position has its own seeded shuffle of its moves. A walk's number, modulo the number of
moves, picks one from that shuffle, and the quotient goes on to the next position. Each move is as likely as any other,
and yet two walks differ until the numbers outgrow the lines that there are.
"""

import chess
from msgspec.structs import replace

from arbiter.errors import InputError
from arbiter.play.spec import Opening
from arbiter.rules.game import Game
from arbiter.rules.outcome import Outcome
from arbiter.rules.read_only_game import PlayerRules
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.variant import Variant
from arbiter.tournament.seeded_hash import shuffled

_MOST_TRIES = 200


class RandomPlies:
    def __init__(self, variant: Variant, plies: int, seed: int) -> None:
        self._variant, self._plies, self._seed = variant, plies, seed

    def after(self, line: Opening, place: int, walk: int, attempt: int) -> Opening:
        """Give the walk of this number from the line at this place in the book. Raises InputError.

        Each `attempt` has shuffles of its own, for a caller that has rejected an earlier one.
        """
        start = self._variant.position(line.fen)
        for move in line.moves:
            start.push(chess.Move.from_uci(move))
        for retry in range(_MOST_TRIES):
            moves = self._walk(start.copy(stack=False), walk, f"random plies:{place}:{attempt}:{retry}")
            opening = replace(line, moves=(*line.moves, *moves))
            if len(moves) == self._plies and outcome_of(opening, self._variant) is None:
                return opening
            if not retry:
                self.check(line)
        raise InputError(
            f"openings.random_plies: in {_MOST_TRIES} tries, {self._plies} random plies always ended the game "
            f"after {described(line)}; lower it, or use another opening"
        )

    def check(self, line: Opening) -> None:
        """Raise InputError if the line has ended the game already."""
        if (outcome := outcome_of(line, self._variant)) is not None:
            raise InputError(f"openings.random_plies: no move can follow {described(line)}: {outcome.reason}")

    def _walk(self, position: chess.Board, number: int, occasion: str) -> list[str]:
        moves: list[str] = []
        # The moves are sorted, because python-chess does not promise the order in which it lists them.
        while len(moves) < self._plies and (choices := sorted(position.legal_moves, key=chess.Move.uci)):
            number, digit = divmod(number, len(choices))
            move = choices[shuffled(digit, len(choices), self._seed, " ".join((occasion, *moves)))]
            moves.append(move.uci())
            position.push(move)
        return moves


def outcome_of(opening: Opening, variant: Variant) -> Outcome | None:
    """How the opening ends the game, if it does. A draw that could be claimed counts as an ending."""
    player = PlayerRules()
    return Game(RuleSet(variant=variant.name), player, player, opening.fen, opening.moves).outcome


def described(opening: Opening) -> str:
    text = " ".join((opening.fen or "", *opening.moves)).strip()
    return f'the opening "{text[:400]}"' if text else "the standard start"
