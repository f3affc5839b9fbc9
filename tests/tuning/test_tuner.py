import random

import pytest

from arbiter.config.tables.tune import Tune, TunedParameter
from arbiter.tuning.tuner import Tuner

PARAMETERS = {
    "Margin": TunedParameter(77, 0, 300, "int", 10, 0.002),
    "Depth": TunedParameter(3, 1, 4, "int", 0.2, 0.05),
    "Scale": TunedParameter(0.75, -1, 2, "float", 0.05, 0.01),
    "Edge": TunedParameter(98, -100, 100, "int", 20, 0.02),
}
WHOLE = {name: each for name, each in PARAMETERS.items() if each.type == "int"}


def lead(pair, leg):
    return (pair * pair + 3 * pair * leg + pair // 3) % 3 - 1


# The numbers come from the functions of OpenBench 9906bad, fishtest b8eecff2 and weather-factory 19b4805, which were
# given our signs, our chances for rounding, these results, and as many workers as iterations overlap.
@pytest.mark.parametrize(
    ("tune", "games", "values", "last_sides"),
    [
        (
            Tune(PARAMETERS, overlap=1),
            3200,
            [77.92078080699928, 3.000063880010786, 0.747974590332331, 77.90615271097002],
            ([88, 4, 0.698974590332331, 97], [68, 3, 0.7989745903323311, 57]),
        ),
        (
            Tune(PARAMETERS, overlap=3),
            3200,
            [77.92120533328523, 3.0018027598186454, 0.7480534045605878, 77.93761333792088],
            ([88, 4, 0.6990048328053504, 97], [68, 3, 0.7991063927346758, 57]),
        ),
        (
            Tune(WHOLE, "fishtest", overlap=1),
            3208,
            [75.98963040094026, 2.8864881958204975, 76.07659623758953],
            ([86, 3, 96], [66, 2, 56]),
        ),
        (
            Tune(WHOLE, "fishtest", pairs=4, overlap=3),
            3208,
            [79.29424530533794, 1.6435559699479108, 61.7852562043966],
            ([90, 2, 85], [69, 1, 45]),
        ),
        (
            Tune(WHOLE, "weather-factory", overlap=1),
            3200,
            [77.7454231899759, 3.0000926274731343, 98.25320190710147],
            ([82, 3, 90], [73, 3, 100]),
        ),
    ],
)
def test_the_steps_equal_each_tools_own(tune, games, values, last_sides):
    tuner = Tuner(tune, games, 7)
    for pair in range(games // 2):
        sides = tuner.sides(pair)
        for leg in (0, 1):
            tuner.record(pair, lead(pair, leg))
    assert [each.exact for each in tuner.report().parameters] == pytest.approx(values, rel=1e-10)
    assert list(sides) == [pytest.approx(side, rel=1e-10) for side in last_sides]


def play_in_any_order(at_once, seed, games=300):
    """Play games whose results follow from their values, and finish those under way in a random order."""
    tuner, order = Tuner(Tune(PARAMETERS, pairs=4, overlap=3), games, 1), random.Random(seed)
    started, under_way, most = [], [], 0
    while len(started) < games or under_way:
        while len(started) < games and len(under_way) < at_once and tuner.may_start(pair := len(started) // 2):
            started.append(tuner.sides(pair))
            under_way.append((pair, random.Random(repr((len(started), started[-1]))).randint(-1, 1)))
        most = max(most, len(under_way))
        tuner.record(*under_way.pop(order.randrange(len(under_way))))
    return started, tuner.report(), most


@pytest.mark.parametrize("at_once", [2, 7, 24, 100])
def test_nothing_depends_on_the_order_in_which_games_finish(at_once):
    started, report, most = play_in_any_order(at_once, seed=at_once)
    assert (started, report) == play_in_any_order(1, seed=0)[:2]
    assert most == min(at_once, 24)
    assert report.iterations == report.planned_iterations == 38  # The last iteration has only two pairs.
    assert (report.course_games[0], report.course_games[-1]) == (0, 300)


def test_a_long_course_is_thinned_out_and_keeps_both_ends():
    tuner = Tuner(Tune(WHOLE, "fishtest"), 10_000, 1)
    for pair in range(1001):
        tuner.record(pair, 1)
        tuner.record(pair, 0)
    report = tuner.report()
    assert report.course_games == (*range(0, 2001, 16), 2002)
    assert [(each.course[0], each.course[-1]) for each in report.parameters] == [
        (each.start, pytest.approx(each.exact, rel=1e-5)) for each in report.parameters
    ]
