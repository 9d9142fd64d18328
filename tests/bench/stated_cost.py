"""The cost that a profile states, against the CPU time that recording really added."""
from typing import Iterator

from bench import Row, best_seconds, medians, self_timed
from support import compile_program, record_with_run

# The workload of stated_cost.c, the options of `treeprof run`, and the rounds.
CASES = [
    ("calls", "", 4_000_000),
    ("calls", "--sample cpu", 20_000_000),
    ("calls", "--timeline", 4_000_000),
    ("calls", "--trace request", 2_000_000),
    ("calls", "--trace request --slowest 10", 2_000_000),
    ("calls", "--with latency", 2_000_000),
    ("calls", "--with sched", 4_000_000),
    ("calls", "--with faults", 1_000_000),
    ("calls", "--with perf:task-clock", 200_000),
    ("allocations", "--with alloc", 4_000_000),
    ("allocations", "--with heap", 2_000_000),
    ("locks", "--with locks", 2_000_000),
    ("writes", "--with io", 1_000_000),
    ("span", "", 4_000_000),
    ("span", "--timeline", 2_000_000),
    *((form, "", 4_000_000) for form in ("integer_tag", "string_tag", "late_tag", "count_only",
                                         "suppress", "counter", "record", "event")),
    ("event", "--timeline", 2_000_000),
    ("gauge", "--timeline", 2_000_000),
]


def rows() -> Iterator[Row]:
    for workload, options, rounds in CASES:
        yield Row(f"{workload}, `{options or '--mode exact'}`: stated cost, against real",
                  stated_share(workload, options, rounds), at_least=2 / 3, at_most=4 / 3)


def stated_share(workload: str, options: str, rounds: int) -> float:
    program = compile_program("bench/stated_cost.c")
    plain = compile_program("bench/stated_cost.c", instrument=False)
    alone_ns = best_seconds({"alone": self_timed(plain, workload, rounds)}, repeats=3)["alone"]

    def trial() -> float:
        run = record_with_run(program, workload, rounds, options=("--quiet", *options.split()))
        stated_ns: int = sum(node.overhead_ns for node in run.profile.nodes)
        return stated_ns / (float(run.stdout) - alone_ns)
    return medians({"share": trial}, repeats=3)["share"]
