"""`arbiter test`."""

import sys
import time
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from arbiter.cli.interrupts import run_interruptibly
from arbiter.cli.main import INTERRUPTED
from arbiter.cli.output.case_output import CaseOutput
from arbiter.errors import ArbiterError, InputError, first_cause
from arbiter.protocol.text import one_line
from arbiter.testing.collect import Case, collect
from arbiter.testing.results import CaseResult, seconds_since


def command(
    *paths: Path,
    select: Annotated[tuple[str, ...], Parameter(name="-k")] = (),
    junit: Path | None = None,
    keep: Path | None = None,
    json: bool = False,
) -> int:
    """Run scenarios, position suites and matches with expectations. Every game is played afresh.

    Parameters
    ----------
    paths
        TOML files, or folders to search for them.
    select
        Run only the tests with this text in their file or name. Given several times, any one is enough.
    junit
        Write the results to this file, as JUnit XML.
    keep
        Keep the games of each match in this folder, as a PGN file and a store. Otherwise none is saved.
    json
        Print only the results, as JSON.
    """
    if not paths:
        raise InputError("name a test file or a folder, as `arbiter test tests`")
    cases = collect(paths, select, keep)
    for warning in dict.fromkeys(case.warning for case in cases if case.warning):
        print(f"warning: {one_line(warning)}", file=sys.stderr)
    output, status = CaseOutput(json=json, junit=junit), 0
    for case in cases:
        try:
            result, case_status = _run(case)
        except BaseException as raised:
            if not isinstance(first_cause(raised), KeyboardInterrupt):
                raise
            status = INTERRUPTED
            break
        output.add(result)
        status = max(status, case_status)
    output.finish(interrupted=status == INTERRUPTED)
    return status


def _run(case: Case) -> tuple[CaseResult, int]:
    """Run one test, and return its result with the exit code that it calls for."""
    result, began_s = partial(CaseResult, group=case.file, name=case.name), time.monotonic()
    run = case.run or (case.run_async and partial(run_interruptibly, case.run_async))
    if run is None:
        return result(status="skipped", summary="it has no [expect]"), 0
    try:
        seen = run()
    except Exception as raised:
        if not isinstance(error := first_cause(raised), ArbiterError):
            raise
        first, *rest = str(error).split("\n")
        return result(
            status="error", seconds=seconds_since(began_s), summary=first, details=tuple(rest)
        ), error.exit_code
    ran = partial(result, seconds=seconds_since(began_s), summary=seen.summary, findings=seen.findings)
    ran = partial(ran, details=seen.details, cautions=seen.cautions)
    return (ran(status="passed"), 0) if seen.passed else (ran(status="failed"), 1)
