"""Runs benchmark areas and prints a Markdown table for each."""
import argparse
import contextlib
import importlib
import os
import re
import sys
import tempfile
from pathlib import Path

import pytest

from support import BUILD

AREAS = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{model[1] if model else os.uname().machine}, "
            f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f} at the start")


def run_area(area: str) -> bool:
    """Whether every target was measured and met."""
    print(f"\n## {area}\n\n| Measure | Figure | Target | Result |\n| --- | --- | --- | --- |")
    all_met = True
    with tempfile.TemporaryDirectory(prefix="bench-", dir=BUILD) as folder:
        with contextlib.chdir(folder):
            try:
                for row in importlib.import_module(f"bench.{area}").rows():
                    print(row.markdown(), flush=True)
                    all_met &= row.met
            except pytest.skip.Exception as reason:
                print(f"| The rest was not measured: {reason} | | | |")
                return False
    return all_met


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA",
                        help=f"any of {', '.join(AREAS)} (default: all)")
    parser.add_argument("--repeats", type=int, metavar="N", help="runs of each trial")
    parser.add_argument("--check", action="store_true", help="exit with 1 if a target is missed")
    options = parser.parse_args()
    for area in options.areas:
        if area not in AREAS:
            parser.error(f"no area '{area}'; there are: {', '.join(AREAS)}")
    if options.repeats is not None:
        if options.repeats < 1:
            parser.error("--repeats must be at least 1")
        os.environ["TREEPROF_BENCH_REPEATS"] = str(options.repeats)
    print(describe_machine())
    results = [run_area(area) for area in options.areas or AREAS]
    return int(options.check and not all(results))


sys.exit(main())
