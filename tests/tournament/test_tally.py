from arbiter.tournament.scoring.tally import Tally, half_points


def test_half_points_are_those_of_the_given_side():
    results = ("1-0", "1/2-1/2", "0-1", "*")
    assert [half_points(result) for result in results] == [2, 1, 0, None]
    assert [half_points(result, as_white=False) for result in results] == [0, 1, 2, None]


def test_games_and_pairs_are_counted_apart():
    tally = Tally()
    for score in (2, 2, 2, 1, 1, 0, None):
        tally.add(score)
    assert [tally.add_pair(*pair) for pair in ((2, 2), (1, 1), (2, 0), (2, None))] == [4, 2, 2, None]
    assert tally == Tally(3, 2, 1, (0, 0, 2, 0, 1), 1)
    assert (tally.games, tally.points, tally.wdl) == (6, 4, (3, 2, 1))
    assert tally.flipped() == Tally(1, 2, 3, (1, 0, 2, 0, 0), 1)
    assert tally + tally.flipped() == Tally(4, 4, 4, (1, 0, 4, 0, 1), 2)
