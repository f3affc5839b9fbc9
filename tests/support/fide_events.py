"""Seeded FIDE Swisses whose results are drawn by lot, for tests and for tests/benchmarks/fide_agreement.py."""

import random

from arbiter.config.tables.match import Match
from arbiter.formats.trf import TrfPlayer, render_trf
from arbiter.tournament.schedules import make_schedule

TIEBREAKS = ("direct-encounter", "buchholz-cut-1", "buchholz", "sonneborn-berger", "wins")


def fide_swiss(players, rounds, **keys):
    return make_schedule(Match(format="swiss", pairing="fide", games=1, rounds=rounds, **keys), players)


def simulate(seed, players=None, rounds=None):
    """Play an event. With an odd seed, one game in eight is forfeited by one player or by both."""
    lot = random.Random(seed)
    players = players or 5 + int(lot.random() * 36)
    rounds = rounds or min(players - 1, 4 + int(lot.random() * 8))
    schedule = fide_swiss(players, rounds, seed=seed, tiebreaks=TIEBREAKS)
    while not schedule.finished:
        schedule.take_round(schedule.find_round())
        for game in list(iter(schedule.next_game, None)):
            luck = lot.random() + (game.black - game.white) / players / 3
            result = "1-0" if luck > 0.6 else "0-1" if luck < 0.35 else "1/2-1/2"
            if seed % 2 and lot.random() < 1 / 8:
                schedule.unplayed.add(game.key)
                result = "*" if result == "1/2-1/2" else result
            schedule.record(game, result)
    return schedule


def trf_of(schedule):
    ranks = {row.player: row.rank for row in schedule.standings()}
    players = [TrfPlayer(f"Player {at + 1}", ranks[at], schedule.scores.results[at]) for at in schedule.players]
    keys = {"rounds": schedule.round_count, "first_is_white": schedule.first_is_white}
    return render_trf(players, event="Simulated", site="?", **keys)


def colour_faults(schedule):
    """List each player and round with a third equal colour in a row, or with one colour three times more often.

    FIDE allows both in the last round, at a table where somebody has over half of the possible points.
    """
    results, last, faults = schedule.scores.results, schedule.round_count - 1, []
    leaders = {player for player, own in results.items() if sum(each.points for each in own[:last]) > last / 2}
    for player, own in results.items():
        colours = []
        for index, result in enumerate(own):
            if result.played:
                colours.append(1 if result.white else -1)
                is_allowed = index == last and leaders & {player, result.opponent}
                if max(abs(sum(colours[-3:])), abs(sum(colours))) > 2 and not is_allowed:
                    faults.append((player, index))
    return faults


def ranking_by_gacrux(schedule):
    """Give each player's rank, points and tie-breaks but the first, as gacrux computes them from our TRF file."""
    from gacrux.tiebreak import tiebreak
    from gacrux.trf2json import trf2json

    reader = trf2json()
    reader.parse_file("042 2026/03/01\n" + trf_of(schedule), 0)  # The date chooses the edition of the rules.
    event = reader.get_tournament(1)
    settings = {"tiebreak": ["PTS", "DE", "BH/C1", "BH", "SB", "WIN"], "check": False, "swiss": True, "unrated": None}
    rows = tiebreak(event, schedule.complete_rounds, settings).compute_tiebreaks(event, settings)["competitors"]
    return {
        row["cid"] - 1: (row["rank"], *(float(each) for at, each in enumerate(row["tiebreakScore"]) if at != 1))
        for row in rows
    }


def ranking(schedule):
    return {row.player: (row.rank, row.points, *list(row.tiebreaks.values())[1:]) for row in schedule.standings()}
