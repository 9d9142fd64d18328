"""--with openmp: times, other features, and what the reports make of them."""
import json
import re
from pathlib import Path

import pytest
from pytest import approx

from support import TESTS, compile_text, load, noted, treeprof
from support.mpi import MPICH
from support.openmp import (GOMP, LIBOMP, RUNTIMES, calls_by_path, compile_openmp, plain_path,
                            record_openmp)
from support.statistical import expect_between, expect_estimate, statistical

each_runtime = pytest.mark.parametrize("build", RUNTIMES, ids=str)


def total(profile, pattern, figure):
    """Of the nodes whose path and tag match."""
    nodes = [node for node in profile.nodes
             if re.search(pattern, plain_path(node) + ("@" if node.tag else ""))]
    return sum(node.metrics.get(figure, 0) if figure in profile.process.metrics
               else node.data[figure] for node in nodes)


def near_noted(name):
    """Within the program's own bounds, give or take 5% of wall time."""
    least, most = noted(f"{name}_least"), noted(f"{name}_most")
    return approx((least + most) / 2, abs=(most - least) / 2 + noted("wall") / 20)


BARRIERS = {"at_barrier": r"uneven .*/omp barrier@$", "at_end": r"uneven .*/omp barrier$",
            "around_tasks": r"with_tasks .*/omp barrier$"}


def expect_barriers(profile, figure):
    for name, pattern in BARRIERS.items():
        assert total(profile, pattern, figure) == near_noted(name), name


@each_runtime
@pytest.mark.parametrize("options", ["--mode=exact", "--mode=count", "--mode=adaptive",
                                     "--sample=cpu"])
def test_known_waits(build, options):
    profile = record_openmp(compile_openmp("imbalance.c", build), options=(options,)).profile
    expect_barriers(profile, "barrier_ns")
    if options in ("--mode=exact", "--mode=adaptive"):
        expect_barriers(profile, "wall_ns")
        assert total(profile, "omp critical@$", "wall_ns") == near_noted("in_critical")
        assert total(profile, r"^\[omp idle]$", "wall_ns") >= noted("idle")
        for thread in profile.threads[1:]:  # Nothing is counted twice.
            assert sum(node.wall_ns for node in thread.roots) <= profile.process.duration_ns


@each_runtime
@statistical
def test_wall_samples(build):
    program = compile_openmp("imbalance.c", build, instrument=False)
    profile = record_openmp(program, options=("--sample=wall",)).profile
    expect_barriers(profile, "barrier_ns")
    expect_estimate(total(profile, BARRIERS["at_end"], "wall_ns"), near_noted("at_end"))
    expect_between(total(profile, r"^\[omp idle]$", "wall_ns"), noted("idle") - noted("wall") / 20)
    assert total(profile, r"^main/uneven/uneven \[omp parallel]/compute", "samples")


@statistical
def test_wall_samples_of_threads_that_yield():
    program = compile_openmp("scenes.c", LIBOMP, instrument=False)
    profile = record_openmp(program, "yields", options=("--sample=wall",),
                            env={"OMP_WAIT_POLICY": "active", "KMP_USE_YIELD": 1}).profile
    for node in profile.nodes:
        if node.name == "omp barrier" and node.metrics.get("barrier_ns", 0) > 50e6:
            expect_estimate(node.wall_ns, approx(node.metrics["barrier_ns"], rel=0.2))
    assert total(profile, "", "barrier_ns") > 150e6
    expect_between(total(profile, r"^\[omp idle]$", "wall_ns"), noted("idle") * 0.8)


@each_runtime
def test_an_iteration_that_skips_its_ordered_block_waits(build):
    profile = record_openmp(compile_openmp("scenes.c", build), "skips_ordered").profile
    assert total(profile, "/omp ordered next@$", "wall_ns") >= noted("waited") * 0.5


def test_spinning_is_barrier_time_and_covered():
    program = compile_openmp("imbalance.c", LIBOMP)
    profile = record_openmp(program, env={"OMP_WAIT_POLICY": "active", "KMP_USE_YIELD": 0}).profile
    expect_barriers(profile, "barrier_ns")
    assert total(profile, "omp barrier@?$", "cpu_ns") > 10e6
    assert total(profile, r"\[omp parallel]$", "self_cpu_ns") < 5e6
    assert not profile.process.uncovered


@pytest.mark.parametrize("mode", ["exact", "count"])
def test_a_killed_program_keeps_its_last_barrier(mode):
    run = record_openmp(compile_openmp("imbalance.c"), "kill", options=(f"--mode={mode}",),
                        status=None)
    assert not run.profile.process.complete
    expect_barriers(run.profile, "barrier_ns")


@each_runtime
def test_stop_and_reset(build):
    profile = record_openmp(compile_openmp("scenes.c", build), "control").profile
    assert calls_by_path(profile)["main/control/pair/pair [omp parallel]/work"] == 4
    for thread in profile.threads:
        assert sum(node.wall_ns for node in thread.roots) < noted("recorded") + 50e6


@each_runtime
def test_with_other_metrics(build):
    run = record_openmp(compile_openmp("scenes.c", build), "libc",
                        options=("--with=locks,io,sched,heap,latency,faults",))
    profile, inside = run.profile, r"^main/libc/libc \[omp parallel]/use_libc"
    assert total(profile, inside + "$", "live_bytes") == 2000
    assert total(profile, inside + "/nanosleep$", "calls") == 2
    assert total(profile, inside + "$", "lock_contentions") <= 1
    assert total(profile, inside + "$", "lock_wait_ns") + total(profile, "", "queue_ns") > 25e6
    assert total(profile, "/omp ", "cond_wait_ns") == 0  # libomp sleeps on a condition.
    for node in profile.nodes:
        parts = ("queue_ns", "lock_wait_ns", "cond_wait_ns", "sleep_ns")
        assert sum(node.metrics.get(part, 0) for part in parts) <= node.self_wait_ns + 1000


@each_runtime
def test_timeline(build):
    run = record_openmp(compile_openmp("imbalance.c", build), options=("--timeline",))
    trace = json.loads(treeprof("export", "--format=chrome", run.file).stdout)
    events = [event for event in trace["traceEvents"] if event["ph"] == "X"]
    regions = [event for event in events if event["name"].startswith("uneven [omp parallel")]
    assert len(regions) == 6 and len({event["tid"] for event in regions}) == 3
    at_end = [event for event in events if event["name"] == "omp barrier" and "args" not in event
              and any(each["tid"] == event["tid"] and 0 <= event["ts"] - each["ts"] <= each["dur"]
                      for each in regions)]
    assert sum(event["dur"] for event in at_end) * 1000 == near_noted("at_end")
    assert len([event for event in events if "[omp task" in event["name"]]) == 4
    assert not any("args" in event for event in regions)  # None is unfinished.


def test_with_mpi():
    program = MPICH.compile("shim/openmp/hybrid.c", flags=["-fopenmp"])
    run = MPICH.record(2, program, options=["--with=openmp"])
    path = "main/exchange/exchange [omp parallel]/exchange [omp task]/MPI_Allreduce"
    assert calls_by_path(run.profile)[path] == 2
    assert "rank " in treeprof("report", run.folder).stdout
    assert "tid " in treeprof("report", run.files[0]).stdout


def rows_of(*arguments):
    """From each row's name to its cells."""
    lines = treeprof("report", "--width=0", "--hide-below=0", *arguments).stdout.splitlines()
    return {cells[-1]: cells[:-1] for line in lines if (cells := re.split(r"\s\s+", line.strip()))}


@pytest.mark.command
def test_rows_compare_the_threads():
    run = record_openmp(compile_openmp("constructs.c"), options=("--mode=count",))
    columns = "--columns=min,mean,max,slowest"
    flat = rows_of("--view=flat", columns, run.file)
    assert flat["sections [omp parallel:34]"] == ["1", "1", "1"]  # Other threads don't count.
    assert flat["omp ordered"][0] == "0"  # Five threads share four rounds.
    only_fixed = rows_of(columns, "--focus=^shares_many$", run.file)
    assert only_fixed["shares_many [omp parallel:119]"][:3] == ["3", "3", "4"]
    assert only_fixed["shares_many [omp parallel:119]"][3] == f"tid {run.profile.process.pid}"


@pytest.mark.command
def test_a_call_is_not_lengthened_by_its_workers():
    run = record_openmp(compile_openmp("imbalance.c"))
    shortest, average, longest = rows_of("--per-call", "--columns=shortest,average,longest",
                                         run.file)["in_turn"]
    assert shortest == average == longest


@pytest.mark.command
def test_views_and_exports():
    run = record_openmp(compile_openmp("imbalance.c"))
    summary = treeprof("report", "--view=summary", run.file).stdout
    assert re.search(r"OpenMP: .* at barriers, .* of it in uneven \[omp parallel:\d+]", summary)
    folded = treeprof("export", "--format=folded", "--metric=barrier_ns", run.file).stdout
    assert sum(int(line.split()[-1]) for line in folded.splitlines()) == total(
        run.profile, "", "barrier_ns")
    for kind in ("csv", "callgrind", "html"):
        assert "barrier_ns" in treeprof("export", f"--format={kind}", run.file).stdout
    treeprof("merge", "-o", "merged.treeprof", run.file)
    assert calls_by_path(load("merged.treeprof")) == calls_by_path(run.profile)


@pytest.mark.command
def test_diff_matches_regions_whose_lines_moved():
    source = (TESTS / "shim/openmp/constructs.c").read_text()
    changed = "\n\n" + source.replace("i < 7", "i < 107")
    files = [record_openmp(compile_text(text, "app.c", GOMP), options=("--mode=count",)).file
             for text in (source, changed)]
    treeprof("diff", "--metric=calls", "-o", "diff.json", *files)
    rows = json.loads(Path("diff.json").read_text())["functions"]
    regions = [row for row in rows if "[omp parallel]" in row["name"]]
    assert regions and all(row["status"] == "both" for row in regions)
