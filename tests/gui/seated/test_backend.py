"""A GUI at a refereed game."""

from random import Random

import chess
import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from arbiter.engines.timing import now_ns
from arbiter.gui.seated.backend import SeatedGui
from arbiter.play.referee import Referee
from arbiter.play.spec import GameSpec, Opening, PlayerSpec
from arbiter.rules import actions
from arbiter.rules.outcome import Ending
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.timecontrol import TimeControl, parse_stages

GO = "go wtime 60000 btime 60000"


class Person:
    """A seat, and the link of its GUI."""

    def __init__(self, nursery):
        self.seat, self._nursery, self._heard = SeatedGui(), nursery, []

    async def connect(self, *greeting):
        self._nursery.start_soon(self.seat.serve, self)
        await wait_all_tasks_blocked()
        return await self.say(*greeting)

    def listen(self, on_data, on_loss):
        self._on_data, self.drop = on_data, lambda: on_loss("closed")

    def send(self, data):
        self._heard += data.decode().splitlines()

    async def drain(self):
        await wait_all_tasks_blocked()

    async def say(self, *lines):
        """Returns all that it has heard since the last call."""
        self._on_data("".join(f"{line}\n" for line in lines).encode(), now_ns())
        await wait_all_tasks_blocked()
        heard, self._heard = self._heard, []
        return heard


@pytest.fixture
async def people(nursery):
    return Person(nursery), Person(nursery)


@pytest.fixture
async def begin(nursery):
    async def begin(white, black, **settings):
        time = TimeControl(stages=parse_stages("60"))
        referee = Referee(
            GameSpec(white=PlayerSpec(name="Ann", time=time), black=PlayerSpec(name="Bob", time=time), **settings),
            white.seat,
            black.seat,
        )
        nursery.start_soon(referee.play)
        await wait_all_tasks_blocked()
        return referee

    return begin


@pytest.fixture
async def opened(people, begin):
    """Two XBoard GUIs after 1. e4 e5."""
    ann, bob = people
    await ann.connect("xboard", "new")
    await bob.connect("xboard", "new")
    referee = await begin(ann, bob)
    await ann.say("e2e4")
    await bob.say("go")
    await bob.say("e7e5")
    assert await ann.say() == ["move e7e5"]
    return ann, bob, referee


async def test_colours_are_announced_and_the_clocks_wait_for_both(people, begin, autojump_clock):
    ann, bob = people
    referee = await begin(ann, bob, rules=RuleSet(allow_undo=True))
    assert (await ann.connect("xboard", "new"))[0].startswith("telluser You play White against Bob")
    assert "info string You play Black against Ann" in (await bob.connect("uci", "isready"))[-2]
    await ann.say("f2f3")
    await trio.sleep(3600)
    assert await bob.say("position startpos", GO) == ["bestmove f2f3"]
    await bob.say("position startpos moves f2f3 e7e5", GO)
    assert await ann.say("g2g4") == ["move e7e5"]
    assert await bob.say("position startpos moves f2f3 e7e5 g2g4 d8h4") == [
        "bestmove g2g4",
        "info string Game over: 0-1 (Black mates)",
    ]
    assert await ann.say() == ["move d8h4", "0-1 {Black mates}"]
    assert referee.game.outcome.ending is Ending.CHECKMATE


@pytest.mark.parametrize(
    ("greeting", "rules", "needs"),
    [
        ("xboard", RuleSet(draws="fide"), ""),
        ("xboard", RuleSet(allow_undo=True), "move with undo and Done (a move in this GUI is final)"),
        ("uci", RuleSet(), "offer or accept a draw, to resign, to make a move that ends the game"),
        ("uci", RuleSet(draws="fide"), "offer or accept a draw, to claim a draw, to resign, to make a move that ends"),
    ],
)
async def test_what_a_protocol_cannot_carry_is_told_before_play(people, begin, greeting, rules, needs):
    ann, bob = people
    await begin(ann, bob, rules=rules)
    (told,) = [line for line in await ann.connect(greeting, "isready" if greeting == "uci" else "new") if "You" in line]
    assert f"link in a browser to {needs}" in told if needs else "browser" not in told


@pytest.mark.parametrize(
    ("lines", "shown"),
    [
        (("new", "level 0 1 0", "go"), None),
        (("new", "level 40 5 0", "go"), "40/300"),
        (("new", "level 0 1 2", "go"), "60+2"),
        (("position startpos", GO), None),
        (("position startpos", "go movetime 5"), None),
        (("position startpos", "go wtime 30000 btime 30000"), "30"),
    ],
)
async def test_a_clock_that_differs_is_told_before_play(people, begin, lines, shown):
    ann, bob = people
    await begin(ann, bob)
    warnings = [line for line in await bob.connect(*lines) if "GUI's clock" in line]
    assert [f"clock ({shown}) is not the game's (60)" in line for line in warnings] == [True] * bool(shown)


async def test_a_gui_that_is_not_set_to_chess960_is_refused(people, begin):
    ann, bob = people
    fen = "nrbbqnkr/pppppppp/8/8/8/8/PPPPPPPP/NRBBQNKR w KQkq - 0 1"
    referee = await begin(ann, bob, rules=RuleSet(variant="chess960"), opening=Opening(fen))
    bob.seat.mark_ready()
    told, refusal = await ann.connect("xboard", "new", "e2e4")
    assert ("in Chess960" in told, "This game is Chess960, and the GUI's is not" in refusal) == (True, True)
    assert referee.game.turn_started_ns is None
    await ann.say("new", "variant fischerandom", f"setboard {fen}", "e2e4")
    assert len(referee.game.plies) == 1


async def test_whites_first_move_is_on_the_clock_once_both_are_ready(people, begin, autojump_clock):
    ann, bob = people
    referee = await begin(ann, bob)
    await ann.connect("xboard", "new")
    await bob.connect("xboard", "new", "go")
    await trio.sleep(100)
    ann.seat.mark_ready()
    await trio.sleep(7)
    await ann.say("e2e4")
    assert round(referee.game.plies[0].spent_ns / 1e9) == 7


async def test_a_gui_that_comes_back_on_its_own_move_hears_that_it_has_lost(opened, autojump_clock):
    ann, _, _ = opened
    ann.drop()
    await trio.sleep(61)
    assert await ann.connect("xboard", "force", "e2e4", "e7e5", "playother") == ["0-1 {White loses on time}"]


async def test_a_wrong_colour_is_refused(people, begin):
    ann, bob = people
    referee = await begin(ann, bob)
    reason = "You play Black in this game: give the engine White"
    assert (await bob.connect("xboard", "new", "e2e4"))[-1] == f"Illegal move ({reason}): e2e4"
    assert (await ann.connect("position startpos", GO))[-2:] == [
        "info string You play White in this game: give the engine Black",
        "bestmove 0000",
    ]
    assert referee.game.plies == []


async def test_a_takeback_is_refused_and_the_same_move_mends_it(opened):
    ann, _, referee = opened
    assert "cannot be taken back" in (await ann.say("remove"))[0]
    assert (await ann.say("d2d4"))[0].startswith("Illegal move (Moves cannot be taken back in this game: it went e4")
    assert await ann.say("e2e4", "g1f3") == ["move e7e5"]
    assert [ply.san for ply in referee.game.plies] == ["e4", "e5", "Nf3"]


async def test_rule_14_an_offer_travels_with_the_move(opened):
    ann, bob, referee = opened
    await ann.say("draw", "g1f3")
    assert await bob.say("result 1/2-1/2 {Draw agreed}") == ["offer draw", "move g1f3"]
    assert (await ann.say())[-1] == "1/2-1/2 {Draw by agreement}"
    assert referee.game.outcome.ending is Ending.AGREEMENT


async def test_rule_8_only_a_concession_is_believed(opened):
    ann, bob, _ = opened
    assert await ann.say("result 1-0 {I win}") == ["telluser The game goes on: there is no win on the board."]
    await bob.say("ping 1", "result 1-0 {Black resigns}")
    assert await ann.say("go") == ["1-0 {Black resigns}"]


async def test_rule_9_pings_are_answered_before_the_verdict(opened, autojump_clock):
    ann, bob, _ = opened
    assert await bob.say("ping 4") == []
    await trio.sleep(61)
    assert await bob.say() == ["pong 4", "0-1 {White loses on time}"]
    assert await ann.say() == ["0-1 {White loses on time}"]


async def test_an_echo_of_the_last_result_does_not_touch_the_next_game(opened, begin):
    ann, bob, _ = opened
    await ann.say("result 0-1 {White resigns}")
    second = await begin(bob, ann)
    await bob.say("result 0-1 {White resigns}")
    assert second.game.outcome is None
    await bob.say("new", "d2d4")
    assert (await ann.say("new", "go"))[-1] == "move d2d4"


async def test_a_gui_catches_up_with_moves_made_by_another_way(opened):
    ann, bob, referee = opened
    referee.act(chess.WHITE, actions.Move("Nf3"), now_ns())
    assert await bob.say("b8c6") == ["move g1f3"]
    assert (await ann.say("d2d4"))[0].startswith("Illegal move")
    assert await ann.say("g1f3") == ["move b8c6"]


async def test_another_gui_takes_over_in_mid_game_from_a_fen(opened):
    ann, bob, referee = opened
    ann.drop()
    heard = await ann.connect("uci", "isready")
    assert heard[-2].endswith(referee.game.board.fen())
    await ann.say(f"position fen {referee.game.board.fen()} moves g1f3", GO)
    assert await bob.say() == ["move g1f3"]


async def test_an_opening_is_played_into_the_gui_off_the_clock(people, begin):
    ann, bob = people
    referee = await begin(ann, bob, opening=Opening(moves=("d2d4", "d7d5")))
    assert "The opening is set: it went d4" in (await ann.connect("xboard", "new", "e2e4"))[-1]
    assert await ann.say("d2d4") == ["move d7d5"]
    assert (await bob.connect("xboard", "new", "go", "d7d5"))[-1] == "move d2d4"
    assert referee.game.turn_started_ns is None
    await ann.say("c2c4")
    assert await bob.say() == ["move c2c4"]


@pytest.mark.parametrize(("last", "result"), [("g2g4", "*"), ("a2a3", "1-0")])
async def test_a_silent_uci_gui_with_a_mate_at_hand_gives_no_result(people, begin, autojump_clock, last, result):
    ann, bob = people
    referee = await begin(ann, bob, opening=Opening(moves=("f2f3", "e7e5")))
    await ann.connect(f"position startpos moves f2f3 e7e5 {last}", GO)
    await bob.connect("position startpos moves f2f3 e7e5", GO)
    await trio.sleep(61)
    assert (referee.game.outcome.result, len(referee.game.plies)) == (result, 3)


async def test_no_move_is_invented_for_stop_or_analysis(people, begin):
    ann, bob = people
    referee = await begin(ann, bob)
    assert (await bob.connect("position startpos", GO, "stop"))[-1] == "bestmove 0000"
    assert (await ann.connect("position startpos moves e2e4", "go infinite", "stop"))[-1] == "bestmove 0000"
    assert referee.game.plies == []


async def test_a_gui_that_went_its_own_way_gets_the_verdict_and_no_move(opened):
    ann, _, referee = opened
    referee.act(chess.WHITE, actions.Move("d4"), now_ns())
    referee.act(chess.BLACK, actions.Move("exd4"), now_ns())
    referee.act(chess.BLACK, actions.Resign(), now_ns())
    assert await ann.say("a2a3") == ["1-0 {Black resigns}"]


ANY_LINES = (
    "new|force|go|playother|undo|remove|draw|?|analyze|exit|ping 1|result 1/2-1/2 {}|white|black|variant fischerandom|"
    "e4|e5|Nf3|Nc6|d4|d5|a3|a6|setboard 7k/8/6K1/8/8/8/8/Q7 w - - 0 1|Qa8|uci|xboard|ucinewgame|stop|ponderhit|isready|"
    f"{GO}|{GO}|go infinite|go ponder|position startpos|position startpos moves e2e4|position startpos moves e2e4 e7e5"
).split("|")


@pytest.mark.parametrize("seed", range(10))
async def test_whatever_a_gui_says_it_moves_for_nobody_else(people, begin, autojump_clock, seed):
    (ann, bob), dice = people, Random(seed)
    await ann.connect("xboard", "uci")
    referee = await begin(ann, bob)
    bob.seat.mark_ready()
    game, black_moves = referee.game, 0
    for _ in range(300):
        await ann.say(dice.choice(ANY_LINES))
        await trio.sleep(0.05)
        if game.board.turn == chess.BLACK and game.outcome is None and dice.random() < 0.3:
            referee.act(
                chess.BLACK,
                actions.Move(dice.choice(["e5", "a6", *map(str, game.board.position().legal_moves)])),
                now_ns(),
            )
            black_moves += game.board.turn
    assert len(game.plies) // 2 == black_moves
    assert game.outcome is None
