"""Seeded games with scores, in which castling, en passant and promotions are common."""

import random

import chess
from msgspec.structs import replace

from arbiter.play.record import MoveRecord, ScoreRecord, SearchRecord
from arbiter.play.spec import GameKey, Opening
from arbiter.rules.outcome import Ending, Outcome
from arbiter.store.database import Store
from arbiter.store.summary import summarize
from tests.formats.test_pgn_writer import MATE
from tests.support.boards import choose


def scored_game(seed, variant, fen, plies, *, book=2, odd_share=0.1):
    """Play a game. A share of its scores are missing, mates or huge."""
    lots, position, moves, cp = random.Random(seed), variant.position(fen), [], 0
    while len(moves) < plies and position.halfmove_clock < 100 and not position.is_game_over():
        move, cp = choose(position, list(position.legal_moves), lots), lots.randint(-40, 40) - cp
        odd = [None, ScoreRecord(mate=lots.choice([-9, -1, 1, 30])), ScoreRecord(lots.choice([-99_999, 20_000]))]
        search = SearchRecord(lots.choice(odd) if lots.random() < odd_share else ScoreRecord(cp), 9, 14, 5000, 10**6, 5)
        thought = () if len(moves) < book else (5_000_000, None, search)
        moves.append(MoveRecord(move.uci(), position.san_and_push(move), *thought))
    ended = position.outcome()
    winner = ended.winner if ended else lots.choice([chess.WHITE, chess.BLACK, None])
    return replace(
        MATE,
        key=GameKey(0, 0, seed, 0),
        number=seed + 1,
        variant=variant.name,
        opening=Opening(fen, tuple(move.uci for move in moves[:book])),
        moves=moves,
        outcome=Outcome(Ending.ADJUDICATION, winner),
        final_fen=position.fen(),
    )


def write_store(path, games):
    with Store.open(str(path)) as store:
        store.save([(game, summarize(game)) for game in games])
