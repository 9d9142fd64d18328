"""What a call, a start and a call path cost, beside uftrace and gprof.

Each program takes the CPU time of its own loop, so uftrace is not charged for its writer process.
The cost of a call is net of the same loop without hooks.
"""
from pathlib import Path
from typing import Iterator

from bench import Row, best_seconds, self_timed
from support import (TESTS, compile_program, compile_text, execute, preload_variables, record,
                     require_tool)

CALLS = 3_000_000
WIDE = 1000
REPEATS = 15


def rows() -> Iterator[Row]:
    yield from per_call()
    yield from on_the_kernels_clock()
    yield from many_children()
    yield from start_and_exit()
    yield from memory()


def workload(flag: str | bool = True) -> Path:
    names = [f"child_{index}" for index in range(WIDE)]
    source = ('#include "testing.h"\n' + "".join(f"LEAF({name})\n" for name in names)
              + f"void (*const children[])(void) = {{{', '.join(names)}}};\n")
    # Without hooks the leaves are all alike, and gcc would fold them into one.
    children = compile_text(source, "children.c", instrument=flag, flags=["-c", "-fno-ipa-icf"])
    return compile_program("bench/calls.c", instrument=flag, flags=["-xnone", children])


def per_call() -> Iterator[Row]:
    hooked = workload()
    clock_hooks = compile_program("bench/clock_hooks.c", instrument=False, shared=True)
    loop = ("loop", CALLS, 1)
    exact = preload_variables(output="loop.treeprof")
    ns = best_seconds({
        "plain": self_timed(workload(False), *loop),
        "glibc's empty hooks": self_timed(hooked, *loop),
        "gprof": self_timed(workload("-pg"), *loop),
        "`count`": self_timed(hooked, *loop, env={**exact, "TREEPROF_MODE": "count"}),
        "Hooks that only read the TSC": self_timed(hooked, *loop,
                                                   env={"LD_PRELOAD": clock_hooks}),
        "`exact`": self_timed(hooked, *loop, env=exact),
        "`exact`, two threads": self_timed(hooked, "loop", CALLS, 2, env=exact),
        "uftrace": self_timed(require_tool("uftrace"), "record", "--no-libcall", hooked, *loop),
    }, REPEATS)
    plain = ns.pop("plain")
    net = {name: figure - plain for name, figure in ns.items()}
    for name, figure in net.items():
        yield Row(f"{name}, per call", figure, "ns")
    yield Row("`exact`, against hooks that only read the TSC",
              net["`exact`"] / net["Hooks that only read the TSC"], at_most=1.3)
    yield Row("`exact`, against `uftrace record --no-libcall`", net["`exact`"] / net["uftrace"],
              at_most=1 / 3)
    yield Row("`count`, against glibc's empty hooks", net["`count`"] / net["glibc's empty hooks"],
              at_most=2)
    yield Row("Two threads, against one", net["`exact`, two threads"] / net["`exact`"],
              at_most=1.15)


def on_the_kernels_clock() -> Iterator[Row]:
    """As in a virtual machine whose TSC is not invariant."""
    hooked = workload()
    clock_hooks = compile_program("bench/clock_hooks.c", instrument=False, shared=True,
                                  flags=["-DMONOTONIC"])
    loop = ("loop", CALLS, 1)
    ns = best_seconds({
        "plain": self_timed(workload(False), *loop),
        "floor": self_timed(hooked, *loop, env={"LD_PRELOAD": clock_hooks}),
        "ours": self_timed(hooked, *loop,
                           env=preload_variables(output="loop.treeprof", clock="monotonic")),
    }, REPEATS)
    floor, ours = ns["floor"] - ns["plain"], ns["ours"] - ns["plain"]
    yield Row("Hooks that only call `clock_gettime`, per call", floor, "ns")
    yield Row("`exact` on `clock_gettime`, per call", ours, "ns")
    yield Row("`exact` on `clock_gettime`, against hooks that only call it", ours / floor,
              at_most=1.3)


def many_children() -> Iterator[Row]:
    exact = preload_variables(output="fan.treeprof")
    ns = best_seconds({
        (width, hooked): self_timed(workload(hooked), "fan", CALLS, width,
                                    env=exact if hooked else None)
        for width in (2, WIDE) for hooked in (False, True)}, REPEATS)
    narrow, wide = (ns[width, True] - ns[width, False] for width in (2, WIDE))
    yield Row("2 children in random order, per call", narrow, "ns")
    yield Row("1,000 children in random order, per call", wide, "ns")
    yield Row("1,000 children, against 2", wide / narrow, at_most=2)


def start_and_exit() -> Iterator[Row]:
    launcher = compile_program("bench/launcher.c", instrument=False)
    small = compile_program(TESTS / "shim/cases/basic.c")
    variables = preload_variables(output="small.treeprof").items()
    ns = best_seconds({
        "plain": self_timed(launcher, small),
        "ours": self_timed(launcher, small, *(f"{name}={value}" for name, value in variables)),
    })
    yield Row("Start and exit of a small program", ns["plain"] / 1e6, "ms")
    yield Row("The same, profiled and sealed", ns["ours"] / 1e6, "ms")
    yield Row("Start and sealed exit, against unprofiled", ns["ours"] / ns["plain"], at_most=25)


def memory() -> Iterator[Row]:
    program = workload()

    def resident(nodes: int, calls: int) -> float:
        """The least of three: address randomisation moves it by a few pages."""
        variables = preload_variables(output="paths.treeprof")
        return min(float(execute(program, "paths", nodes, calls, env=variables).stdout)
                   for _ in range(3))

    few, many = 1_000_000, 10_000_000
    yield Row("Memory after ten times the calls", resident(50_000, many) / resident(50_000, few),
              at_most=1.02)
    sizes = [record(program, "paths", 50_000, calls).file.stat().st_size for calls in (few, many)]
    yield Row("File size after ten times the calls", sizes[1] / sizes[0], at_most=1.02)
    # The index grows in steps, so its share is largest just after one.
    empty = resident(1, 1)
    yield Row("Node with its share of the index, worst of 5 tree sizes",
              max((resident(nodes, 1) - empty) / nodes
                  for nodes in (135_000, 170_000, 200_000, 235_000, 265_000)),
              "bytes", at_most=192)
