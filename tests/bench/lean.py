"""Lean builds in adaptive mode: their cost beside gprof's, their callers, and compile time."""
import os
import resource
import statistics
from typing import Iterator

from bench import Row, Trial, best_seconds, command
from support import LEAN, LEAN_BUILDS, TREEPROF, Build, Profile, execute, load, record
from support.process import Argument
from support.real import LEAN_PROGRAMS, RealProgram

SECONDS = float(os.environ.get("TREEPROF_BENCH_SECONDS", 3))
NOISE = 1.05  # How much slower than gprof still counts as level with it.


def rows() -> Iterator[Row]:
    for build in LEAN_BUILDS:
        slowdowns = []
        for real in LEAN_PROGRAMS:
            ours, gprof, stated = slowdown(real, build)
            slowdowns.append(ours)
            name = f"{real}, {build.compiler}"
            yield Row(f"{name}: lean and `adaptive`, against uninstrumented", ours, at_most=1.6)
            yield Row(f"{name}: gprof, against uninstrumented", gprof)
            yield Row(f"{name}: lean and `adaptive`, against gprof", ours / gprof, at_most=NOISE)
            yield Row(f"{name}: stated cost, against the time added", stated)
            yield Row(f"{name}: caller and callee pairs that `exact` lacks",
                      false_pairs(real, build), "", at_most=0)
        yield Row(f"Geometric mean, {build.compiler}", statistics.geometric_mean(slowdowns),
                  at_most=1.3)
    for real in LEAN_PROGRAMS:
        yield Row(f"{real}: compile time with the plugin, against none", compile_ratio(real),
                  at_most=1.2)


def slowdown(real: RealProgram, build: Build) -> tuple[float, float, float]:
    """Of treeprof, with sealing the profile; of gprof; and the share of ours that is stated."""
    rounds = real.rounds(SECONDS)
    seconds = best_seconds({
        "plain": command(real.compile(build, instrument=False), rounds),
        "ours": command(TREEPROF, "run", "--mode", "adaptive", "-o", "lean.treeprof",
                        real.compile(build), rounds),
        "gprof": command(real.compile(build, instrument="-pg"), rounds),
    }, repeats=3)
    stated_ns = sum(node.overhead_ns for node in load("lean.treeprof").nodes)
    return (seconds["ours"] / seconds["plain"], seconds["gprof"] / seconds["plain"],
            stated_ns / 1e9 / (seconds["ours"] - seconds["plain"]))


def pairs(profile: Profile, hooked: set[str]) -> set[tuple[str, str]]:
    """Each hooked function with the next above it, unless a marker says that frames are missing."""
    found = set()
    for node in profile.nodes:
        if node.kind == "function":
            above = node.parent
            while above and above.name not in hooked and above.kind != "marker":
                above = above.parent
            if above and above.kind != "marker":
                found.add((above.name, node.name))
    return found


def false_pairs(real: RealProgram, build: Build) -> int:
    program, rounds = real.compile(build), real.rounds(SECONDS / 6)
    exact = record(program, rounds, mode="exact").profile
    hooked = {node.name for node in exact.nodes if node.kind == "function"}
    adaptive = record(program, rounds, mode="adaptive").profile
    return len(pairs(adaptive, hooked) - pairs(exact, hooked))


def cpu_seconds(*words: Argument) -> Trial:
    def children() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def trial() -> float:
        before = children()
        execute(*words, timeout=1800)
        return children() - before
    return trial


def compile_ratio(real: RealProgram) -> float:
    source = real.sources()[-1]
    plain = [LEAN.driver(source.suffix == ".cpp"), "-g", "-O2", "-c", str(source), *real.flags]
    seconds = best_seconds({"plain": cpu_seconds(*plain),
                            "lean": cpu_seconds(*plain, *LEAN.instrumentation())}, repeats=1)
    return seconds["lean"] / seconds["plain"]
