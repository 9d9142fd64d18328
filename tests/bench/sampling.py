"""What sampling costs an uninstrumented program, and how well it agrees with perf."""
from typing import Iterator

from bench import Row, best_seconds, command
from support import BUILD, SHIM, preload_variables, record_with_run
from support.overlap import overlap, perf_self_samples, self_cpu_ns
from support.process import Argument
from support.real import DUKTAPE


def rows() -> Iterator[Row]:
    program = DUKTAPE.compile(instrument=False)
    rounds = DUKTAPE.rounds(seconds=5)
    seconds = best_seconds({"plain": command(program, rounds),
                            "cpu": command(program, rounds, env=sampled("cpu")),
                            "wall": command(program, rounds, env=sampled("wall"))}, repeats=5)
    yield Row("`--sample cpu` on 5 s of Duktape, with start and seal, against no profiler",
              seconds["cpu"] / seconds["plain"], at_most=1.05)
    yield Row("`--sample wall`, the same", seconds["wall"] / seconds["plain"])

    rounds = DUKTAPE.rounds(seconds=8)
    profile = record_with_run(program, rounds, options=("--sample", "cpu")).profile
    perf = perf_self_samples(program, rounds)
    yield Row("`--sample cpu` on Duktape: self time by function, overlap with perf",
              100 * overlap(self_cpu_ns(profile, program), perf), "%", at_least=85)
    yield Row("perf's overlap with a second run of perf",
              100 * overlap(perf_self_samples(program, rounds), perf), "%")


def sampled(kind: str) -> dict[str, Argument]:
    return {**preload_variables(sample=kind, output=f"{kind}.treeprof"),
            "LD_PRELOAD": f"{SHIM}:{BUILD / 'libtreeprof-sample.so'}"}
