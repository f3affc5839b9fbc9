import pytest
from msgspec.structs import replace

from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Ending
from arbiter.store.queries import Filter, StoreQueries
from arbiter.store.summary import summarize
from tests.formats.test_pgn_writer import MATE

GAMES = ["a b 1-0", "b a 1-0", "a b 0-1", "b a 0-1", "a b 1/2-1/2", "a b *", "b c 1-0"]


@pytest.mark.parametrize(
    ("wanted", "ids"),
    [
        (Filter(), [7, 6, 5, 4, 3, 2, 1]),
        (Filter(player="c"), [7]),
        (Filter(player="a", result="win"), [4, 1]),
        (Filter(player="a", result="loss"), [3, 2]),
        (Filter(result="draw"), [5]),
        (Filter(result="*"), [6]),
        (Filter(player="a", result="1-0"), [2, 1]),
        (Filter(result="1-0", ending=Ending.TIME), [7, 1]),
    ],
)
def test_a_filter_finds_its_games(tmp_path, wanted, ids):
    with StoreQueries.open(str(tmp_path / "run.sqlite")) as store:
        for index, game in enumerate(GAMES):
            facts = dict(zip(("white", "black", "result"), game.split(), strict=True))
            ending = Ending.ADJUDICATION if index % 2 else Ending.TIME
            store.save([(MATE, replace(summarize(MATE), key=GameKey(pair=index), ending=ending, **facts))])
        assert store.matching(wanted) == len(ids)
        assert [row_id for row_id, _ in store.page(wanted, 99, 10)] == ids
        assert [row_id for row_id, _ in store.page(wanted, ids[0], 1)] == ids[1:2]
