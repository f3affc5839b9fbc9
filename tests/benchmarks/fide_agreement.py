"""Check simulated FIDE Swisses: their TRF files with bbpPairings 6, and their standings with gacrux's tie-breaks.

python -m tests.benchmarks.fide_agreement BBP_PAIRINGS [--events 100] [--players N --rounds N]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.support.fide_events import colour_faults, ranking, ranking_by_gacrux, simulate, trf_of


def faults_of(schedule, program, path):
    path.write_bytes(trf_of(schedule).encode())
    check = subprocess.run([program, "--dutch", path, "-c"], capture_output=True, text=True)
    # For a round that it would pair alike, the checker prints only a heading.
    headings = [f"{path.stem}: Round #{index + 1}" for index in range(schedule.complete_rounds)]
    if check.returncode or list(filter(None, check.stdout.splitlines())) != headings:
        yield f"bbpPairings differs:\n{check.stdout}{check.stderr}"
    if (
        schedule.has_no_pairing
        and subprocess.run([program, "--dutch", path, "-p"], capture_output=True).returncode != 1
    ):
        yield "bbpPairings pairs the round that we could not"
    if faults := colour_faults(schedule):
        yield f"colours: {faults}"
    if ranking(schedule) != ranking_by_gacrux(schedule):
        yield "gacrux ranks otherwise"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--events", type=int, default=100)
    parser.add_argument("--players", type=int)
    parser.add_argument("--rounds", type=int)
    options, totals = parser.parse_args(), Counter(faults=0)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(options.events):
            start = time.process_time()
            schedule = simulate(seed, options.players, options.rounds)
            totals["processor seconds"] += time.process_time() - start
            totals.update({"rounds": schedule.complete_rounds, "ended early": schedule.has_no_pairing})
            for fault in faults_of(schedule, options.program, Path(folder) / "event.trf"):
                totals["faults"] += 1
                print(f"seed {seed}: {fault}", flush=True)
    print(", ".join(f"{name}: {value:g}" for name, value in totals.items()))
    return bool(totals["faults"])


if __name__ == "__main__":
    sys.exit(main())
