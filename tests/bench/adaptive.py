"""Adaptive mode on three real programs, beside the other modes, uftrace, gprof and perf."""
import os
import shutil
from typing import Iterator

from bench import Row, Trial, best_seconds, command
from support import Build, compile_program, preload_variables, record, require_tool
from support.overlap import overlap, perf_self_samples, self_cpu_ns
from support.real import DUKTAPE, JSON, REAL_PROGRAMS, STB_IMAGE, RealProgram

SECONDS = float(os.environ.get("TREEPROF_BENCH_SECONDS", 2))
SLOWDOWN_TARGETS = {STB_IMAGE: 1.2, DUKTAPE: 2, JSON: 3.5}
# Tools that record every call take minutes and gigabytes on the whole run.
SHORT_SHARE = 50


def rows() -> Iterator[Row]:
    for program in REAL_PROGRAMS:
        yield from slowdown(program)
        yield from agreement_with_perf(program)
    yield from two_phases()


def slowdown(program: RealProgram) -> Iterator[Row]:
    plain, hooked = program.compile(instrument=False), program.compile()
    rounds, few = program.rounds(SECONDS), program.rounds(SECONDS / SHORT_SHARE)
    seconds = best_seconds({
        "plain": command(plain, rounds),
        "`adaptive`": command(hooked, rounds, env=preload_variables(mode="adaptive",
                                                                    output="real.treeprof")),
        "gprof": command(program.compile(instrument="-pg"), rounds),
        # Watching for BPF programs would make perf wait up to a second at exit.
        "perf": command(require_tool("perf"), "record", "--no-buildid", "--no-bpf-event", "-e",
                        "cpu-clock:u", "-g", plain, rounds),
    }, repeats=5)
    whole = seconds.pop("plain")
    for name, figure in seconds.items():
        yield Row(f"{program}: {name}, against uninstrumented", figure / whole,
                  at_most=SLOWDOWN_TARGETS[program] if name == "`adaptive`" else None)

    short: dict[str, Trial] = {
        "glibc's empty hooks": command(hooked, few),
        "`exact`": command(hooked, few, env=preload_variables(output="real.treeprof")),
        "uftrace": command(require_tool("uftrace"), "record", "--no-libcall", hooked, few),
    }
    for name, figure in best_seconds(short, repeats=1).items():
        yield Row(f"{program}: {name}, on a short run", figure / (whole * few / rounds))
    shutil.rmtree("uftrace.data")


def agreement_with_perf(program: RealProgram) -> Iterator[Row]:
    clang = Build("clang")
    plain = program.compile(clang, instrument=False)
    hooked = program.compile(clang, instrument="-finstrument-functions-after-inlining")
    rounds = program.rounds(SECONDS * 4)
    profile = record(hooked, rounds, mode="adaptive", timeout=600).profile
    yield Row(f"{program}: samples", sum(node.samples for node in profile.nodes), "", at_least=1000)
    yield Row(f"{program}: self CPU time by function that agrees with perf",
              100 * overlap(self_cpu_ns(profile, plain), perf_self_samples(plain, rounds)), "%",
              at_least=85)


def two_phases() -> Iterator[Row]:
    program = compile_program("shim/adaptive/phases.c")
    for mode, limits in (("exact", (None, None)), ("adaptive", (60, 40))):
        profile = record(program, 5_000_000, mode=mode).profile
        share = profile.find("main/with_calls").cpu_ns / profile.find("main").cpu_ns
        yield Row(f"Share of the phase of tiny calls, `{mode}`", 100 * share, "%", *limits)
