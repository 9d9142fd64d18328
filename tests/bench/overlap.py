"""Agreement with perf, which runs the uninstrumented build, by innermost function."""
import os
from typing import Iterator

from bench import Row
from support import LEAN, record_with_run
from support.overlap import innermost_cpu_ns, overlap, perf_innermost_samples
from support.real import LEAN_PROGRAMS

SECONDS = float(os.environ.get("TREEPROF_BENCH_SECONDS", 4))


def rows() -> Iterator[Row]:
    for real in LEAN_PROGRAMS:
        plain, rounds = real.compile(LEAN, instrument=False), real.rounds(SECONDS)
        perf = perf_innermost_samples(plain, rounds)
        yield Row(f"{real}: a second run of perf",
                  100 * overlap(perf_innermost_samples(plain, rounds), perf), "%")
        for name, program, options in (("`--sample cpu`", plain, ("--sample", "cpu")),
                                       ("lean and `adaptive`", real.compile(LEAN),
                                        ("--mode", "adaptive"))):
            profile = record_with_run(program, rounds, options=options).profile
            yield Row(f"{real}: {name}", 100 * overlap(innermost_cpu_ns(profile, plain), perf), "%",
                      at_least=88)
