"""`arbiter stats`."""

import re

import msgspec

from arbiter.cli.output.json_output import print_json
from arbiter.cli.statistics_flags import Model, sprt_from_flags
from arbiter.errors import InputError
from arbiter.reports.text import render_statistics
from arbiter.stats.sprt import judge
from arbiter.stats.summary import summarize

MAX_COUNT = 10**12

_STATUS_KEYS = ("alpha", "beta", "lower", "upper", "verdict")


def command(
    *,
    ptnml: str | None = None,
    wdl: str | None = None,
    elo0: float | None = None,
    elo1: float | None = None,
    model: Model | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    json: bool = False,
) -> None:
    """Work out Elo, its interval and an SPRT from counts of results.

    Parameters
    ----------
    ptnml
        The pairs of games that scored 0, 0.5, 1, 1.5 and 2, as A,B,C,D,E.
    wdl
        Wins, draws and losses, as W,D,L.
    elo0
        The Elo difference under H0; 0 by default. This flag, or any of the next four, asks for an SPRT.
    elo1
        The Elo difference under H1; 5 by default.
    model
        The unit of elo0 and elo1; normalized by default.
    alpha
        The chance of accepting H1 when H0 holds; 0.05 by default.
    beta
        The chance of accepting H0 when H1 holds; 0.05 by default.
    json
        Print JSON.
    """
    if (ptnml is None) == (wdl is None):
        raise InputError("give either --ptnml A,B,C,D,E or --wdl W,D,L")
    test = sprt_from_flags(elo0=elo0, elo1=elo1, model=model, alpha=alpha, beta=beta)
    statistics = summarize(pentanomial=_counts("--ptnml", ptnml, 5), wdl=_counts("--wdl", wdl, 3), test=test)
    status = None if test is None else judge(test, statistics.counts)
    if json:
        print_json(msgspec.structs.asdict(statistics) | {key: getattr(status, key, None) for key in _STATUS_KEYS})
    else:
        print(render_statistics(statistics, status))


def _counts(flag: str, text: str | None, how_many: int) -> list[int] | None:
    if text is None:
        return None
    parts = re.split(r"\s*,\s*|\s+", text.strip("[]() "))  # The counts may be pasted from another program's output.
    if len(parts) != how_many or not all(re.fullmatch(r"[0-9]{1,13}", part) for part in parts):
        raise InputError(f'{flag} takes {how_many} counts from 0 to {MAX_COUNT}, with commas between, not "{text}"')
    counts = [int(part) for part in parts]
    if max(counts) > MAX_COUNT:
        raise InputError(f"{flag}: a count may be {MAX_COUNT} at most")
    return counts
