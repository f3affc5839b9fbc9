"""`arbiter test`."""

import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from arbiter.cli.case_output import CaseOutput
from arbiter.cli.interrupts import run_until_interrupted
from arbiter.cli.main import INTERRUPTED
from arbiter.errors import ArbiterError, InputError, first_cause
from arbiter.testing.collect import Case, collect
from arbiter.testing.results import CaseResult, CaseVerdict


def command(
    *paths: Path,
    select: Annotated[tuple[str, ...], Parameter(name="-k")] = (),
    junit: Path | None = None,
    json: bool = False,
) -> int:
    """Run scenarios, position suites and matches with expectations. Every game is played afresh, and none is saved.

    Parameters
    ----------
    paths
        TOML files, or folders to search for them.
    select
        Run only the tests with this text in their file or name. Given several times, any one is enough.
    junit
        Write the results to this file, as JUnit XML.
    json
        Print only the results, as JSON.
    """
    if not paths:
        raise InputError("name a test file or a folder, as `arbiter test tests`")
    cases = collect(paths, select)
    output = CaseOutput(json=json, junit=junit)
    began, status = time.monotonic(), 0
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
    output.finish(time.monotonic() - began, interrupted=status == INTERRUPTED)
    return status


def _run(case: Case) -> tuple[CaseResult, int]:
    """With the exit code that the result calls for."""
    if not case.runnable:
        return CaseResult(case.file, case.name, "skipped", summary="it has no [expect]"), 0
    began = time.monotonic()
    try:
        seen = _judge(case)
    except Exception as raised:
        if not isinstance(error := first_cause(raised), ArbiterError):
            raise
        first, *rest = str(error).split("\n")
        seconds = round(time.monotonic() - began, 3)
        return CaseResult(case.file, case.name, "error", seconds, first, details=tuple(rest)), error.exit_code
    seconds = round(time.monotonic() - began, 3)
    result = CaseResult(
        case.file, case.name, "passed" if seen.passed else "failed", seconds, seen.summary, seen.findings, seen.details
    )
    return result, 0 if seen.passed else 1


def _judge(case: Case) -> CaseVerdict:
    if case.run is not None:
        return case.run()
    verdicts: list[CaseVerdict] = []

    async def judge() -> None:
        assert case.run_async is not None
        verdicts.append(await case.run_async())

    if not run_until_interrupted(judge):
        raise KeyboardInterrupt
    return verdicts[0]
