import json

import pytest

from arbiter.cli.main import main


def test_json_has_the_figures_and_the_verdict(capsys):
    flags = "--ptnml 10789,19328,33806,19402,10543 --elo0 -3 --elo1 1 --model logistic --alpha 0.2 --beta 0.1 --json"
    assert main(["stats", *flags.split()]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["llr"], figures["elo"]) == pytest.approx((2.131, -0.774), abs=1e-3)
    assert (figures["lower"], figures["upper"]) == pytest.approx((-2.079, 1.504), abs=1e-3)
    assert (figures["kind"], figures["p0"], figures["wins"], figures["verdict"]) == ("penta", 10789, None, "H1")


def test_wins_come_first_and_a_test_is_optional(capsys):
    assert main(["stats", "--wdl", "[60, 30, 10]"]) == 0
    text = capsys.readouterr().out
    assert "60 won, 30 drawn, 10 lost (75.0%)" in text
    assert "+190.85" in text
    assert "LLR" not in text


def test_no_games_are_shown_plainly(capsys):
    assert main(["stats", "--wdl", "0,0,0", "--elo1", "2"]) == 0
    assert "undefined" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "give either"),
        ("--wdl 1,2,3 --ptnml 1,2,3,4,5", "give either"),
        ("--wdl 1,2", "--wdl takes 3 counts"),
        ("--ptnml 1,2,-3,4,5", "--ptnml takes 5 counts"),
        ("--wdl 1,2.5,3", "--wdl takes 3 counts"),
        ("--wdl 1,2,1000000000001", "at most"),
        ("--wdl 1,2,3 --elo0 5 --elo1 0", "greater than elo0"),
        ("--wdl 1,2,3 --elo1 nan", "--elo1 is nan"),
        ("--wdl 1,2,3 --elo1 1e9", "must be <= 100000"),
        ("--wdl 1,2,3 --alpha 0", "--alpha is 0.0, and it must be > 0"),
    ],
)
def test_bad_flags_are_named(capsys, flags, cause):
    assert main(["stats", *flags.split()]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "shown", "fishtest_elo95"),
    [
        ("--ptnml 0,0,0,1,0", "Elo    too few games", 56),
        ("--wdl 0,10,0", "Elo    +0.00 +/- 99.", 3.04),
        ("--ptnml 0,0,0,0,50", " or more (95%)", 48.5),
    ],
)
def test_people_read_honest_figures_and_json_keeps_fishtests(capsys, flags, shown, fishtest_elo95):
    assert main(["stats", *flags.split()]) == 0
    text = capsys.readouterr().out
    assert shown in text
    assert "LOS    100.00%" not in text
    assert main(["stats", *flags.split(), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["elo95"], figures["reliable"]) == (pytest.approx(fishtest_elo95, abs=0.5), False)
