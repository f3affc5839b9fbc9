"""The referee loop on virtual time."""

import pytest
import trio

from arbiter.engines.timing import now_ns
from arbiter.play.events import GameObserver
from arbiter.play.lag import LagMonitor
from arbiter.play.player import Player, PlayerFailed
from arbiter.play.record import MoveRecord
from arbiter.play.referee import Referee, SavedGame
from arbiter.play.spec import GameSpec, Opening, PlayerSpec
from arbiter.rules import actions as do
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.timecontrol import TimeControl, parse_stages

S = 1_000_000_000


class Thinker(Player):
    """Plays its moves, each after some seconds, and then falls silent."""

    def __init__(self, nursery, *turns, ready_s=0):
        self._nursery, self._turns, self._ready_s = nursery, list(turns), ready_s
        self.in_pipe = self.told = None

    async def prepare(self, place):
        self.place = place
        await trio.sleep(self._ready_s)

    def take_turn(self):
        if self._turns:
            self._nursery.start_soon(self._think, *self._turns.pop(0))
        return now_ns()

    async def _think(self, seconds, token):
        await trio.sleep(seconds)
        self.act(do.Move(token))

    def act(self, action):
        return self.place.inbox.act(self.place.side, action, now_ns())

    async def drain(self):
        if self.in_pipe:
            self.act(do.Move(self.in_pipe))
            self.in_pipe = None

    def hear(self, side, effect):
        pass

    async def finish(self, outcome):
        self.told = outcome


def spec(control, **fields):
    time = TimeControl(stages=parse_stages(control))
    return GameSpec(white=PlayerSpec(name="W", time=time), black=PlayerSpec(name="B", time=time), **fields)


async def test_clocks_are_exact_and_a_slow_start_is_free(autojump_clock, nursery):
    white, black = Thinker(nursery, (600, "f3"), (0.25, "g4"), ready_s=9000), Thinker(nursery, (1, "e5"), (2, "Qh4"))
    record = await Referee(spec("7200+30"), white, black).play()
    assert [move.spent_ns / S for move in record.moves] == [600, 1, 0.25, 2]
    assert [move.clock_ns / S for move in record.moves] == [6660, 7259, 6689.75, 7287]
    assert white.told == black.told == record.outcome
    assert (record.outcome.result, record.incident, record.lag_ns) == ("0-1", None, 0)


async def test_rule_9_the_flag_is_called_when_it_falls(autojump_clock, nursery):
    record = await Referee(spec("60"), Thinker(nursery, (50, "e4")), Thinker(nursery, (1, "e5"))).play()
    assert (record.outcome.ending, record.outcome.result) == (Ending.TIME, "0-1")
    assert trio.current_time() == pytest.approx(61, abs=1e-4)
    assert (record.incident.white_clock_ns, record.incident.black_clock_ns) == (10 * S, 59 * S)
    assert record.incident.spent_ns == pytest.approx(10 * S, abs=1e5)


async def test_a_move_in_the_pipe_is_read_before_the_flag_is_called(autojump_clock, nursery):
    white = Thinker(nursery)
    white.in_pipe = "e4"
    record = await Referee(spec("5+1"), white, Thinker(nursery)).play()
    assert [(move.san, move.clock_ns) for move in record.moves] == [("e4", S)]
    assert record.outcome.result == "1-0"


async def test_the_player_who_is_not_to_move_can_act(autojump_clock, nursery):
    black = Thinker(nursery)

    async def resign():
        await trio.sleep(3)
        black.act(do.Resign())

    nursery.start_soon(resign)
    record = await Referee(spec("60"), Thinker(nursery), black).play()
    assert (record.outcome.reason, trio.current_time()) == ("Black resigns", 3)


async def test_a_stall_of_the_arbiter_is_charged_to_nobody(autojump_clock, nursery):
    lag = LagMonitor()
    nursery.start_soon(lag.beat)

    async def freeze():
        await trio.sleep(0.1)
        autojump_clock.jump(30)

    nursery.start_soon(freeze)
    record = await Referee(spec("1"), Thinker(nursery, (0.5, "e4")), Thinker(nursery), lag=lag).play()
    assert record.moves[0].spent_ns == pytest.approx(0.1 * S, abs=0.02 * S)
    assert record.lag_ns == pytest.approx(30 * S, abs=0.02 * S)
    assert record.outcome.culprit is False


async def test_rule_13_a_search_for_a_dead_position_is_charged_to_no_game(autojump_clock, nursery, monkeypatch):
    def slow_verdict(board):
        autojump_clock.jump(5)
        return True

    monkeypatch.setattr("arbiter.rules.game.is_dead", slow_verdict)
    lag, opening = LagMonitor(), Opening("4k3/8/8/1p1p1p1p/1P1P1P1P/8/4r3/4K3 w - - 0 1")
    locked = Referee(spec("9", opening=opening), Thinker(nursery, (1, "Kxe2")), Thinker(nursery), lag=lag)
    nursery.start_soon(locked.play)
    other = await Referee(spec("3"), Thinker(nursery, (6.5, "e4")), Thinker(nursery), lag=lag).play()
    assert locked.game.outcome.ending is Ending.DEAD_POSITION
    assert other.moves[0].spent_ns == 1.5 * S


async def test_a_player_that_cannot_get_ready_forfeits_without_a_wait_for_the_other(autojump_clock, nursery):
    class Broken(Thinker):
        async def prepare(self, place):
            raise PlayerFailed(Ending.STALL, "no answer")

    record = await Referee(spec("60"), Thinker(nursery, ready_s=9000), Broken(nursery)).play()
    assert (record.outcome.result, record.incident.cause, trio.current_time()) == ("1-0", "no answer", 0)


async def test_a_saved_game_goes_on_with_its_clocks(autojump_clock, nursery):
    first = await Referee(spec("60+1"), Thinker(nursery, (20, "f3")), Thinker(nursery, (5, "e5"))).play()
    white, black = Thinker(nursery, (1, "g4")), Thinker(nursery, (1, "Qh4"))
    record = await Referee(spec("60+1"), white, black, saved=SavedGame(moves=first.moves)).play()
    assert [move.clock_ns / S for move in record.moves] == [42, 57, 42, 57]


async def test_a_saved_game_keeps_its_offer_and_its_result(autojump_clock, nursery):
    moves, players = [MoveRecord("e2e4", "e4", S)], (Thinker(nursery), Thinker(nursery))
    assert Referee(spec("60"), *players, saved=SavedGame(moves=moves, offer_by=True)).game.offer_by is True
    agreed = Outcome(Ending.AGREEMENT)
    record = await Referee(spec("60"), *players, saved=SavedGame(moves=moves, outcome=agreed)).play()
    assert (record.outcome, record.moves, trio.current_time()) == (agreed, moves, 0)


async def test_an_observer_is_told_of_each_thing_once(autojump_clock, nursery):
    seen = []

    class Recorder(GameObserver):
        def prepared(self, side):
            seen.append(side)

        def play_began(self):
            seen.append("began")

        def moved(self, event):
            seen.append(event.move.san)

        def acted(self, side, effect):
            seen.append(effect)

    await Referee(spec("60"), Thinker(nursery, (1, "e4")), Thinker(nursery, ready_s=1), observers=[Recorder()]).play()
    assert seen == [True, False, "began", "e4", do.Effect.ENDED]


async def test_a_player_that_is_held_back_hears_only_the_result(autojump_clock, nursery):
    class Unprepared(Thinker):
        def hear(self, side, effect):
            raise AssertionError("it knows no game yet")

    async def may_prepare(side):
        await trio.sleep(0 if side else 100)
        return True

    white, black = Thinker(nursery), Unprepared(nursery)
    nursery.start_soon(Referee(spec("60"), white, black).play, may_prepare)
    await trio.sleep(1)
    white.act(do.Resign())
    await trio.sleep(1)
    assert (black.told.result, hasattr(black, "place")) == ("0-1", False)


async def test_a_bug_reaches_the_game_and_not_the_reader(autojump_clock, nursery):
    class Buggy(Thinker):
        def hear(self, side, effect):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        await Referee(spec("60"), Thinker(nursery, (1, "e4")), Buggy(nursery)).play()


async def test_a_stall_is_refunded_once_to_each_game_whoever_finds_it(autojump_clock, nursery):
    lag, refunds = LagMonitor(), {"early": [], "late": []}
    early, late = (Referee(spec("600"), Thinker(nursery), Thinker(nursery)).game for _ in refunds)
    nursery.start_soon(lag.beat)
    with (
        lag.watch(early, lambda start, end: refunds["early"].append(end - start)),
        lag.watch(late, lambda start, end: refunds["late"].append(end - start)),
    ):
        await trio.sleep(0.05)
        for _ in range(2):
            autojump_clock.jump(5)
            lag.check(early, now_ns())
        assert refunds["late"] == []
        autojump_clock.jump(5)
        await trio.sleep(1)
    assert sum(refunds["early"]) == sum(refunds["late"]) == pytest.approx(14.95e9)
