"""The forms of treeprof.h, against an automatic call in exact mode."""
from typing import Iterator

from bench import Row
from support import Result, compile_program, execute, record

TARGETS = [("span", "A span", 1.2), ("integer_tag", "A span with one of 4 integer tags", 1.5),
           ("string_tag", "A span with one of 4 short string tags", 2.0),
           ("count_only", "An untimed entry, TREEPROF_COUNT_ONLY", 0.4),
           ("suppress", "An untimed entry, TREEPROF_SUPPRESS", 0.4),
           ("skip", "An untimed entry, TREEPROF_SKIP", 0.4), ("counter", "A counter", 0.4),
           ("record", "A record past the first 64", None)]


def _least_costs(results: list[Result]) -> dict[str, float]:
    runs = [dict(line.split() for line in result.stdout.splitlines()) for result in results]
    return {form: min(float(run[form]) for run in runs) for form in runs[0]}


def rows() -> Iterator[Row]:
    program = compile_program("shim/header/speed.c")
    costs = _least_costs([record(program) for _ in range(3)])
    call = costs["call"]
    yield Row("An automatic call", call, "ns")
    for form, measure, most in TARGETS:
        yield Row(measure, costs[form] / call, at_most=most)
    absent = _least_costs([execute(program) for _ in range(3)])
    yield Row("The most expensive form without the shim",
              max(absent[form] for form, _, _ in TARGETS) / call, at_most=0.1)
