"""How often `diff --fail-above 10` is right on real runs: five a side, taken in turn."""
import json
from pathlib import Path
from typing import Iterator

from bench import Row
from support import compile_program, execute, preload_variables, treeprof

TRIALS = 20
RUNS = 5


def _regressions(before: Path, after: Path, metric: str) -> set[str] | None:
    """The functions blamed, or None for a pass."""
    result = treeprof("diff", "--fail-above", 10, "--metric", metric, "--format", "json", before,
                      after, status=None)
    functions = json.loads(result.stdout)["functions"]
    assert all(each["calls"]["before"] == each["calls"]["after"] for each in functions)
    blamed = {each["name"] for each in functions if each["verdict"] == "regressed"}
    return blamed if result.status == 1 else None


def rows() -> Iterator[Row]:
    plain = compile_program("report/stages.c")
    programs = {"before": plain, "same": plain,
                "slower": compile_program("report/stages.c", flags=["-DPARSE=120"])}
    folders = [Path(f"trial{number}") for number in range(TRIALS)]
    for folder in folders:
        for _ in range(RUNS):
            for side, program in programs.items():
                execute(program, env=preload_variables(output=folder / side / "%p.treeprof"))
    for metric in ("wall", "cpu"):
        same, slower = ([_regressions(folder / "before", folder / side, metric)
                         for folder in folders] for side in ("same", "slower"))
        yield Row(f"Identical builds pass, by {metric}", same.count(None), f"of {TRIALS}",
                  at_least=19)
        yield Row(f"A function 20% slower is caught and named, by {metric}",
                  sum("parse" in (blamed or ()) for blamed in slower), f"of {TRIALS}", at_least=19)
