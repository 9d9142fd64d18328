"""What --with mpi adds to a call, and what the profile says that it adds."""
import statistics
from typing import Iterator

from bench import Row
from support import Recording, record_with_run
from support.mpi import LIBRARIES, LOCAL_ONLY

CALLS = ("MPI_Barrier", "MPI_Allreduce")


def best_ns(runs: list[Recording]) -> list[float]:
    return [min(map(float, figures)) for figures in zip(*(run.stdout.split() for run in runs))]


def stated_ns(runs: list[Recording]) -> float:
    return float(statistics.median(sum(node.overhead_ns for node in run.profile.nodes)
                                   for run in runs))


def rows() -> Iterator[Row]:
    for mpi in LIBRARIES:
        program = mpi.compile("shim/mpi/costs.c")
        runs = [record_with_run(program, options=options.split(), env=LOCAL_ONLY)
                for _ in range(5) for options in ("", "--with=mpi")]
        bare, wrapped = runs[::2], runs[1::2]
        exact_ns = best_ns(wrapped)[0]
        added = [after - before for before, after in zip(best_ns(bare), best_ns(wrapped))][1:]
        for name, ns in zip(CALLS, added):
            yield Row(f"`--with mpi`, {mpi}: added to `{name}`, against an `exact` call",
                      ns / exact_ns, at_most=2)
        real_ns = sum(added) * wrapped[0].profile.calls("leaf")  # It makes as many of each.
        yield Row(f"`--with mpi`, {mpi}: stated cost, against real",
                  (stated_ns(wrapped) - stated_ns(bare)) / real_ns, at_least=2 / 3, at_most=4 / 3)
