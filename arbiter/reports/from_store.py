"""The report on a stored run, finished or not."""

from itertools import chain, islice

from msgspec.structs import replace

from arbiter.store.database import Store
from arbiter.tournament.report import Report, amendments_of, build_report, with_engines
from arbiter.tournament.run_warnings import RunCautions
from arbiter.tournament.schedule import replay
from arbiter.tournament.schedules import recall_rounds, schedule_of
from arbiter.tournament.schedules.amended import amended_schedule
from arbiter.tournament.scoring.scoreboard import Scoreboard
from arbiter.tournament.scoring.searches import SearchTotals


def report_from_store(store: Store) -> Report:
    # An open query holds a snapshot of the store. Reading its first row now makes the replay see the same games as the
    # scoreboard, though a run may be adding more.
    summaries = store.summaries()
    first = list(islice(summaries, 1))
    config, amendments = store.config(), amendments_of(store)
    scoreboard = Scoreboard([player.name for player in config.players], config.sprt)
    schedule = amended_schedule(config, store) or schedule_of(config)
    cautions = RunCautions(config, store.get("fingerprint", dict[str, str]) or {}, store)
    searches = SearchTotals.of(store) if first else SearchTotals()
    if first:
        recall_rounds(schedule, [player.name for player in config.players], store)
        replay(schedule, store.result_of, store.count() if amendments else 0)
    for summary in chain(first, summaries):
        scoreboard.add(summary)
        cautions.add_stored(summary)
    report = with_engines(build_report(config.name, scoreboard, schedule, cautions.all), searches)
    return replace(report, amendments=amendments)
