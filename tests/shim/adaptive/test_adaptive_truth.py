"""What adaptive mode keeps true: callers, each function's total calls, and stalls."""
import json
import platform
import signal
from collections import Counter

import pytest

from support import (LEAN, LEAN_BUILDS, Build, compile_program, compile_text, load, record,
                     record_with_run, treeprof)
from support.statistical import expect_between, statistical

CALL, ALLOCATE, LOCK, SPAN, COUNT, TAG, SIGNAL, SORT, JUMP, FORK = range(1, 11)
MANY = 400_000
BUILDS = [*LEAN_BUILDS, Build("gcc", "-O0"), Build("gcc", "-O2"), Build("clang", "-O2")]


def paths(process):
    """The calls on each path of functions and spans."""
    return Counter({"/".join(node.path): node.calls for node in process.nodes
                    if node.kind != "sampled"})


def by_route(profile, figure):
    return [figure(profile.find(f"main/request/{route}/shared")) for route in ("left", "right")]


def total(process, name):
    (function,) = [each for each in process.functions if each["name"] == name]
    return function["calls"], function["calls_exact"]


def callers(build=LEAN, flags=()):
    return compile_program("shim/adaptive/callers.c", build=build, flags=flags)


@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_calls_through_retired_functions_keep_their_paths(build):
    command = (callers(build), CALL, SPAN, SIGNAL, SORT, JUMP, CALL)
    truth = paths(record(*command, mode="count").profile)
    profile = record(*command, mode="adaptive").profile
    assert not any(node.calls_exact for node in profile.named("shared"))
    found = paths(profile)
    assert found.keys() == truth.keys()
    rare = [path for path in truth if "/shared/" in path]
    assert len(rare) == 10
    assert {path: found[path] for path in rare} == {path: truth[path] for path in rare}


@pytest.mark.parametrize("seed, build", enumerate(BUILDS), ids=str)
def test_repeated_walks_tell_many_like_routes_apart(seed, build):
    program = compile_program("shim/adaptive/routes.c", build=build)
    truth, profile = (record_with_run(program, seed, options=["--with=heap", *options]).profile
                      for options in (["--mode=count"], ["--mode=adaptive", "--keep=kept"]))

    def figures(each):
        return ({tuple(node.path): node.metrics["alloc_count"] for node in each.named("arrive")},
                {tuple(node.path): node.calls for node in each.named("kept")})

    assert not any(node.calls_exact for name in ("first", "second", "third", "arrive")
                   for node in profile.named(name))
    assert sum(figures(truth)[0].values()) == 100_000
    assert figures(profile) == figures(truth)


@pytest.mark.parametrize("flag", ["-g0", "-fno-asynchronous-unwind-tables"])
def test_callers_that_cannot_be_found_leave_a_marker(flag):
    program = callers(Build("gcc", "-O2"), [flag])
    profile = record(program, CALL, mode="adaptive").profile
    nodes = profile.named("rare")
    assert all("[retired]" in node.path and not node.calls_exact for node in nodes)
    assert total(profile.process, "rare") == (3, True)


@pytest.mark.parametrize("depth", [0, 40])
@pytest.mark.parametrize("how, words, worker", [({"mode": "adaptive"}, ["calls"], "tiny"),
                                                ({"sample": "cpu"}, [], "Cleanup::~Cleanup")])
def test_samples_do_not_hang_under_a_function_that_an_exception_has_left(how, words, worker, depth):
    build = next(build for build in LEAN_BUILDS if build.compiler == "clang")
    program = compile_program("shim/adaptive/unwinds.cpp", build=build)
    nodes = record(program, depth, *words, **how).profile.named(worker)
    assert {"/".join(node.path) for node in nodes} - {"main/tiny"} == {f"main/work/{worker}"}


@pytest.mark.parametrize("build", [Build("gcc", "-O0"), *LEAN_BUILDS], ids=str)
def test_samples_of_an_exception_as_it_lands_show_no_false_caller(build):
    program = compile_text("""
        static volatile int sum;
        struct Guard {
            __attribute__((always_inline, no_instrument_function)) ~Guard() { sum = 1; }
        };
        extern "C" __attribute__((noinline)) void inner() { Guard guard; throw 1; }
        extern "C" __attribute__((noinline)) void middle() { Guard guard; inner(); }
        extern "C" __attribute__((noinline)) void outer() { try { middle(); } catch (int) {} }
        int main() { for (int i = 0; i < 40000; i++) outer(); }""", "lands.cpp", build=build)
    profile = record(program, mode="adaptive", interval="250us").profile
    true_path = ["main", "outer", "middle", "inner"]
    assert sum(node.samples for node in profile.nodes) > 10
    for node in profile.nodes:
        if node.kind == "function" and not {"[truncated]", "[retired]"} & set(node.path):
            assert list(node.path) == true_path[:len(node.path)]


def test_allocations_locks_and_annotations_go_to_the_retired_function():
    profile = record_with_run(callers(), ALLOCATE, LOCK, COUNT, TAG,
                              options=["--mode", "adaptive", "--with", "alloc,locks"]).profile
    assert by_route(profile, lambda node: node.calls_exact) == [False, False]
    assert by_route(profile, lambda node: node.metrics["alloc_bytes"]) == [1000, 2000]
    assert by_route(profile, lambda node: node.metrics["lock_contentions"]) == [1, 2]
    assert min(by_route(profile, lambda node: node.self_wait_ns)) > 15_000_000
    assert by_route(profile, lambda node: node.counters) == [{"rows": 5}, {"rows": 10}]
    assert all(node.tag is None for node in profile.nodes)
    assert profile.process.dropped == {"annotations": 3}


def test_a_trace_marks_where_retired_functions_are_missing():
    run = record(callers(), CALL, mode="adaptive", trace="request")
    events = json.loads(treeprof("export", "-f", "chrome", run.file).stdout)["traceEvents"]
    names = [event["name"] for event in events if event["ph"] == "X"]
    assert names[-7:] == ["request", *["[retired]", "rare"] * 3]
    assert by_route(run.profile, lambda node: node.find("rare").calls) == [1, 2]


def test_a_child_inherits_no_false_caller():
    run = record(callers(), FORK, mode="adaptive")
    found = ["/".join(node.path) for node in load(run.folder).named("in_child")]
    assert found == ["main/request/[retired]/forks/in_child"] * 3


@pytest.mark.parametrize("build", [Build("gcc", "-O2"), Build("clang", "-O2")], ids=str)
def test_a_child_and_a_visit_know_the_inlined_callers_that_others_retired(build):
    program = compile_program("shim/adaptive/latecomers.c", build=build)
    run = record_with_run(program, options=["--mode=adaptive", "--keep=kept|main"])
    route = ["kept_entry", "outer", "middle", "inner", "kept_leaf"]
    assert [node.path[-5:] for node in run.profile.named("kept_leaf")] == [route] * 2
    assert run.stdout.split() == route
    (child,) = [process for process in run.profile.processes if process.named("kept_child")]
    assert total(child, "middle")[1] is False


@pytest.mark.parametrize("build", LEAN_BUILDS, ids=str)
@pytest.mark.parametrize("way, calls", [
    ("threads", 5 * MANY), ("churn", MANY + 1200), ("killed", MANY), ("gaps", 101), ("fiber", 101)])
def test_a_retired_functions_total_is_exact(build, way, calls):
    program = compile_program("shim/adaptive/totals.c", build=build)
    run = record(program, way, mode="adaptive", status=-signal.SIGKILL if way == "killed" else 0)
    assert total(run.profile.process, "tiny") == (calls, True)
    assert not any(node.calls_exact for node in run.profile.named("tiny"))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="code is changed on x86-64")
@pytest.mark.parametrize("flags", [("-fno-plt",), ("-no-pie", "-fno-pie"), ("-fuse-ld=lld",),
                                   ("-fcf-protection", "-Wl,-z,ibtplt")], ids=" ".join)
def test_each_form_of_call_is_led_to_the_stub(flags):
    program = compile_program("shim/adaptive/code_changes.c", build=LEAN, flags=flags)
    run = record(program, mode="adaptive")
    assert run.stdout.split()[0] == "2", "the entry and the exit each change by one byte"
    assert total(run.profile.processes[0], "hot") == (400_000, True)


def test_a_raw_fork_counts_in_its_own_profile():
    run = record(compile_program("shim/adaptive/totals.c", build=LEAN), "fork", mode="adaptive")
    assert sorted(total(process, "tiny") for process in load(run.folder).processes) == [
        (77, True), (MANY, True)]


def test_takes_lose_no_call():
    run = record(compile_program("shim/adaptive/totals.c", build=LEAN), "take", mode="adaptive")
    parts = [run.profile, *(load(f"{number}.taken") for number in range(10))]
    assert sum(each["calls"] for part in parts for each in part.process.functions
               if each["name"] == "tiny") == int(run.stdout)


def test_the_flat_view_and_diff_use_the_total():
    program = compile_program("shim/adaptive/totals.c", build=LEAN)
    before, after = (record(program, way, mode="adaptive").file for way in ("plain", "threads"))

    def row(*options):
        text = treeprof("report", "--view", "flat", "--metric", "calls", *options, before).stdout
        return next(line for line in text.splitlines() if " tiny" in line).split()

    assert row()[1] == "400,000"
    assert row("--focus", "^main$")[1] == "≥"
    gate = ("diff", "--metric", "calls", "--fail-above", 10)
    assert "tiny" in treeprof(*gate, before, after, status=1).stdout
    treeprof(*gate, before, record(program, "plain", mode="adaptive").file)


@pytest.mark.parametrize("build", [LEAN, Build("gcc", "-O2")], ids=str)
def test_stalls_stay_and_cheap_hooks_too(build):
    profile = record(compile_program("shim/adaptive/stalls.c", build=build),
                     mode="adaptive").profile
    assert not profile.find("main/hot").calls_exact
    assert (profile.find("main/modest").calls, profile.find("main/modest").calls_exact) == (
        3000, True)
    assert profile.find("main/stalls_in_callee").wait_ns > 45_000_000
    assert profile.find("main/stalls_late").wait_ns > 45_000_000
    assert profile.find("main/stalls_early").calls_exact


def test_a_stall_counts_although_a_command_came_during_it():
    profile = record(compile_program("shim/adaptive/interrupted_stalls.c"), mode="adaptive").profile
    assert not profile.find("main/hot").calls_exact
    stalls = profile.find("main/stalls")
    assert (stalls.calls, stalls.calls_exact) == (500_020, True)


@statistical
def test_a_retired_function_without_an_instrumented_caller_keeps_its_time():
    profile = record(compile_program("shim/adaptive/callback.c"), mode="adaptive").profile
    assert [node.name for node in profile.roots if node.kind != "marker"] == ["callback"]
    assert not profile.find("callback").calls_exact
    expect_between(profile.find("callback").cpu_ns, 140e6, 220e6)


def test_keep_protects_functions():
    profile = record_with_run(callers(), options=[
        "--mode", "adaptive", "--keep", "^(left|none)$", "--keep", "har"]).profile
    exact = {name: all(node.calls_exact for node in profile.named(name))
             for name in ("left", "right", "shared")}
    assert exact == {"left": True, "right": False, "shared": True}
    assert by_route(profile, lambda node: node.calls) == [200_000, 400_000]


@pytest.mark.parametrize("options, message", [
    (["--mode", "adaptive", "--keep", "a("], "bad pattern 'a('"),
    (["--keep", "a"], "--keep needs --mode adaptive")])
def test_a_useless_keep_is_refused(options, message):
    assert message in treeprof("run", *options, "--", "true", status=None).stderr
