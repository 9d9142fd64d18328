"""What --with adds to a lock, an allocation and a call."""
from typing import Iterator

from bench import Row, Trial, best_seconds, self_timed
from support import TREEPROF, compile_program

PER_CALL = ("sched", "locks", "alloc", "faults", "latency", "perf:task-clock")


def rows() -> Iterator[Row]:
    program = compile_program("shim/metrics/costs.c")

    def profiled(work: str, *options: str) -> Trial:
        return self_timed(TREEPROF, "run", "-q", "-o", "costs.treeprof", *options, "--", program,
                          work)

    ns = best_seconds({
        "call": profiled("call"),
        "lock": self_timed(program, "lock"),
        "wrapped lock": profiled("lock", "--with", "locks"),
        "malloc": self_timed(program, "malloc"),
        "wrapped malloc": profiled("malloc", "--with", "alloc"),
        **{metric: profiled("call", "--with", metric) for metric in PER_CALL}}, repeats=5)
    yield Row("`--with locks`: added to an uncontended lock and unlock, against an `exact` call",
              (ns["wrapped lock"] - ns["lock"]) / ns["call"], at_most=1)
    yield Row("`--with alloc`: added to a `malloc` and its `free`, against an `exact` call",
              (ns["wrapped malloc"] - ns["malloc"]) / ns["call"], at_most=1)
    for metric in PER_CALL:
        yield Row(f"`--with {metric}`: a short call, against `exact`", ns[metric] / ns["call"])
