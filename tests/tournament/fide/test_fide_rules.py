"""A FIDE Swiss's pairings and tie-breaks, and the columns of its TRF file."""

import re
from pathlib import Path

import pytest

from arbiter.formats.trf import RoundResult, TrfPlayer, render_trf
from arbiter.tournament.scoring.fide_table import FideTable
from tests.support.fide_events import colour_faults, ranking, ranking_by_gacrux, simulate, trf_of

# The checker of bbpPairings 6.0.0 accepts each of these files. In one, it too finds no pairing for the next round.
CHECKED = sorted(Path(__file__).parent.glob("*.trf"))


@pytest.mark.parametrize("path", CHECKED, ids=lambda path: path.stem)
def test_an_event_is_paired_as_bbp_pairings_does_and_ranked_as_gacrux_does(path):
    schedule = simulate(*map(int, re.findall(r"\d+", path.stem)))
    assert trf_of(schedule).splitlines() == path.read_text(encoding="ascii").splitlines()
    assert colour_faults(schedule) == []
    assert ranking(schedule) == ranking_by_gacrux(schedule)
    assert schedule.total == schedule.complete_rounds * (len(schedule.players) // 2)


def table_of(players, *rounds):
    """A game is as `0>1` if White wins, `0<1` or `0=1`, and `!` after it says that it was not played."""
    table = FideTable(players)
    for games in rounds:
        table.rounds += 1
        for game in games.split():
            if len(game) == 1:
                table.add_bye(int(game), 1)
                continue
            facts = int(game[0]), int(game[2]), {">": "1-0", "<": "0-1", "=": "1/2-1/2"}[game[1]]
            table.add(*facts)
            table.add_to_round(*facts, played="!" not in game)
    return table


def test_byes_and_forfeits_count_as_games_against_a_dummy():
    table = table_of(5, "0>2 1>3 4", "0>4! 1=2 3", "1=3 2<4 0")
    everybody = [0, 1, 2, 3, 4]
    assert [table.points(player) for player in everybody] == [3, 2, 0.5, 1.5, 2]
    # Player 0 beat 0.5 points, won by forfeit against 2, and had a bye, which counts for half of the three rounds.
    assert table.tiebreak("buchholz", [0]) == table.tiebreak("sonneborn-berger", [0]) == [0.5 + 2 + 1.5]
    # Player 4 forfeited against 3 points, which count as the player's own 2, and are cut although 0.5 is lower.
    assert table.tiebreak("buchholz", [4]) == [1.5 + 2 + 0.5]
    assert table.tiebreak("buchholz-cut-1", [0, 4]) == [2 + 1.5, 1.5 + 0.5]
    assert table.tiebreak("wins", everybody) == [3, 1, 0, 1, 2]


@pytest.mark.parametrize(
    ("games", "ranks"),
    [
        (["0>1", "0>2"], [1, 2, 2]),  # No result of the missing game lets another catch up.
        (["0>1", "0=2"], [1, 1, 1]),  # With a win in the missing game, player 2 would be level.
        (["0>1", "0>2!"], [1, 1, 1]),  # A forfeit is no encounter.
        (["0>1", "0=2", "1=2"], [1, 3, 2]),
    ],
)
def test_direct_encounter_ranks_whoever_leads_whatever_the_missing_games_give(games, ranks):
    rows = table_of(3, *games).table([[0, 1, 2]], ["direct-encounter"])
    assert [row.rank for row in sorted(rows, key=lambda row: row.player)] == ranks


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("Mu\u0308ller, Jörg-Søren ß", "Muller, Jorg-Soren ss"),
        ("丁 9", "? 9"),
        ("a\r\n\tb", "a???b"),
        ("ß" * 40, "s" * 33),
    ],
)
def test_a_name_stays_in_its_columns(name, written):
    player = TrfPlayer(name, 12, [RoundResult("=", 99, white=True), RoundResult("U"), RoundResult("-", 4)])
    text = render_trf([player], event="Two\nlines", site="Köln", rounds=5, first_is_white=False)
    lines = text.encode("ascii").decode().splitlines()
    assert lines[:2] == ["012 Two?lines", "022 Koln"]
    assert lines[-1] == f"001    1      {written:33}{'':33} 1.5   12   100 w =  0000 - U     5 b -"
