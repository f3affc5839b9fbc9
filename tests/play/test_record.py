import msgspec

from arbiter.play.record import GameWarning, MoveRecord, SearchRecord
from arbiter.protocol.search import Info, Score


def test_a_move_is_stored_as_in_format_1():
    info = Info(
        Score(0, -3), depth=1, seldepth=2, nodes=3, nps=4, time_ms=5, hashfull=6, tbhits=7, pv="e2e4", string="hi"
    )
    move = MoveRecord("e2e4", "e4", 8, 9, SearchRecord.of(info))
    stored = b'["e2e4","e4",8,9,[[0,-3],1,2,3,4,5,6,7,"e2e4","",1,"hi"],[]]'
    assert msgspec.json.encode(move) == stored
    assert msgspec.json.decode(stored, type=MoveRecord).info.score == info.score


def test_a_score_of_zero_is_a_score():
    search = SearchRecord.of(Info(Score(0)))
    assert search.score == Score(0)
    assert msgspec.json.encode(search) == b'[[0,null],null,null,null,null,null,null,null,"","",1,""]'


def test_a_warning_of_format_1_is_written_back_unchanged():
    stored = b'{"kind":"no-score","player":"a","message":"ply 1: no info line has a score: info"}'
    assert msgspec.json.encode(msgspec.json.decode(stored, type=GameWarning)) == stored
