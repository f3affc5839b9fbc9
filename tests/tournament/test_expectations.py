import pytest

from arbiter.config.load import config_from
from arbiter.config.parsing.document import Document
from arbiter.errors import InputError
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Ending
from arbiter.store.summary import GameSummary
from arbiter.tournament.expectations import check_expectations, moves_digest
from arbiter.tournament.report import build_report
from arbiter.tournament.run import open_run

WON, DRAWN, LOST_ON_TIME = ("1-0", Ending.CHECKMATE), ("1/2-1/2", Ending.REPETITION), ("0-1", Ending.TIME)
LOST = ("0-1", Ending.CHECKMATE)
MIXED = [WON, WON, DRAWN, LOST_ON_TIME]  # 0.625, or between 88 and 89 Elo.
SPRT = {"elo0": 0, "elo1": 200}


def summary(number, result, ending, moves="a"):
    key, forfeiter = GameKey(0, 0, number // 2, number % 2), True if ending is Ending.TIME else None
    return GameSummary(
        key=key,
        number=number + 1,
        white="dev",
        black="base",
        result=result,
        ending=ending,
        forfeited_by=forfeiter,
        plies=10,
        digest=moves,
    )


@pytest.fixture
def judged(tmp_path):
    """The findings and the digest of a run that had these games."""

    def judged(games, names=("dev", "base"), **tables):
        players = [{"name": name, "builtin": "random"} for name in names]
        config = config_from(Document(data={"players": players, **tables}, folder=tmp_path, source="match.toml"))
        games = [game if isinstance(game, GameSummary) else summary(at, *game) for at, game in enumerate(games)]
        with open_run(config) as run:
            run.saved.store, run.kept_summaries = None, games
            run.report = lambda: build_report("match", run.scoreboard, None)
            for game in games:
                run.scoreboard.add(game)
            return check_expectations(run), moves_digest(run)

    return judged


@pytest.mark.parametrize(
    ("holds", "fails", "message"),
    [
        (
            {"min_score": 0.625},
            {"min_score": 0.63},
            "dev scored 0.625 (2 won, 1 drawn, 1 lost); expected at least 0.63",
        ),
        ({"max_score": 0.625}, {"max_score": 0.62}, "expected at most 0.62"),
        ({"player": "base", "max_score": 0.375}, {"player": "base", "min_score": 0.5}, "base scored 0.375"),
        ({"min_elo": 88}, {"min_elo": 89}, "Elo; expected at least +89"),
        ({"player": "base", "min_elo": -89}, {"player": "base", "min_elo": 0}, "base is at -88."),
        ({"max_forfeits": 1}, {"max_forfeits": 0}, "dev forfeited 1 game (time 1); expected at most 0"),
        ({"player": "base", "max_forfeits": 0}, {"max_forfeits": 0}, "dev forfeited"),
        ({"endings": {"checkmate": 2}}, {"endings": {"checkmate": 1}}, "2 games ended by checkmate; expected 1"),
        ({"endings": {"time": {"min": 1}}}, {"endings": {"stall": {"min": 1}}}, "expected at least 1"),
        ({"endings": {"time": {"max": 1}}}, {"endings": {"time": {"max": 0}}}, "expected at most 0"),
    ],
)
def test_each_expectation_holds_and_fails_at_its_edge(judged, holds, fails, message):
    games = MIXED if holds.keys() & {"max_forfeits", "endings"} else [WON, WON, DRAWN, LOST]
    assert [finding.passed for finding in judged(games, expect=holds)[0]] == [True]
    (finding,) = judged(games, expect=fails)[0]
    assert (finding.passed, message in finding.message) == (False, True), finding


@pytest.mark.parametrize(
    ("games", "wanted", "passed", "words"),
    [
        ([WON] * 100, "H1", True, "accepted H1"),
        ([WON] * 100, "H0", False, "accepted H1"),
        ([LOST] * 100, "H1", False, "accepted H0"),
        ([LOST_ON_TIME] * 100, "H0", False, "undecided"),
        (MIXED, "H1", False, "undecided"),
        (MIXED, "H0", False, "undecided"),
    ],
)
def test_sprt(judged, games, wanted, passed, words):
    (finding,) = judged(games, sprt=SPRT, expect={"sprt": wanted})[0]
    assert (finding.passed, words in finding.message) == (passed, True), finding


def test_an_sprt_on_single_games_ends_the_digest_at_the_deciding_game(judged):
    tables = {"sprt": {"elo0": 0, "elo1": 20, "model": "normalized", "pairs": False}, "expect": {"sprt": "H1"}}
    games = [summary(at, *(DRAWN if at % 3 else WON)) for at in range(400)]
    deciding = next(count for count in range(1, 400) if judged(games[:count], **tables)[0][0].passed)
    (finding,), digest = judged(games[:deciding], **tables)
    assert "accepted H1 on single games" in finding.message
    assert judged(games[: deciding + 3][::-1], **tables)[1] == digest != judged(games[: deciding - 1], **tables)[1]


def test_no_result_passes_no_score(judged):
    findings, _ = judged([("*", Ending.ABORTED)] * 2, expect={"min_score": 0, "max_score": 1, "min_elo": -5000})
    assert [finding.passed for finding in findings] == [False] * 3


def test_in_a_tournament_only_the_players_own_games_count(judged):
    expect = {"player": "third", "endings": {"checkmate": 0}, "min_elo": -5000}
    findings, _ = judged(MIXED, names=("dev", "base", "third"), expect=expect)
    assert {finding.name: finding.passed for finding in findings} == {"endings.checkmate": True, "min_elo": False}


def test_the_digest_follows_the_moves_and_not_the_order_of_finishing(judged):
    games = [summary(number, *WON, moves=moves) for number, moves in enumerate("abcd")]
    _, digest = judged(games)
    assert judged(games[::-1], expect={"digest": digest.upper()})[0][0].passed
    for other in ("abce", "bacd", "abc"):
        changed = [summary(number, *WON, moves=moves) for number, moves in enumerate(other)]
        assert not judged(changed, expect={"digest": digest})[0][0].passed


def test_the_digest_ends_at_the_deciding_pair(judged):
    def digest(count, changed=None):
        results = [("*", Ending.ABORTED), *[WON] * (count - 1)]
        return judged([summary(at, *game, moves=str(at == changed)) for at, game in enumerate(results)], sprt=SPRT)

    def decided(count):
        return judged([("*", Ending.ABORTED), *[WON] * (count - 1)], sprt=SPRT, expect={"sprt": "H1"})[0][0].passed

    deciding = next(count for count in range(2, 100, 2) if decided(count))
    assert digest(deciding) == digest(deciding + 3) != digest(deciding, changed=deciding - 1)


@pytest.mark.parametrize(
    ("expect", "words"),
    [
        ({}, "expects nothing"),
        ({"player": "dev"}, "expects nothing"),
        ({"min_score": 55}, "at most 1"),
        ({"min_score": 0.6, "max_score": 0.5}, "below min_score"),
        ({"player": "deb", "min_elo": 0}, 'write "dev" or "base"'),
        ({"sprt": "H1"}, "add an [sprt] table"),
        ({"endings": {"checkmat": 1}}, 'did you mean "checkmate"'),
        ({"endings": {"time": {}}}, "any count would pass"),
        ({"digest": "abc"}, "16 hexadecimal digits"),
    ],
)
def test_mistakes_are_refused_before_play(judged, expect, words):
    with pytest.raises(InputError) as refusal:
        judged([], expect=expect)
    assert words in str(refusal.value)


def test_a_message_about_elo_says_how_sure_it_is(judged):
    assert "too few games" in judged(MIXED, expect={"min_elo": 0})[0][0].message
    messages = [
        judged([WON] * 20, match={"games": 20}, expect={"player": player, "min_elo": 0})[0][0].message
        for player in ("dev", "base")
    ]
    assert "95% interval of +" in messages[0]
    assert " or more, dev is at" in messages[0]
    assert " or less, base is at" in messages[1]
