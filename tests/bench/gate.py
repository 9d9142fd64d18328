"""How often `diff --by command` is right about ten tests under ctest, run as in docs/ci.md."""
import json
import os
from pathlib import Path
from typing import Iterator

from bench import Row
from support import LEAN, execute, require_tool, treeprof
from support.suite import copy_suite

RUNS = int(os.environ.get("TREEPROF_BENCH_RUNS", 5))
SMALLEST = "check 8 check.c"
WORK = {"before": 100, "same": 100, "slower": 120}


def _build(side: str) -> None:
    copy_suite(side, smallest=WORK[side])
    execute(require_tool("cmake"), "-S", side, "-B", f"{side}/build",
            "-DCMAKE_BUILD_TYPE=RelWithDebInfo", env={"CFLAGS": " ".join(LEAN.instrumentation())})
    execute("cmake", "--build", f"{side}/build")


def _gate(folder: Path, side: str, *options: str) -> tuple[int, set[str]]:
    """The status, and the tests that were blamed."""
    result = treeprof("diff", *options, "--fail-above", 10, "--format", "json", folder / "before",
                      folder / side, status=None)
    groups = json.loads(result.stdout).get("groups", [])
    return result.status, {group["name"] for group in groups if group["regressed"]}


def rows() -> Iterator[Row]:
    trials = int(os.environ.get("TREEPROF_BENCH_REPEATS", 20))
    folders = [Path(f"trial{number}") for number in range(trials)]
    for side in WORK:
        _build(side)
    for folder in folders:
        for _ in range(RUNS):
            for side in WORK:
                treeprof("run", "-q", "-o", f"{folder}/{side}/", "--", "ctest", "--test-dir",
                         f"{side}/build", "-Q")
    unit, least = f"of {trials}", trials * 19 / 20
    for options in (["--metric=cpu"], ["--metric=cpu", "--min-impact=5"]):
        how = " ".join(options)
        same, slower = ([_gate(folder, side, "--by=command", *options)
                         for folder in folders] for side in ("same", "slower"))
        yield Row(f"A suite of ten tests passes against itself, with `{how}`",
                  same.count((0, set())), unit, at_least=least)
        yield Row(f"Its smallest test, 20% slower, is caught and named, with `{how}`",
                  sum(status == 1 and SMALLEST in blamed for status, blamed in slower), unit,
                  at_least=least)
    yield Row("The same is caught without `--by`",
              sum(_gate(folder, "slower", "--metric=cpu")[0] == 1 for folder in folders), unit)
