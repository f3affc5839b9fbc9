"""What came of one test or one check. The fields are keys of the JSON that users read."""

import time
from typing import Literal

from msgspec import Struct

from arbiter.tournament.caution import Caution
from arbiter.tournament.finding import Finding

Status = Literal["passed", "failed", "error", "skipped", "breach", "risk"]


class CaseVerdict(Struct, frozen=True):
    """What a test found. `CaseResult` adds which test it was and how long it took."""

    summary: str
    passed: bool
    findings: tuple[Finding, ...] = ()
    details: tuple[str, ...] = ()
    cautions: tuple[Caution, ...] = ()


class CaseResult(Struct, frozen=True, kw_only=True):
    group: str  # This is a test's file, or the probe's protocol.
    name: str
    status: Status
    seconds: float = 0.0
    summary: str = ""
    findings: tuple[Finding, ...] = ()
    details: tuple[str, ...] = ()  # These lines are evidence, such as the exchange with an engine.
    cautions: tuple[Caution, ...] = ()


def seconds_since(began_s: float) -> float:
    """Return the time since a reading of `time.monotonic`, rounded as results show it."""
    return round(time.monotonic() - began_s, 3)
