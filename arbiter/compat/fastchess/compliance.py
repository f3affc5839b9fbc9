"""Runs `--compliance`, which is the checks of `arbiter probe` printed in fastchess's format."""

from collections.abc import Sequence

from arbiter.cli.interrupts import run_until_interrupted
from arbiter.cli.output.case_output import explanation
from arbiter.compat.translate import program_path
from arbiter.errors import InputError
from arbiter.testing.probe.runner import probe, probed_engine
from arbiter.testing.results import CaseResult

_LABELS = {"passed": "Passed", "risk": "Passed", "skipped": "Skipped"}


def check_compliance(command: Sequence[str]) -> int:
    if not command:
        raise InputError("--compliance: name the engine, as `--compliance ./engine`")
    labels: list[str] = []

    def report(result: CaseResult) -> None:
        labels.append(_LABELS.get(result.status, "Failed"))
        print(f" {labels[-1]} Step {len(labels)}: {result.name}", flush=True)
        for line in explanation(result) if result.status not in ("passed", "skipped") else ():
            print(f"    {line}")

    notes: list[str] = []
    program = program_path(command[0], None, notes)
    for note in notes:
        print(f"Warning: {note}")
    spec = probed_engine((program, *command[1:]), "uci")
    if not run_until_interrupted(lambda: probe(spec, report)) or "Failed" in labels:
        return 1
    print("Engine passed all compliance checks.")
    return 0
