"""What --with io adds to a call, apart from the kernel's time and the read of the CPU clock."""
from typing import Iterator

from bench import Row
from support import compile_program, record_with_run

SOURCE = "shim/metrics/io_costs.c"


def rows() -> Iterator[Row]:
    program = compile_program(SOURCE)
    stubs = compile_program(SOURCE, flags=["-DSTUBS"], instrument=False, shared=True)

    def nanoseconds(*options: str) -> dict[str, float]:
        runs = [record_with_run(program, options=options, env={"LD_PRELOAD": stubs}).stdout.split()
                for _ in range(7)]
        return {kind: min(map(float, figures))
                for kind, figures in zip(("call", "write", "poll"), zip(*runs))}

    bare, exact = nanoseconds(), nanoseconds("--with=io")
    for kind in ("write", "poll"):
        yield Row(f"`--with io`: added to a `{kind}`, against an `exact` call",
                  (exact[kind] - bare[kind]) / exact["call"], at_most=2)
    for option, limit in (("--mode=count", 2), ("--sample=cpu", None)):
        yield Row(f"`--with io {option}`: added to a `write`, against an `exact` call",
                  (nanoseconds("--with=io", option)["write"] - bare["write"]) / exact["call"],
                  at_most=limit)
