"""The report on a stored run, finished or not."""

from arbiter.records.store import Store
from arbiter.tournament.formats import make_schedule
from arbiter.tournament.report import Report, build_report
from arbiter.tournament.schedule import replay
from arbiter.tournament.scoreboard import Scoreboard


def report_from_store(store: Store) -> Report:
    config = store.config()
    scoreboard = Scoreboard([player.name for player in config.players], config.sprt)
    for summary in store.summaries():
        scoreboard.add(summary)
    schedule = make_schedule(config.match, len(config.players))
    replay(schedule, store.result_of)
    return build_report(config.name, scoreboard, schedule)
