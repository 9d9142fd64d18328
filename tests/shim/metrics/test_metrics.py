"""--with: each metric against known amounts, or against the kernel's own account."""
import json
import os
import re
import resource
import signal
from pathlib import Path
from typing import Any

import pytest

from support import (BUILD, SHIM, Build, Node, Profile, Recording, compile_program, compile_text,
                     execute, missing, record, record_with_run, require_file, require_tool,
                     treeprof)
from support.case import CASES
from support.statistical import expect_estimate, statistical

MS = 1_000_000
WRAPPERS = {"alloc": BUILD / "libtreeprof-alloc.so", "locks": BUILD / "libtreeprof-locks.so"}
BOTH_MODES = pytest.mark.parametrize("mode", ["exact", "count"])


def measure(program: str | Path, metrics: str, *arguments: str, after: str | Path = "",
            **settings: Any) -> Recording:
    """Under a plain preload with the wrappers that the metrics need, and `after` behind them."""
    if isinstance(program, str):
        program = compile_program(f"shim/metrics/{program}")
    preload = [SHIM, *(path for name, path in WRAPPERS.items() if name in metrics), after]
    return record(program, *arguments, env={"LD_PRELOAD": " ".join(map(str, preload))},
                  **{"with": metrics, **settings})


def accounts(run: Recording) -> dict[str, dict[str, int]]:
    """What the kernel counted, summed by function."""
    sums: dict[str, dict[str, int]] = {}
    for line in run.stdout.splitlines():
        account = json.loads(line)
        total = sums.setdefault(account.pop("name"), dict.fromkeys(account, 0))
        for key, value in account.items():
            total[key] += value
    return sums


def metric(profile: Profile, function: str, name: str) -> int:
    nodes = profile.named(function)
    assert nodes, profile.outline()
    return sum(node.metrics[name] for node in nodes)


def lock_uses(profile: Profile, function: str, role: str) -> list[dict[str, Any]]:
    return [use for thread in profile.threads for use in thread.data.get("locks", [])
            if use["role"] == role and use["node"] in [node.id for node in thread.named(function)]]


def explained_ns(node: Node) -> int:
    return sum(node.metrics.get(part, 0) for part in ("queue_ns", "lock_wait_ns", "cond_wait_ns"))


def require_perf_events() -> None:
    run = measure("costs.c", "perf:page-faults")
    if "unavailable" in run.stderr:
        missing("permission for perf events")


# The split of wait


def test_each_cause_of_time_is_on_its_path() -> None:
    run = record_with_run(compile_program("shim/metrics/causes.c"),
                          options=["--with", "sched,locks"])
    profile, truth = run.profile, accounts(run)
    causes = {"main/spin": None, "main/nap": "other", "worker/contend": "lock_wait_ns",
              "worker/idle": "cond_wait_ns", "rival/compete": None, "main/join": "cond_wait_ns"}
    for path, cause in causes.items():
        nodes, kernel = profile.find_all(path), truth[path.split("/")[1]]
        expected = {"cpu": kernel["cpu"], "queue_ns": kernel["queue"], "lock_wait_ns": 0,
                    "cond_wait_ns": 0, "other": 0}
        expected[cause or "other"] = kernel["wall"] - kernel["cpu"] - kernel["queue"]
        # The function also runs, and may be preempted, outside what it accounts for.
        wall = sum(node.wall_ns for node in nodes)
        outside = min(max(0, wall - kernel["wall"]), 0.25 * kernel["wall"])
        slack = 0.05 * kernel["wall"] + outside
        found = {name: sum(node.metrics[name] for node in nodes) for name in expected
                 if name.endswith("_ns")}
        found["cpu"] = sum(node.cpu_ns for node in nodes)
        found["other"] = sum(node.wait_ns - explained_ns(node) for node in nodes)
        assert found == pytest.approx(expected, abs=slack), path
    assert truth["compete"]["queue"] > 200 * MS
    assert metric(profile, "contend", "lock_wait_ns") > 190 * MS
    assert all(explained_ns(node) <= 1.01 * node.self_wait_ns + 10_000 for node in profile.nodes)
    assert metric(profile, "nap", "switches_voluntary") == pytest.approx(
        truth["nap"]["voluntary"], abs=2)
    assert metric(profile, "compete", "switches_involuntary") == pytest.approx(
        truth["compete"]["involuntary"], abs=5)

    report = treeprof("report", "--view", "locks", run.file).stdout
    assert all(word in report for word in ("ledger_lock", "contend", "hold"))
    report = treeprof("report", run.file).stdout.lower()
    assert all(word in report for word in ("queue", "lock", "cond", "other"))


def test_only_what_was_asked_for_is_recorded() -> None:
    assert set(measure("costs.c", "sched").profile.find("main").metrics) == {
        "queue_ns", "switches_voluntary", "switches_involuntary", "system_ns"}


@pytest.mark.parametrize("settings, cause", [({"mode": "count"}, "count mode"),
                                             ({"sample": "cpu"}, "--sample")])
def test_metrics_that_need_timed_calls_say_so(settings: dict[str, str], cause: str) -> None:
    run = measure("costs.c", "sched,latency,alloc", "malloc", **settings)
    assert re.search(f"--with sched,latency is left out.*{cause}", run.stderr)
    assert run.stderr.count("is left out") == 1
    assert run.profile.find("main/run").metrics == {"alloc_count": 10**6, "alloc_bytes": 64 * 10**6}


def test_without_proc_switches_are_still_counted() -> None:
    hide = [require_tool("unshare"), "--user", "--map-root-user", "--mount", "sh", "-c",
            'mount -t tmpfs none /proc && exec "$@"', "sh"]
    if execute(*hide, "true", status=None).status != 0:
        missing("permission for user namespaces")
    program = compile_text("#include <unistd.h>\nint main(void) { usleep(50000); }")
    run = record(*hide, program, **{"with": "sched"})
    assert run.stderr.count("run-queue time is left out") == 1
    (main,) = run.profile.roots
    assert "queue_ns" not in main.metrics and main.metrics["switches_voluntary"] >= 1


# Faults and perf events


def test_faults_land_in_the_shortest_calls() -> None:
    run = measure("faults.c", "faults")
    for function in ("touch", "peek"):
        assert metric(run.profile, function, "faults_minor") == pytest.approx(2000, abs=10)
    assert metric(run.profile, "compute", "faults_minor") < 10
    assert metric(run.profile, "load", "faults_major") == pytest.approx(
        accounts(run)["load"]["major"], abs=1)


def test_perf_events_are_counted_per_path() -> None:
    require_perf_events()
    profile = measure("faults.c", "perf:page-faults+task-clock").profile
    assert metric(profile, "touch", "page-faults") == pytest.approx(2000, abs=10)
    assert metric(profile, "compute", "page-faults") < 10
    run = measure("causes.c", "perf:task-clock")
    for function in ("spin", "compete"):
        kernel = accounts(run)[function]  # task-clock also counts what a hypervisor steals.
        assert (0.9 * kernel["cpu"] < metric(run.profile, function, "task-clock")
                < 1.1 * (kernel["wall"] - kernel["queue"]))
    assert metric(run.profile, "nap", "task-clock") < 75 * MS


@pytest.mark.parametrize("metrics, events", [
    ("perf", ["instructions", "cycles"]), ("perf:context-switches", ["context-switches"])])
def test_a_perf_event_is_counted_or_named_as_unavailable(metrics: str, events: list[str]) -> None:
    run = measure("causes.c", f"sched,{metrics}")
    nap = run.profile.find("main/nap")
    for event in events:
        assert (nap.metrics.get(event, 0) > 0) != bool(re.search(f"unavailable.* {event} \\(",
                                                                 run.stderr))
        assert nap.metrics.get(event) != 0
    assert run.stderr.count("unavailable") <= 1 and nap.metrics["switches_voluntary"] > 0


def limit_descriptors() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))


@pytest.mark.parametrize("metrics", ["sched", "sched,perf:task-clock+page-faults"])
@statistical
def test_reused_descriptors_are_left_alone(metrics: str) -> None:
    Path("data").write_text("1 2 3\n" * 100)
    run = measure("descriptors.c", metrics, preexec_fn=limit_descriptors)
    assert Path("data").read_text() == "1 2 3\n" * 100
    nap, kernel = run.profile.find("main/nap"), accounts(run)["nap"]
    outside = min(max(0, nap.wall_ns - kernel["wall"]), 0.25 * kernel["wall"])
    expect_estimate(nap.metrics["queue_ns"], pytest.approx(kernel["queue"], abs=MS + outside))
    assert nap.metrics.get("task-clock") != 0
    assert run.profile.process.dropped


def test_many_threads_leave_the_program_its_descriptors() -> None:
    program = compile_text("""
        #include "shim/metrics/known.h"
        pthread_barrier_t all;
        void *rest(void *unused) { sleep_ms(20); pthread_barrier_wait(&all); pause(); return 0; }
        int main(void) {
            pthread_barrier_init(&all, NULL, 101);
            for (int i = 0; i < 100; i++) start_thread(rest, NULL);
            pthread_barrier_wait(&all);
            sleep_ms(200);
            int opened = 0;
            while (dup(0) >= 0) opened++;
            closefrom(3);
            printf("%d", opened);
        }""")
    run = measure(program, "sched,locks", preexec_fn=limit_descriptors)
    assert int(run.stdout) > 180  # With one kept for each thread, about 150.
    assert all(node.metrics["switches_voluntary"] >= 1 for node in run.profile.named("rest"))


# Latency


def test_percentiles_are_within_a_tenth() -> None:
    run = measure("latency.c", "latency")
    lengths = [int(word) for word in run.stdout.split()]
    inside, outside = sorted(lengths[::2]), sorted(lengths[1::2])
    serve = run.profile.find("main/request/serve")
    for percent in (50, 95, 99):
        low, high = inside[percent * 10 - 1], outside[percent * 10]
        assert 0.9 * low <= serve.metrics[f"p{percent}_ns"] <= 1.1 * high
    assert serve.min_ns <= serve.metrics["p50_ns"] <= serve.metrics["p99_ns"] <= serve.max_ns


def test_histograms_do_not_grow_with_calls() -> None:
    run = measure("costs.c", "latency", "call")
    assert run.profile.calls("leaf") == 10**6 and run.file.stat().st_size < 20_000


# Allocations


ALLOCATIONS = {"main/plain": (1000, 100_000), "main/resized": (3, 7070), "main/aligned": (4, 1135),
               "main/objects": (3, 820), "main/copied": (1, 8), "main/failed": (0, 0),
               "main/paused": (0, 0), "worker/plain": (100_000, 10_000_000)}


def allocated(profile: Any, path: str) -> tuple[int, int]:
    nodes = profile.find_all(path)
    return (sum(node.metrics["alloc_count"] for node in nodes),
            sum(node.metrics["alloc_bytes"] for node in nodes))


@BOTH_MODES
@pytest.mark.parametrize("build", [Build(), Build("clang", "-O0", ("-fno-pie", "-no-pie"))],
                         ids=str)
def test_allocations_are_exact(mode: str, build: Build) -> None:
    program = compile_program("shim/metrics/allocations.cpp", build=build, flags=["-std=c++17"])
    run = record_with_run(program, options=["--with", "alloc", "--mode", mode])
    assert {path: allocated(run.profile, path) for path in ALLOCATIONS} == ALLOCATIONS
    assert allocated(run.profile, "main/paused/plain") == (0, 0)
    assert "is left out" not in run.stderr and "may not" not in run.stderr
    assert "plain" in treeprof("report", "--metric", "alloc_bytes", run.file).stdout


def test_a_forked_child_has_only_its_own_figures() -> None:
    run = measure("allocations.cpp", "alloc,sched,locks,faults,latency", "fork")
    assert sorted(allocated(process, "main/plain") for process in run.profile.processes) == [
        (1, 100), (1000, 100_000)]
    assert all(node.metrics["faults_minor"] < 10_000 for node in run.profile.nodes)


def test_dlsym_may_allocate() -> None:
    dlsym = compile_program("shim/metrics/allocating_dlsym.c", shared=True, instrument=False)
    run = measure("allocations.cpp", "alloc,locks", after=dlsym)
    assert run.stdout == "kept\n"
    assert {path: allocated(run.profile, path) for path in ALLOCATIONS} == ALLOCATIONS


def test_another_allocator_serves_the_calls() -> None:
    jemalloc = require_file(f"/usr/lib/{os.uname().machine}-linux-gnu/libjemalloc.so.2")
    program = compile_text("""
        #include <malloc.h>
        #include <stdio.h>
        void work(void) { void *volatile p = malloc(100); printf("%zu", malloc_usable_size(p)); }
        int main(void) { setbuf(stdout, NULL); work(); }""")
    run = measure(program, "alloc,locks", after=jemalloc)
    assert run.stdout == "112"  # glibc would say 104.
    assert allocated(run.profile, "main/work") == (1, 100)
    assert "C++ new may not be counted" in run.stderr


def test_a_stub_for_malloc_is_not_another_allocator() -> None:
    program = compile_text("""
        #include <stdlib.h>
        int main(void) { void *(*volatile get)(size_t) = malloc; return !get(9); }""",
                           flags=["-fno-pie", "-no-pie"])
    assert allocated(measure(program, "alloc").profile, "main") == (1, 9)


def test_a_programs_own_malloc_is_reported() -> None:
    program = compile_text("""
        #include <stddef.h>
        void *__libc_malloc(size_t);
        void *malloc(size_t size) { return __libc_malloc(size); }
        int main(void) { return 0; }""")
    run = measure(program, "alloc")
    assert "has its own malloc" in run.stderr and run.profile.find("main").metrics == {}


@pytest.mark.parametrize("name", WRAPPERS)
def test_a_missing_wrapper_is_named_once(name: str) -> None:
    run = record(compile_program("shim/metrics/allocations.cpp"), "fork", **{"with": name})
    assert run.stderr.count(WRAPPERS[name].name) == 1 and "LD_PRELOAD" in run.stderr
    assert all(node.metrics == {} for node in run.profile.nodes)


def test_wrappers_alone_record_nothing() -> None:
    assert measure(Path("/bin/ls"), "alloc,locks").files == []
    execute(compile_program("shim/metrics/many_locks.c"),
            env={"LD_PRELOAD": " ".join(map(str, WRAPPERS.values()))})


# Locks


@BOTH_MODES
def test_every_way_to_block_is_seen(mode: str) -> None:
    run = measure("contention.c", "locks", mode=mode)
    profile = run.profile
    for function, kernel in accounts(run).items():
        node = profile.find(function)
        parts = (node.metrics["lock_wait_ns"], node.metrics["cond_wait_ns"])
        waited, other = parts if function.startswith("lock") else parts[::-1]
        assert 29 * MS < waited < 1.01 * kernel["wall"] and other == 0, function
        assert node.metrics["lock_contentions"] == function.startswith("lock")
    assert set(profile.find("main/uncontended").metrics.values()) == {0}

    for waiter, holder, count, name, kind in [
            ("lock_timed", "hold_mutex", 3, "mutex", "mutex"),
            ("lock_robust", "hold_robust", 1, "robust", "mutex"),
            ("lock_read", "hold_writing", 3, "table+64", "rwlock"),
            ("lock_write", "hold_reading", 3, "table+64", "rwlock"),
            ("lock_semaphore", "hold_semaphore", 3, "semaphore", "semaphore"),
            ("lock_c11", "hold_c11", 2, "c11_mutex", "mutex")]:
        (waited_for,), (held,) = (lock_uses(profile, waiter, "waiter"),
                                  lock_uses(profile, holder, "holder"))
        assert [waited_for[key] for key in ("name", "kind", "contentions")] == [name, kind, 1]
        assert waited_for["wait_ns"] == metric(profile, waiter, "lock_wait_ns")
        assert (held["name"], held["contentions"]) == (name, count)
        assert held["wait_ns"] > count * 29 * MS


def test_lock_calls_return_what_they_do_unwrapped() -> None:
    program = compile_program("shim/metrics/lock_results.c")
    run = measure(program, "locks")
    assert run.stdout == execute(program).stdout
    assert metric(run.profile, "relock", "lock_contentions") == 0
    assert metric(run.profile, "cancelled_waiting", "cond_wait_ns") > 29 * MS
    interrupted = run.profile.find("main/interrupted")
    assert 0 < interrupted.metrics["lock_wait_ns"] < interrupted.wait_ns - 199 * MS


@BOTH_MODES
@pytest.mark.parametrize("ending", ["exit", "kill", "reset", "stop", "reset-release",
                                    "stop-release"])
def test_waits_that_outlast_the_profile_or_a_command(ending: str, mode: str) -> None:
    run = record_with_run(compile_program("shim/metrics/stuck.c"), ending,
                          options=["--with", "locks", "--mode", mode],
                          status=128 + signal.SIGKILL if ending == "kill" else 0)
    for function, name in (("deadlocked", "lock_wait_ns"), ("idle", "cond_wait_ns")):
        node = run.profile.find(function)
        assert 80 * MS < node.metrics[name]
        if ending not in ("exit", "kill"):  # The 600 ms before the reset or in the stop are gone.
            assert node.metrics[name] < int(run.stdout) + 550 * MS
        assert mode == "count" or node.metrics[name] <= 1.01 * node.self_wait_ns
    (use,) = lock_uses(run.profile, "deadlocked", "waiter")
    assert (use["name"], use["contentions"]) == ("forgotten", 1)
    for held in lock_uses(run.profile, "main", "holder"):
        assert 95 * MS < held["wait_ns"] <= int(run.stdout) + 10 * MS


def test_many_locks_and_many_waiters() -> None:
    profile = measure("many_locks.c", "locks").profile
    uses = lock_uses(profile, "visit", "waiter")
    assert len(uses) <= 50 and "[other locks]" in [use["name"] for use in uses]
    assert sum(use["contentions"] for use in uses) == 5000
    waited, held = (sum(use["wait_ns"] for use in lock_uses(profile, "add", role))
                    for role in ("waiter", "holder"))
    assert waited == metric(profile, "add", "lock_wait_ns") > 100 * MS
    assert 20 * MS < held < 1.5 * waited


# With everything else


@pytest.mark.parametrize("case", [case for case in CASES if case.applies(Build(), "exact")],
                         ids=str)
def test_trees_are_the_same_with_metrics(case: Any) -> None:
    def record_with_metrics(program: Path, **settings: Any) -> Recording:
        # alloc gives a warning for a program that has its own malloc.
        own_malloc = " T malloc\n" in execute(require_tool("nm"), "-D", program).stdout
        metrics = "sched,faults,latency,locks" + ("" if own_malloc else ",alloc")
        return measure(program, metrics, **settings)

    case.check(Build(), "exact", run_plain=execute, run_recorded=record_with_metrics)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_sanitized_programs_run_behind_the_wrappers(sanitizer: str, compiler: str) -> None:
    program = compile_program("shim/metrics/causes.c", build=Build(compiler),
                              flags=[f"-fsanitize={sanitizer}"])
    run = measure(program, "locks,alloc", timeout=60)
    assert "Sanitizer" not in run.stderr
    if "has its own pthread_mutex_lock" not in run.stderr:  # clang links its runtime statically.
        assert metric(run.profile, "contend", "lock_wait_ns") > 190 * MS


def test_adaptive_mode_records_metrics() -> None:
    profile = measure("causes.c", "sched,locks,latency,faults", mode="adaptive").profile
    assert metric(profile, "contend", "lock_wait_ns") > 190 * MS
    assert metric(profile, "compete", "queue_ns") > 200 * MS
    assert metric(profile, "nap", "p50_ns") > 140 * MS


def test_sampled_stacks_give_locks_their_paths() -> None:
    program = compile_program("shim/metrics/causes.c", instrument=False)
    profile = record_with_run(program, options=["--sample", "wall", "--with", "locks"]).profile
    for function, role in (("contend", "waiter"), ("hold", "holder")):
        (use,) = lock_uses(profile, function, role)
        assert use["name"] == "ledger_lock" and use["wait_ns"] > 190 * MS


def test_counts_from_before_a_reset_are_gone() -> None:
    program = compile_text("""
        #include "shim/metrics/known.h"
        #include <treeprof.h>
        int main(void) {
            for (int i = 0; i < 200; i++) sleep_ms(1);
            treeprof_reset();
            TREEPROF_COUNT("after", 1);
            for (int i = 0; i < 10; i++) sleep_ms(1);
        }""")
    assert 10 <= metric(measure(program, "sched").profile, "main", "switches_voluntary") < 150
