from pathlib import Path

import pytest
import tomli_w

from arbiter.errors import InputError, first_cause
from arbiter.testing.collect import collect
from tests.support.matches import mock

RULES = Path(__file__).parents[2] / "configs" / "rules"
BOOK = collect([RULES])


@pytest.fixture
def load(tmp_path):
    def load(*steps, **keys):
        path = tmp_path / "game.toml"
        path.write_text(tomli_w.dumps({"scenarios": [{"name": "game", "steps": steps, **keys}]}), encoding="utf-8")
        return collect([path])[0]

    return load


def messages(case):
    judgement = case.run()
    assert judgement.passed == (not judgement.findings)
    return " | ".join(finding.message for finding in judgement.findings)


@pytest.mark.parametrize("case", BOOK, ids=lambda case: f"{Path(case.file).stem}: {case.name}")
def test_rule_book(case):
    assert messages(case) == ""


def test_every_rule_of_one_game_has_a_file():
    assert {Path(case.file).stem[:2] for case in BOOK} >= {f"{number:02}" for number in range(1, 18)}


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"white": "e5", "over": False}, "White's e5 was refused as illegal-move"),
        ({"moves": "e4 e4", "over": False}, "Black's e4 was refused as illegal-move"),
        ({"moves": "e4", "after": 61, "over": True}, "refused as game-over"),
        ({"white": "e4", "refused": "illegal-move"}, "e4 was accepted; expected it to be refused as illegal-move"),
        ({"black": "e5", "refused": "illegal-move"}, "e5 was refused as not-your-turn"),
        ({"black": "e5", "refused": "not-your-turn", "reason": "check"}, 'the reason is "it is White\'s turn"'),
        ({"white": "resign", "reason": "mates"}, 'the reason is "White resigns"'),
        ({"white": "e4", "reason": "mates"}, "nothing was refused"),
        ({"over": True}, "the game goes on; expected its end"),
        ({"result": "*"}, "the game goes on; expected *"),
        ({"white": "resign", "over": False}, "expected it to go on"),
        ({"white": "resign", "result": "1-0"}, "ended 0-1 by resignation (White resigns); expected 1-0"),
        ({"white": "abort", "ending": "time"}, "ended * by aborted (No result); expected time"),
        ({"after": 1, "white_clock": 59.001}, "White's clock shows 59 s; expected 59.001 s"),
        ({"after": 1, "black_clock": 0}, "Black's clock shows 60 s; expected 0 s"),
        ({"turn": "black"}, "white is to move; expected black"),
        ({"offer": "white"}, "the standing offer is none; expected white"),
        ({"fen": "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR b"}, "the position is"),
    ],
)
def test_each_assertion_fails_when_it_should(load, step, message):
    assert message in messages(load(step, time={"control": "60"}))


def test_without_a_control_there_is_no_clock(load):
    assert messages(load({"after": 86400, "white_clock": 10})) == "step 1: White has no clock; expected 10 s"


def test_an_illegal_move_that_forfeits_is_not_taken_as_played(load):
    assert "e5 was not played" in messages(load({"moves": "e5", "over": True}, white={"person": False}))


@pytest.mark.parametrize(
    ("steps", "keys", "words"),
    [
        ([{"white": "e4"}], {}, "scenarios.0.steps: they assert nothing"),
        ([{"white": "any"}], {"white": {"engine": {"builtin": "random"}}}, "they assert nothing"),
        ([], {}, "cannot be empty"),
        ([{}, {"over": False}], {}, "steps.0: the step is empty"),
        ([{"white": "resing", "refused": "illegal-move"}], {}, 'did you mean "resign"'),
        ([{"white": "e4 e5", "over": False}], {}, "expected one move"),
        ([{"white": "e4", "black": "e5", "over": False}], {}, "make two steps"),
        ([{"moves": "e5", "refused": "illegal-move"}], {}, "needs one action"),
        ([{"white": "any", "over": False}], {}, "only an engine has a choice"),
        ([{"white": "resign", "over": True}], {"white": {"engine": {"builtin": "random"}}}, "acts by itself"),
        ([{"ending": "mate"}], {}, "steps.0.ending"),
        ([{"reslut": "1-0"}], {}, 'did you mean "result"'),
        ([{"after": -1, "over": False}], {}, "at least 0"),
        ([{"over": False}], {"fen": "8/8/8/8/8/8/8/8 w - - 0 1"}, "scenarios.0.fen"),
        ([{"over": False}], {"black": {"engine": {"command": "./absent"}}}, "scenarios.0.black.engine.command"),
        ([{"over": False}], {"black": {"engine": {"human": True}}}, "has no seats"),
    ],
)
def test_a_mistake_names_file_key_and_mend(load, steps, keys, words):
    with pytest.raises(InputError, match=r"game\.toml:\d+: ") as refusal:
        load(*steps, **keys)
    assert words in str(refusal.value)


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
def test_the_scripts_time_is_exact_beside_an_engine_that_takes_real_time(load, protocol):
    engine = mock("engine", protocol, moves="e2e4,d2d4", think=0.05)
    steps = [
        {"white": "d4 or e4"},
        {"black": "e5", "after": 0, "over": False},
        {"white": "d4"},
        {"black": "exd4", "after": 3600, "black_clock": 3600},
        {"white": "any"},
        {"after": 3601, "result": "1-0", "ending": "time"},
    ]
    assert messages(load(*steps, white={"engine": engine}, time={"control": "7200"})) == ""


def test_an_engines_wrong_move_fails(load):
    case = load({"moves": "e4 e5"}, black={"engine": mock("engine", moves="c7c5")})
    assert messages(case) == "step 1: Black played c5; expected e5"


def test_an_engine_that_crashes_is_shown(load):
    judgement = load({"white": "e4"}, white={"engine": mock("engine", do="crash")}).run()
    assert "White disconnects" in judgement.findings[0].message
    assert any("engine forfeited" in line for line in judgement.details)


def test_an_engine_can_lose_on_time_and_the_script_can_act_while_it_thinks(load):
    thinker = {"engine": mock("engine", think=0.5)}
    assert messages(load({"after": 3600, "ending": "time"}, white=thinker, time={"control": "0.05"})) == ""
    assert messages(load({"black": "resign", "result": "1-0", "turn": "white"}, white=thinker)) == ""


def test_an_unfit_engine_is_an_error_and_no_forfeit(load):
    case = load({"over": True}, white={"engine": mock("engine", player={"options": {"Absent": 1}})})
    with pytest.raises((InputError, BaseExceptionGroup)) as raised:
        case.run()
    assert isinstance(first_cause(raised.value), InputError)
