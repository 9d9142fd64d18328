"""What --with openmp adds to a wait, a task and a region, apart from the runtime's own time."""
from typing import Iterator

from bench import Row
from support import record_with_run
from support.openmp import compile_openmp

KINDS = ("call", "critical", "barrier", "task", "region")


def rows() -> Iterator[Row]:
    program = compile_openmp("costs.c")
    stubs = compile_openmp("costs.c", flags=["-DSTUBS"], instrument=False, shared=True)

    def nanoseconds(*options: str) -> dict[str, float]:
        runs = [record_with_run(program, options=options, env={"LD_PRELOAD": stubs}).stdout.split()
                for _ in range(7)]
        return {kind: min(map(float, figures)) for kind, figures in zip(KINDS, zip(*runs))}

    bare, exact = nanoseconds(), nanoseconds("--with=openmp")
    for kind in KINDS[1:]:  # A region is three leaves: itself, its start and its barrier.
        yield Row(f"`--with openmp`: added to a {kind}, against an `exact` call",
                  (exact[kind] - bare[kind]) / exact["call"], at_most=2)
