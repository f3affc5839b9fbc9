"""One game under the rule book, as a pure state machine. Every result is decided here.

Players and the referee only report what they did or saw, as an `Action` with the time at which it happened. `apply`
either changes the game and returns the `Effect`, or changes nothing and returns a `Refusal`. The game reads no clock
and does no I/O, so the same actions at the same times always give the same result. An action that comes after the
deadline ends the game on time, whatever it is. The numbers of rules are those of docs/reference/rules.md.
"""

from collections.abc import Sequence

import chess

from arbiter.rules import actions
from arbiter.rules.actions import Action, Effect, Refusal, RefusalReason
from arbiter.rules.board import Board
from arbiter.rules.clock import Clock, join_hourglass
from arbiter.rules.dead_position.verdict import cannot_mate, is_dead
from arbiter.rules.notation import IllegalMove
from arbiter.rules.outcome import Ending, Outcome, loss_for, read_result, side_name
from arbiter.rules.read_only_game import PlayerRules, Ply, ReadOnlyGame
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.timecontrol import NS_PER_S
from arbiter.rules.variant import VARIANTS

CLAIM_GRACE_NS = 2 * NS_PER_S  # Some engines claim a draw just ahead of the move that brings it.
_GUI_CLOCK_DOUBT_NS = NS_PER_S // 2  # A GUI's clock and ours may differ by this much.
_QUOTE_LENGTH = 60


class Game(ReadOnlyGame):
    """Only the referee holds a `Game`, and it changes only through `apply` and the three methods for time.

    No clock runs until `start_turn`, and none runs from a move until the next `start_turn`.
    """

    board: Board

    def __init__(
        self, rules: RuleSet, white: PlayerRules, black: PlayerRules, fen: str | None = None, book: Sequence[str] = ()
    ) -> None:
        self.rules = rules
        self.player_rules = (black, white)
        self.clocks = tuple(
            Clock(player.time, first_move_increment=rules.first_move_increment) for player in self.player_rules
        )
        join_hourglass(*self.clocks)
        self.board = VARIANTS[rules.variant].board(fen)
        self.proofs = 0  # This counts dead-position proofs. They are slow, so the referee refunds their time.
        self.plies = []
        self.carried_ns = 0
        self.provisional = self.offer_by = self.turn_started_ns = self.deadline_ns = None
        self._provisional_moves = [rules.allow_undo and t.person and not t.confirms_at_once for t in self.player_rules]
        self._draws_need_claims = rules.draws != "automatic"
        self._most_occurrences, self._most_quiet_plies = (5, 150) if self._draws_need_claims else (3, 100)
        self._held_offers = {}
        self._held_claim: actions.Claim | None = None
        self._doubts: dict[chess.Color, tuple[int, actions.Doubtful]] = {}  # Each side's latest, with its ply.
        self._last_offer_ply = -1
        self._was_claimable: Outcome | None = None
        self.outcome = self._automatic_ending()
        for token in book:
            if self.outcome is not None:
                break
            self.plies.append(Ply(*self.board.play(token)))
            self.outcome = self._automatic_ending()
        self.book_plies = len(self.plies)

    def start_turn(self, now_ns: int) -> None:
        """Start the clock of the player to move."""
        self.turn_started_ns = now_ns
        allowance_ns = self.clocks[self.board.turn].allowance_ns()
        self.deadline_ns = None if allowance_ns is None else now_ns + allowance_ns - self.carried_ns

    def carry(self, spent_ns: int) -> None:
        """Charge the coming turn with the time that it had taken before the game was interrupted."""
        self.carried_ns = spent_ns

    def refund(self, from_ns: int, until_ns: int) -> None:
        """Charge nobody for a span in which the arbiter could not have seen a move."""
        if self.turn_started_ns is not None and until_ns > self.turn_started_ns:
            span_ns = until_ns - max(from_ns, self.turn_started_ns)
            self.turn_started_ns += span_ns
            if self.deadline_ns is not None:
                self.deadline_ns += span_ns

    def apply(self, action: Action, side: chess.Color, now_ns: int) -> Effect | Refusal:
        if self.outcome is not None:
            return Refusal(RefusalReason.GAME_OVER, f"the game is over: {self.outcome.reason}")
        if self.deadline_ns is not None and now_ns > self.deadline_ns:  # Rule 9 comes before whatever arrives late.
            if self._held_claim is not None:
                return self._false_claim(self.board.turn, self._held_claim, now_ns)
            return self._settle_doubt(now_ns) or self._lose(self.board.turn, Ending.TIME, now_ns)
        if type(action) is actions.Move:  # Moves are by far the most frequent, and a match statement is slow.
            return self._move(action.token, side, now_ns)
        match action:
            case actions.BookMove(token) if side == self.board.turn and self.turn_started_ns is not None:
                return self._commit(token, side, now_ns, from_book=True)
            case actions.Confirm() | actions.TakeBack():
                return self._confirm_or_take_back(side, now_ns, keep=isinstance(action, actions.Confirm))
            case actions.Offer():
                return self._offer(action, side, now_ns)
            case actions.Accept() | actions.Decline():
                return self._answer_offer(side, now_ns, accept=isinstance(action, actions.Accept))
            case actions.Claim():
                return self._claim(action, side, now_ns)
            case actions.Doubtful():
                return self._note_doubt(action, side, now_ns)
            case actions.Forfeit(Ending.STALL) if side == self.board.turn and (effect := self._settle_doubt(now_ns)):
                return effect
            case actions.Resign():
                return self._lose(side, Ending.RESIGNATION, now_ns)
            case actions.Forfeit(ending, detail, rejected_move):
                return self._lose(side, ending, now_ns, detail, rejected_move)
            case actions.Abort(reason):
                return self._end(Outcome(Ending.ABORTED, detail=reason), now_ns)
            case actions.CallOff() if self.both_have_moved():
                return Refusal(RefusalReason.TOO_LATE, "both players have moved; resign, or offer a draw")
            case actions.CallOff():
                return self._end(Outcome(Ending.ABORTED, detail=f"aborted by {side_name(side)}"), now_ns)
            case actions.Adjudicate(outcome):
                return self._end(outcome, now_ns)
            case actions.GuiSilent() if side == self.board.turn and self._has_ending_move():
                # The person may have made that move, so a loss could be the reverse of what happened.
                reason = f"{side_name(side)}'s GUI fell silent with a move at hand that ends the game"
                return self._end(Outcome(Ending.ABORTED, detail=reason), now_ns)
            case actions.GuiResult():
                return self._judge_gui_result(action, side, now_ns)
        return Effect.NOTHING

    def _move(self, token: str, side: chess.Color, now_ns: int) -> Effect | Refusal:
        if side != self.board.turn or self.turn_started_ns is None or self.provisional is not None:
            return self._refuse_move(side)
        try:
            if not self._provisional_moves[side]:
                return self._commit(token, side, now_ns)
            self.provisional = self.board.read(token)
        except IllegalMove as illegal:
            if self.player_rules[side].person:
                return Refusal(RefusalReason.ILLEGAL_MOVE, f"{token[:_QUOTE_LENGTH]} is illegal: {illegal}")
            return self._lose(side, Ending.ILLEGAL_MOVE, now_ns, token)
        return Effect.PROVISIONAL

    def _refuse_move(self, side: chess.Color) -> Refusal:
        if side != self.board.turn:
            return Refusal(RefusalReason.NOT_YOUR_TURN, f"it is {side_name(not side)}'s turn")
        if self.provisional is not None:
            return Refusal(RefusalReason.UNCONFIRMED_MOVE, "confirm your move with Done, or take it back")
        return Refusal(RefusalReason.NOT_STARTED, "the clocks have not been started")

    def _commit(self, token: str, side: chess.Color, now_ns: int, *, from_book: bool = False) -> Effect:
        """Make a move final, and press the clock. Raises IllegalMove, and then nothing has changed."""
        clock, spent_ns = self.clocks[side], self.spent_ns(now_ns)
        claimable = self.claimable() if self._draws_need_claims else None
        uci, san = self.board.play(token)
        if from_book:
            clock.count_book_move()
        else:
            clock.press(spent_ns)
        self._was_claimable = claimable
        self.plies.append(Ply(uci, san, None if from_book else spent_ns, clock.remaining_ns))
        self.provisional = self.turn_started_ns = self.deadline_ns = None
        self.carried_ns = 0
        self.offer_by = None  # A move declines a standing offer (rule 14).
        self.outcome = self._automatic_ending()
        if self._held_offers or self._held_claim:
            self._release_held(side, now_ns)
        return Effect.MOVED

    def _automatic_ending(self) -> Outcome | None:
        """Return the ending that needs no claim, if there is one (rules 7 and 10 to 13). Mate comes first."""
        board = self.board
        if (outcome := board.ending()) is not None:
            return outcome
        if board.occurrences >= self._most_occurrences:
            return Outcome(Ending.REPETITION, detail=str(self._most_occurrences))
        if board.halfmove_clock >= self._most_quiet_plies:
            return Outcome(Ending.FIFTY_MOVES, detail="seventy-five" if self._draws_need_claims else "fifty")
        if board.may_be_dead():
            self.proofs += 1
            if is_dead(board.bitboards):
                return Outcome(Ending.DEAD_POSITION)
        return None

    def _release_held(self, side: chess.Color, now_ns: int) -> None:
        """Judge the claim, or put forward the offer, that was waiting for the move which has just been made."""
        claim, self._held_claim = self._held_claim, None
        offer = self._held_offers.pop(side, None)
        if self.outcome is not None:
            return
        draw = self.claimable()
        if draw is not None and (claim is not None or (offer is not None and offer.or_claim)):
            self._end(draw, now_ns)
        elif claim is not None:
            self._false_claim(side, claim, now_ns)
        elif offer is not None:
            self.offer_by, self._last_offer_ply = side, len(self.plies)

    def _confirm_or_take_back(self, side: chess.Color, now_ns: int, *, keep: bool) -> Effect | Refusal:
        """Make a provisional move final, or take it back (rule 17)."""
        if not self.rules.allow_undo:
            return Refusal(RefusalReason.UNDO_NOT_ALLOWED, "in this game a move is final as soon as it is made")
        if self.provisional is None or side != self.board.turn:
            return Refusal(RefusalReason.NO_PROVISIONAL_MOVE, "you have no unconfirmed move")
        if keep:
            return self._commit(self.provisional, side, now_ns)
        self.provisional = None
        return Effect.TAKEN_BACK

    def _offer(self, offer: actions.Offer, side: chess.Color, now_ns: int) -> Effect | Refusal:
        """Offer a draw (rule 14). An offer belongs to a move, so one that comes before the move is held until then."""
        if self.offer_by == (not side):
            return self._end(Outcome(Ending.AGREEMENT), now_ns)
        if offer.or_claim and (draw := self.claimable()):
            return self._end(draw, now_ns)
        has_just_moved = side != self.board.turn and len(self.plies) > self.book_plies
        if side in self._held_offers or (has_just_moved and self._last_offer_ply == len(self.plies)):
            return Refusal(RefusalReason.ALREADY_OFFERED, "you have already offered a draw with this move")
        if not has_just_moved:
            self._held_offers[side] = offer
            return Effect.HELD
        self.offer_by, self._last_offer_ply = side, len(self.plies)
        return Effect.OFFERED

    def _answer_offer(self, side: chess.Color, now_ns: int, *, accept: bool) -> Effect | Refusal:
        if self.offer_by == side:
            return Refusal(RefusalReason.NO_OFFER, "the offer is your own, and cannot be withdrawn")
        if self.offer_by is None:
            return Refusal(RefusalReason.NO_OFFER, "no draw is on offer")
        if accept:
            return self._end(Outcome(Ending.AGREEMENT), now_ns)
        self.offer_by = None
        return Effect.DECLINED

    def _claim(self, claim: actions.Claim, side: chess.Color, now_ns: int) -> Effect | Refusal:
        """Judge a claim. If it is unfounded, a person is refused and an engine loses.

        An engine that claims a draw on its own turn first gets a moment to make the move that brings the draw about.
        """
        player = self.player_rules[side]
        if claim.result == "*":
            return Refusal(RefusalReason.UNFOUNDED_CLAIM, "that is no result")
        if claim.result == loss_for(side):
            return self._lose(side, Ending.RESIGNATION, now_ns)
        is_draw = claim.result == "1/2-1/2"
        if is_draw and (upheld := self._uphold_draw(claim, side, now_ns)):
            return upheld
        if player.trusted:
            return self._end(Outcome(Ending.ADJUDICATION, None if is_draw else side), now_ns)
        if player.person:
            lack = "no third repetition, no fifty quiet moves and no offer" if is_draw else "no win on the board"
            return Refusal(RefusalReason.UNFOUNDED_CLAIM, f"there is {lack}")
        if not is_draw or side != self.board.turn:
            return self._false_claim(side, claim, now_ns)
        self._held_claim = claim
        grace_ends_ns = now_ns + CLAIM_GRACE_NS
        self.deadline_ns = grace_ends_ns if self.deadline_ns is None else min(self.deadline_ns, grace_ends_ns)
        return Effect.HELD

    def _note_doubt(self, doubt: actions.Doubtful, side: chess.Color, now_ns: int) -> Effect | Refusal:
        """Uphold what may be a claim of a draw if there is ground for it. Anything else waits for `_settle_doubt`."""
        self._doubts[side] = len(self.plies), doubt
        claim = doubt.action
        if isinstance(claim, actions.Claim) and claim.result == "1/2-1/2":
            return self._uphold_draw(claim, side, now_ns) or Effect.NOTHING
        return Effect.NOTHING

    def _settle_doubt(self, now_ns: int) -> Effect | Refusal | None:
        """At a flag or a stall, an engine's doubtful line counts if it has not moved since, as it meant to stop."""
        side = self.board.turn
        ply, doubt = self._doubts.get(side, (0, None))
        if doubt is None or ply < len(self.plies) - 1:
            return None
        match doubt.action:
            case actions.Forfeit(ending, detail, rejected_move):
                return self._lose(side, ending, now_ns, detail, rejected_move)
            case claim:
                effect = self._claim(claim, side, now_ns)
                return self._false_claim(side, claim, now_ns) if effect is Effect.HELD else effect

    def _uphold_draw(self, claim: actions.Claim, side: chess.Color, now_ns: int) -> Effect | Refusal | None:
        """End the game if there is ground for a claim of a draw, and return None if there is none."""
        if self.offer_by == (not side):
            return self._end(Outcome(Ending.AGREEMENT), now_ns)
        on_move = side == self.board.turn
        # An engine's claim, sent just after its move, can arrive after the reply.
        late = self._was_claimable if on_move and not self.player_rules[side].person else None
        if draw := self.claimable() or late:
            return self._end(draw, now_ns)
        try:
            move = self.provisional or (self.board.read(claim.move) if claim.move and on_move else None)
        except IllegalMove as illegal:
            return Refusal(RefusalReason.ILLEGAL_MOVE, f"the move of the claim is illegal: {illegal}")
        if on_move and move is not None and (draw := self.claimable_after(move)):
            self._commit(move, side, now_ns)
            self.outcome = self.outcome or draw
            return Effect.MOVED
        return None

    def _has_ending_move(self) -> bool:
        """Return whether the player to move can end the game, or bring about a draw that may be claimed."""
        position = self.board.position()
        for move in list(position.legal_moves):
            position.push(move)
            if position.is_game_over() or self.claimable_after(move.uci()):
                return True
            position.pop()
        return False

    def _judge_gui_result(self, report: actions.GuiResult, side: chess.Color, now_ns: int) -> Effect:
        """End the game with the GUI's result if the rules bear it out, and otherwise with none.

        The GUI speaks for the person, so its word is enough for the person's flag. An engine's flag counts only if the
        engine has been thinking for as long as its clock had left.
        """
        turn, left_ns = self.board.turn, report.time_left_ns
        may_have_flagged = self.player_rules[turn].person or (left_ns is not None and left_ns < _GUI_CLOCK_DOUBT_NS)
        if report.on_time and report.result == loss_for(turn) and may_have_flagged:
            return self._lose(turn, Ending.TIME, now_ns)
        if self.player_rules[side].person:
            self._claim(actions.Claim(read_result(report.result), reason=report.reason), side, now_ns)
        detail = report.reason if report.result == "*" else f"the GUI said {report.result} {report.reason}".strip()
        return self._end(self.outcome or Outcome(Ending.ABORTED, detail=detail), now_ns)

    def _false_claim(self, side: chess.Color, claim: actions.Claim, now_ns: int) -> Effect:
        return self._lose(side, Ending.FALSE_CLAIM, now_ns, f"{claim.result} {claim.reason}".strip())

    def _lose(self, side: chess.Color, ending: Ending, now_ns: int, detail: str = "", rejected: str = "") -> Effect:
        """End the game against a side. Under some `flag_fall` rules it is a draw if the opponent cannot win."""
        spared = False
        if self.rules.flag_fall == "fide" and ending in (Ending.TIME, Ending.RESIGNATION):
            self.proofs += 1
            spared = self._cannot_win(not side)
        elif self.rules.flag_fall == "lone-king" and ending in (Ending.TIME, Ending.ILLEGAL_MOVE):
            position = self.board.position()
            alone = not position.occupied_co[not side] & ~position.kings
            spared = alone and position.has_insufficient_material(not side)  # In some variants a lone king can win.
        return self._end(Outcome(ending, None if spared else not side, side, detail[:_QUOTE_LENGTH], rejected), now_ns)

    def _cannot_win(self, side: chess.Color) -> bool:
        position = self.board.position()
        return position.has_insufficient_material(side) if self.board.variant.own_rules else cannot_mate(position, side)

    def _end(self, outcome: Outcome, now_ns: int) -> Effect:
        self.clocks[self.board.turn].stop(self.spent_ns(now_ns))
        self.outcome, self.carried_ns = outcome, 0
        self.provisional = self.offer_by = self.turn_started_ns = self.deadline_ns = None
        return Effect.ENDED
