"""Both sides without a process: lines in, events and lines out."""

import pytest

from arbiter.engines.engine_side.events import BadPosition, CancelSearch, Notice, Purpose, SearchRequest
from arbiter.engines.engine_side.side import SideSettings
from arbiter.engines.engine_side.switch import ProtocolSwitch


class Controller:
    def __init__(self):
        self._data = bytearray()
        self.switch = ProtocolSwitch(SideSettings(send=self._data.extend, now_ns=lambda: 0))

    def say(self, *lines):
        """Returns the events of the last line."""
        return [list(self.switch.receive(line, 0)) for line in lines][-1]

    def answer(self, text, **keywords):
        side = self.switch.side
        side.move(side.request.position.read(text), **keywords)

    def heard(self):
        lines = self._data.decode().splitlines()
        self._data.clear()
        return lines


@pytest.mark.parametrize(
    ("lines", "protocol"),
    [
        (["xboard", "uci"], "uci"),
        (["uci", "xboard"], "xboard"),
        (["uci", "xboard", "isready"], "uci"),
        (["uci", "xboard", "go"], "xboard"),
        (["uci", "new"], "uci"),
        (["go"], "uci"),
        (["junk", "\ufeffnew\r"], "xboard"),
    ],
)
def test_the_choice_of_protocol(lines, protocol):
    controller = Controller()
    controller.say(*lines)
    assert controller.switch.side.protocol == protocol


@pytest.mark.parametrize("lines", [("position startpos moves e2e4", "go depth 2"), ("new", "sd 2", "e4")])
def test_both_protocols_make_the_same_request(lines):
    (request,) = Controller().say(*lines)
    assert (request.position.plies, request.limits.depth, request.purpose) == ((("e2e4", "e4"),), 2, Purpose.MOVE)


def test_an_early_answer_is_held_until_stop():
    controller = Controller()
    controller.say("go infinite")
    controller.answer("e4 e5")
    assert controller.heard() == []
    assert controller.say("stop") == []
    assert controller.heard() == ["bestmove e2e4 ponder e7e5"]


def test_a_second_go_waits_for_the_answer_to_the_first():
    controller = Controller()
    controller.say("go depth 1")
    events = controller.switch.receive("go depth 2", 0)
    assert next(events) is Notice.FINISH_SEARCH
    controller.answer("d4")
    assert isinstance(next(events), SearchRequest)
    assert controller.heard() == ["bestmove d2d4"]


def test_pondering_on_a_bad_position_is_answered_at_ponderhit():
    controller = Controller()
    (fault,) = controller.say("position startpos moves e2e5", "go ponder")
    assert (fault, controller.heard()) == (BadPosition("the pawn on e2 cannot go to e5", "e2e5"), [])
    controller.say("ponderhit")
    assert controller.heard() == ["bestmove 0000"]


def test_a_pong_follows_the_move_and_its_claim():
    controller = Controller()
    controller.say("force", "f3", "e5", "g4", "go", "ping 1")
    controller.answer("Qh4", claim=("0-1", "Black mates"))
    assert controller.heard() == ["move d8h4", "0-1 {Black mates}", "pong 1"]


def test_force_withdraws_the_request():
    controller = Controller()
    assert controller.say("new", "go", "ping 1", "force") == [CancelSearch(was_requested=True)]
    assert (controller.switch.side.request, controller.heard()) == (None, ["pong 1"])


def test_only_the_caller_limits_the_length_of_a_game():
    (request,) = Controller().say(f"position startpos moves {'g1f3 g8f6 f3g1 f6g8 ' * 1000}", "go depth 1")
    assert (request.position.ply_count, request.position.occurrences) == (4000, 1001)
