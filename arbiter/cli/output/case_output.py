"""Results of tests and checks, as a test runner prints them."""

import json
import sys
import time
from collections import Counter
from pathlib import Path

import msgspec

from arbiter.cli.output.json_output import print_json
from arbiter.cli.output.junit import check_writable, write_junit
from arbiter.config.parsing.problems import printable
from arbiter.testing.results import CaseResult, Status, seconds_since

_LABELS: dict[Status, tuple[str, str]] = {  # Each label comes with its ANSI colour.
    "passed": ("PASS", "32"),
    "failed": ("FAIL", "31"),
    "error": ("ERROR", "31"),
    "breach": ("BREACH", "31"),
    "risk": ("RISK", "33"),
    "skipped": ("SKIP", "2"),
}
_PLURALS = {"error": "errors", "breach": "breaches", "risk": "risks"}
_MOST_FINDINGS = 50


class CaseOutput:
    """Prints a line for each result as it comes, and at the end the details of each fault and a summary."""

    def __init__(self, *, json: bool, junit: Path | None, strict: bool = False) -> None:
        self._json, self._junit = json, junit
        self._failing = {"failed", "error", "breach", *(["risk"] if strict else [])}
        self._coloured = _takes_colour()
        self._began_s = time.monotonic()
        self.results: list[CaseResult] = []
        if junit is not None:
            check_writable(junit)

    @property
    def passed(self) -> bool:
        return not any(result.status in self._failing for result in self.results)

    def add(self, result: CaseResult) -> None:
        self.results.append(result)
        if not self._json:
            summary = result.summary if result.status != "error" else ""
            notes = [summary, f"{result.seconds:.1f} s" if result.seconds > 1 else ""]
            note = f" ({'; '.join(filter(None, notes))})" if any(notes) else ""
            print(self._heading(result) + printable(note), flush=True)
            for line in _cautions(result) if result.status == "passed" else ():  # A fault's are in its explanation.
                print(f"    {printable(line)}", flush=True)

    def finish(self, *, interrupted: bool) -> None:
        counts, seconds = Counter(result.status for result in self.results), seconds_since(self._began_s)
        if self._json:
            verdict = {"passed": self.passed and not interrupted, "interrupted": interrupted}
            whole = {**verdict, "counts": counts, "seconds": seconds, "tests": self.results}
            # A file's name may hold what is not valid Unicode. JSON may not, so the encoding replaces it.
            text = json.dumps(msgspec.to_builtins(whole), ensure_ascii=False).encode("utf-8", "replace")
            print_json(msgspec.Raw(text))
        else:
            for result in self.results:
                if result.status not in ("passed", "skipped"):
                    print("", self._heading(result), *(f"    {line}" for line in explanation(result)), sep="\n")
            totals = [f"{counts[s]} {_PLURALS.get(s, s) if counts[s] > 1 else s}" for s in _LABELS if counts[s]]
            print(f"\n{'Interrupted: ' * interrupted}{', '.join(totals) or 'nothing run'} in {seconds:.1f} s")
        if self._junit is not None:
            cases = [(result, explanation(result)) for result in self.results]
            write_junit(self._junit, cases, self._failing, interrupted=interrupted)

    def _heading(self, result: CaseResult) -> str:
        label, colour = _LABELS[result.status]
        label = f"\x1b[{colour}m{label:<6}\x1b[0m" if self._coloured else f"{label:<6}"
        return f"{label} {printable(result.group)}: {printable(result.name)}"


def explanation(result: CaseResult) -> list[str]:
    faults = [finding.message for finding in result.findings if not finding.passed]
    if len(faults) > _MOST_FINDINGS:
        faults[_MOST_FINDINGS:] = [f"and {len(faults) - _MOST_FINDINGS} more; --json lists them all"]
    lines = (*(faults or filter(None, [result.summary])), *_cautions(result), *result.details)
    return [printable(line) for line in lines]


def _cautions(result: CaseResult) -> list[str]:
    return [f"Caution: {caution.message}" for caution in result.cautions]


def _takes_colour() -> bool:
    if not sys.stdout.isatty():
        return False
    from rich.console import Console

    console = Console()
    return bool(console.color_system) and not (console.no_color or console.legacy_windows)
