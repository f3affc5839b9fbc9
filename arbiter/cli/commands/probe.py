"""`arbiter probe`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from arbiter.cli.interrupts import run_until_interrupted
from arbiter.cli.main import INTERRUPTED
from arbiter.cli.output.case_output import CaseOutput
from arbiter.errors import InputError
from arbiter.testing.probe.runner import DEFAULT_PATIENCE_S, probe, probed_engine

_MOST_PATIENCE_S = 3600


def command(
    *engine: str,
    protocol: Literal["uci", "xboard"] | None = None,
    select: Annotated[tuple[str, ...], Parameter(name="-k")] = (),
    strict: bool = False,
    patience: float = DEFAULT_PATIENCE_S,
    junit: Path | None = None,
    json: bool = False,
) -> int:
    """Check an engine against UCI or XBoard. The exit code is 1 if it breaches the protocol.

    Parameters
    ----------
    engine
        The program and its arguments, after `--`.
    protocol
        Left out, it is detected.
    select
        Run only the checks with this text in their name. Given several times, any one is enough.
    strict
        Fail on a risk too.
    patience
        Seconds to wait for an answer that is due at once.
    junit
        Write the results to this file, as JUnit XML.
    json
        Print only the results, as JSON.
    """
    if not engine:
        raise InputError("name the engine, as `arbiter probe -- ./engine`")
    if not 0.1 <= patience <= _MOST_PATIENCE_S:
        raise InputError(f"--patience must be from 0.1 to {_MOST_PATIENCE_S} seconds, not {patience:g}")
    spec = probed_engine(engine, protocol)
    output = CaseOutput(json=json, junit=junit, strict=strict)
    completed = run_until_interrupted(lambda: probe(spec, output.add, patterns=select, patience_s=patience))
    output.finish(interrupted=not completed)
    return INTERRUPTED if not completed else 0 if output.passed else 1
