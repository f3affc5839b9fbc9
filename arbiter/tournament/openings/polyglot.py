"""The openings of a Polyglot file: each is a seeded walk from the start position, by the weights of the moves."""

import chess
from chess.polyglot import zobrist_hash

from arbiter.errors import InputError
from arbiter.formats.book_file import BookFile
from arbiter.formats.polyglot import PolyglotFile, weighted_move
from arbiter.play.spec import Opening
from arbiter.rules.variant import Variant
from arbiter.tournament.seeded_hash import seeded_number


class PolyglotLines:
    size: int | None = None

    def __init__(self, file: BookFile, variant: Variant, plies: int | None, seed: int) -> None:
        self._file = PolyglotFile(file)
        self._variant = variant
        self._plies = plies
        self._seed = seed
        self.fingerprint = self._file.digest()
        # A repertoire holds the moves of one side only. The other side then plays moves to which it has an answer.
        start = variant.position()
        self._has_moves = {chess.WHITE: bool(self._file.moves(start)), chess.BLACK: bool(self._answered_moves(start))}
        if not any(self._has_moves.values()):
            raise InputError(f"{file.path}: no line begins at the start position; is this a Polyglot book?")

    def entry(self, number: int) -> Opening:
        position = self._variant.position()
        moves: list[str] = []
        seen: set[int] = set()
        # The file's moves may lead round in a circle, so a line ends where a position comes back.
        while len(moves) != self._plies and (key := zobrist_hash(position)) not in seen:
            seen.add(key)
            choices = self._file.moves(position) if self._has_moves[position.turn] else self._answered_moves(position)
            if not choices:
                break
            move = weighted_move(choices, seeded_number(self._seed, "polyglot", number, len(moves)))
            moves.append(move.uci())
            position.push(move)
        return Opening(moves=tuple(moves))

    def _answered_moves(self, position: chess.Board) -> list[tuple[chess.Move, int]]:
        """List the moves to which the file has an answer, all with the same weight."""
        choices = []
        for move in sorted(position.legal_moves, key=chess.Move.uci):
            position.push(move)
            if self._file.moves(position):
                choices.append((move, 1))
            position.pop()
        return choices
