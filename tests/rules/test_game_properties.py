"""Hypothesis drives the state machine, with python-chess as the second opinion."""

import chess
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from arbiter.rules import actions as do
from arbiter.rules.actions import Effect, Refusal
from arbiter.rules.game import Game
from arbiter.rules.outcome import Ending
from arbiter.rules.read_only_game import PlayerRules
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.timecontrol import TimeControl, parse_stages

STARTS = [
    chess.STARTING_FEN,
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1",
    "k7/2Q5/8/1K6/8/8/8/8 w - - 94 80",
    "7k/8/8/8/8/8/1p6/K7 w - - 0 1",
]
RULES = st.builds(
    RuleSet,
    flag_fall=st.sampled_from(["loss", "lone-king", "fide"]),
    draws=st.sampled_from(["automatic", "fide"]),
    first_move_increment=st.booleans(),
    allow_undo=st.booleans(),
)
TIMES = st.builds(
    TimeControl,
    stages=st.sampled_from(["inf", "9", "0+2", "2/5+1"]).map(parse_stages),
    delay_ns=st.sampled_from([0, 10**8]),
    margin_ns=st.sampled_from([0, 10**8]),
)
TERMS = st.builds(PlayerRules, time=TIMES, person=st.booleans())
SMALL_ACTIONS = st.sampled_from([do.Confirm(), do.TakeBack(), do.Offer(), do.Decline(), do.TimePasses()])
GRAVE_ACTIONS = st.one_of(
    st.sampled_from([do.Accept(), do.Resign(), do.Abort(), do.Offer(or_claim=True)]),
    st.builds(do.Claim, st.sampled_from(["1-0", "0-1", "1/2-1/2", "*"]), st.none() | st.text(max_size=5)),
    st.builds(do.Move, st.text(max_size=6)),
)


class Games(RuleBasedStateMachine):
    @initialize(rules=RULES, white=TERMS, black=TERMS, fen=st.sampled_from(STARTS))
    def start(self, rules, white, black, fen):
        self.game, self.fen, self.now_ns = Game(rules, white, black, fen), fen, 0
        self.game.start_turn(0)

    def state(self):
        game = self.game
        return len(game.plies), game.outcome, game.offer_by, game.provisional, [c.remaining_ns for c in game.clocks]

    def act(self, action, side):
        game, before = self.game, self.state()
        late = game.deadline_ns is not None and self.now_ns > game.deadline_ns
        effect = game.apply(action, side, self.now_ns)
        if isinstance(effect, Refusal) or effect is Effect.NOTHING:
            assert self.state() == before
        assert before[1] is None or isinstance(effect, Refusal)
        assert len(game.plies) == before[0] + (effect is Effect.MOVED)
        if late:
            assert game.outcome.culprit == game.board.turn
        if effect is Effect.MOVED and game.outcome is None:
            game.start_turn(self.now_ns)

    @precondition(lambda self: self.game.outcome is None)
    @rule(choices=st.lists(st.integers(0, 200), min_size=1, max_size=6))
    def move(self, choices):
        for choice in choices:
            if moves := list(self.game.board.position().legal_moves):
                self.act(do.Move(moves[choice % len(moves)].uci()), self.game.board.turn)

    @rule(action=SMALL_ACTIONS, side=st.booleans(), wait_ns=st.integers(0, 10**9))
    def small_action(self, action, side, wait_ns):
        self.now_ns += wait_ns
        self.act(action, side)

    @precondition(lambda self: len(self.game.plies) > 4)
    @rule(action=GRAVE_ACTIONS, side=st.booleans())
    def grave_action(self, action, side):
        self.act(action, side)

    @invariant()
    def the_board_bears_the_outcome_out(self):
        game, board = self.game, chess.Board(self.fen)
        for ply in game.plies:
            board.push_san(ply.san)
        assert board == game.board.position()
        ending = game.outcome and game.outcome.ending
        assert board.is_checkmate() == (ending is Ending.CHECKMATE)
        assert board.is_stalemate() == (ending is Ending.STALEMATE)
        assert ending is not Ending.REPETITION or board.is_repetition(3)
        assert ending is not Ending.FIFTY_MOVES or board.halfmove_clock >= 100
        if ending is None:
            assert not board.is_game_over()
            assert game.rules.draws == "fide" or not (board.is_repetition(3) or board.is_fifty_moves())
        assert all((game.time_left_ns(side, self.now_ns) or 0) >= 0 for side in chess.COLORS)


TestGames = Games.TestCase
TestGames.settings = settings(max_examples=120, stateful_step_count=30)
