"""Tasks that are made in unusual ways, or at unusual moments."""
import pytest

from support import (BUILD, TESTS, compile_program, compile_text, execute, missing, noted,
                     record, record_with_run, require_tool)
from support.sampling import MS, near, sample
from support.shim import assert_no_repairs
from support.statistical import expect_between, expect_estimate, statistical

CALLS = 50000
each_setting = pytest.mark.parametrize("options", [
    "", "--mode count", "--with latency,sched,faults,locks,alloc --timeline", "--sample wall"])


def clone(flags, ending="return", options=""):
    return record_with_run(compile_program("shim/tasks/clones.c"), flags, ending,
                           options=["--quiet", *options.split()], timeout=60)


def called_paths(forest):
    return {"/".join(node.path): node.calls for node in forest.nodes
            if node.calls and node.name in ("in_child", "steps", "step")}


PARENT = {"main/run/steps": 1, "main/run/steps/step": CALLS}


@each_setting
def test_a_clone_with_its_own_memory_keeps_the_path_from_main(options):
    profile = clone("none", options=options).profile
    assert called_paths(profile) == {**PARENT, "main/run/in_child": 1, "main/run/in_child/steps": 1,
                                     "main/run/in_child/steps/step": CALLS}
    assert len(profile.processes) == 2
    assert_no_repairs(profile)


@each_setting
@pytest.mark.parametrize("ending", ["return", "exec"])
def test_a_clone_that_suspends_its_parent_is_recorded_as_a_thread(ending, options):
    profile = clone("vm+vfork", ending, options).profile
    assert called_paths(profile) == {**PARENT, "in_child": 1, "in_child/steps": 1,
                                     "in_child/steps/step": CALLS}
    assert all(node.calls_exact for node in profile.nodes)
    assert_no_repairs(profile)


def assert_only_the_parent_is_recorded(profile):
    assert called_paths(profile) == PARENT
    assert profile.process.dropped["vfork_calls"] == CALLS + 2
    assert not profile.process.dropped.get("signal_calls")
    assert not profile.find("main/run/steps/step").calls_exact
    assert_no_repairs(profile)


@each_setting
def test_a_clone_that_runs_in_its_parents_memory_is_counted_as_dropped(options):
    profile = clone("vm", options=options).profile
    assert_only_the_parent_is_recorded(profile)
    is_timed = "count" not in options and "sample" not in options
    assert ("each hook there made a system call" in " ".join(profile.process.warnings)) == is_timed


@statistical
@pytest.mark.parametrize("flags, ending", [("vm", "return"), ("vm", "_exit"), ("vm", "exec"),
                                           ("vm+cleartid", "return")])
def test_the_parent_is_fast_again_after_the_clone(flags, ending):
    assert_only_the_parent_is_recorded(clone(flags, ending, "--mode count").profile)
    expect_between(noted("ns_after"), most=3 * noted("ns_before"))


def test_a_clone_with_its_parents_number_in_another_namespace():
    unshare = [require_tool("unshare"), "--pid", "--fork", "--mount-proc"]
    if execute(*unshare, "true", status=None).status:
        missing("the right to make a PID namespace")
    run = record_with_run(*unshare, compile_program("shim/tasks/clones.c"), "vm+newpid", "return")
    assert_only_the_parent_is_recorded(run.profile)


@pytest.mark.parametrize("options, limit", [
    ("", ""), ("--mode count", ""), ("--with latency", ""), ("--with latency --timeline", ""),
    ("--with latency", "address-space"), ("--with latency", "data")])
def test_a_child_that_returns_from_a_handler_leaves_its_parents_profile_alone(options, limit):
    run = record_with_run(compile_program("shim/tasks/forks_in_handler.c"), *limit.split(),
                          options=["--quiet", "--max-events=1000", *options.split()], timeout=60)
    [parent] = [process for process in run.profile.processes if process.complete]
    assert {"/".join(node.path): node.calls for node in parent.nodes} == {
        "main": 1, "main/branch": int(run.stdout), "main/branch/leaf": int(run.stdout)}
    assert limit or run.profile.calls("in_child") == 5
    assert {"/".join(node.path) for node in run.profile.nodes} <= {
        "main", "main/branch", "main/branch/leaf", "main/in_child"}


@statistical
def test_a_child_does_not_wait_for_a_dlclose_in_another_thread_of_its_parent():
    library = compile_program("shim/tasks/slow_to_unload.c", shared=True)
    program = compile_program("shim/tasks/forks_during_dlclose.c", flags=["-rdynamic"])
    assert record(program, library, mode="count").profile.calls("leaf") == 200000
    expect_between(noted("ns_during"), most=3 * noted("ns_before"))


def after_early_setup(threads):
    library = compile_program("shim/tasks/early_setup.c", shared=True)
    program = compile_program("shim/tasks/threads_and_child.c",
                              flags=["-Wl,--no-as-needed", library])
    run = record(program, threads)
    assert run.stderr == ""
    return run.profile


def test_ended_threads_are_merged_although_a_library_made_many_keys():
    profile = after_early_setup(threads=1200)
    assert profile.calls("in_thread") == 1200
    assert len(profile.threads) < 1020


def test_a_child_has_one_profile_although_a_fork_handler_makes_a_call():
    profile = after_early_setup(threads=0)
    assert len(profile.processes) == 2
    [child] = [process for process in profile.processes if process.calls("leaf")]
    assert child.find("main/in_fork_handler").calls == 1


@pytest.mark.parametrize("kind", ["cpu", "wall"])
@statistical
def test_a_thread_that_a_librarys_constructor_starts_is_sampled(kind):
    library = compile_program("shim/tasks/early_thread.c", shared=True, instrument=False)
    program = compile_text("void use_early_thread(void);\nint main(void) { use_early_thread(); }",
                           instrument=False, flags=["-Wl,--no-as-needed", library])
    run = sample(kind, program)
    assert run.stderr == ""
    expect_estimate(run.profile.find("in_early_thread").cpu_ns, near(200))


def test_sampling_goes_on_when_no_more_signals_may_be_queued():
    profile = sample("cpu", compile_program("shim/tasks/lowers_signal_limit.c")).profile
    assert profile.find("main/compute").cpu_ns > 50 * MS


@pytest.fixture(scope="module")
def go_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("go") / "libgoroutines.so"
    execute(require_tool("go"), "build", "-buildmode=c-shared", "-o", library,
            TESTS / "shim/tasks/goroutines.go", env={"GOCACHE": BUILD / "go-cache"}, timeout=600)
    return library


@pytest.mark.parametrize("linked", [True, False], ids=["linked", "loaded"])
@pytest.mark.parametrize("kind", ["cpu", "wall", "adaptive", "none"])
def test_a_library_written_in_go(go_library, kind, linked):
    program = compile_program("shim/tasks/calls_go.c",
                              flags=["-Wl,--no-as-needed", go_library] if linked else [])
    # Without `run`, other threads are held by a signal while the profile is sealed.
    run = record(program, go_library) if kind == "none" else sample(kind, program, go_library)
    assert run.stdout == f"{500 * 28657}\n"
    assert run.profile.find("main").calls == 1
    if kind in ("cpu", "wall"):
        assert sum(node.samples for node in run.profile.nodes) > 5
