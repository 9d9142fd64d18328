"""What the timeline adds to a call, and how much room a kept call takes."""
import shutil
import signal
from typing import Iterator

from bench import Row, best_seconds, command, self_timed
from bench.calls import workload
from support import compile_program, preload_variables, record, require_tool

CALLS = 900_000  # Under the default cap.
REPEATS = 15
LIBRARIES = 2000


def rows() -> Iterator[Row]:
    yield from per_call()
    yield from start()
    yield from size()
    yield from helper()


def per_call() -> Iterator[Row]:
    hooked = workload()
    loop = ("loop", CALLS, 1)
    exact = preload_variables(output="loop.treeprof")
    timeline = preload_variables(output="loop.treeprof", timeline=1)
    ns = best_seconds({
        "plain": self_timed(workload(False), *loop),
        "exact": self_timed(hooked, *loop, env=exact),
        "uftrace": self_timed(require_tool("uftrace"), "record", "--no-libcall", hooked, *loop),
        "`--timeline` before the cap": self_timed(hooked, *loop, env=timeline),
        "`--timeline` after the cap": self_timed(hooked, *loop,
                                                 env={**timeline, "TREEPROF_MAX_EVENTS": 10_000}),
    }, REPEATS)
    plain = ns.pop("plain")
    exact_ns, uftrace_ns = ns.pop("exact") - plain, ns.pop("uftrace") - plain
    for name, figure in ns.items():
        yield Row(f"{name}, per call", figure - plain, "ns")
        yield Row(f"{name}, against `exact`", (figure - plain) / exact_ns, at_most=1.5)
        yield Row(f"{name}, against uftrace", (figure - plain) / uftrace_ns, at_most=0.5)


def start() -> Iterator[Row]:
    """The pages of the first million calls are taken at the start, outside the loop above."""
    short = (workload(), "loop", 1, 1)
    exact = preload_variables(output="short.treeprof")
    seconds = best_seconds({"exact": command(*short, env=exact),
                            "timeline": command(*short, env={**exact, "TREEPROF_TIMELINE": 1})})
    yield Row("`--timeline`, added to a run's start and exit",
              (seconds["timeline"] - seconds["exact"]) * 1000, "ms")


def size() -> Iterator[Row]:
    program = compile_program("shim/timeline/scenes.c")
    pairs = CALLS // 3
    sealed = record(program, "phases", pairs // 10, timeline=1).file
    yield Row("A kept call, sealed", sealed.stat().st_size / CALLS, "bytes", at_most=40)
    live = record(program, "killed", pairs, timeline=1, status=-signal.SIGKILL).file
    yield Row("A kept call, while recording", live.stat().st_blocks * 512 / CALLS, "bytes",
              at_most=40)


def helper() -> Iterator[Row]:
    """What the round trips to the helper process cost the program."""
    program = compile_program("bench/round_trips.c")
    library = compile_program("shim/timeline/plugin.c", shared=True)
    for number in range(LIBRARIES):
        shutil.copy(library, f"plugin{number}.so")
    plain = preload_variables(output="trips.treeprof")
    traced = preload_variables(output="trips.treeprof", trace="plugin_run")
    ns = best_seconds({"trace": self_timed(program, "traces", 2000, env=plain),
                       "exact": self_timed(program, "libraries", LIBRARIES, env=plain),
                       "traced": self_timed(program, "libraries", LIBRARIES, env=traced)}, 3)
    yield Row("A trace of 11 calls for `treeprof_on_trace`", ns["trace"] / 1000, "us")
    yield Row(f"`--trace` with {LIBRARIES:,} libraries loaded in turn, against `exact`",
              ns["traced"] / ns["exact"], at_most=2)
