"""What came of one test or one check. The fields are keys of the JSON that users read."""

from typing import Literal

from msgspec import Struct

from arbiter.tournament.finding import Finding

Status = Literal["passed", "failed", "error", "skipped", "breach", "risk"]


class CaseVerdict(Struct, frozen=True):
    summary: str
    passed: bool
    findings: tuple[Finding, ...] = ()
    details: tuple[str, ...] = ()


class CaseResult(Struct, frozen=True):
    group: str  # A test's file, or the probe's protocol.
    name: str
    status: Status
    seconds: float = 0.0
    summary: str = ""
    findings: tuple[Finding, ...] = ()
    details: tuple[str, ...] = ()  # Evidence, such as the exchange with an engine.
