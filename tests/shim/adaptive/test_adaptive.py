"""Retiring functions. The tree cases run in this mode too; test_sampling_cpu.py has its samples."""
import platform
import re
from collections import Counter

import pytest

from support import (BUILDS, LEAN, SHIM, Build, compile_program, compile_text, execute, record,
                     treeprof)
from support.real import REAL_PROGRAMS

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="code is changed on x86-64")

FORMS = [*BUILDS, *(Build("gcc", "-O2", flags) for flags in (
    ("-fno-plt",), ("-flto",), ("-no-pie", "-fno-pie"), ("-fuse-ld=lld",), ("-fuse-ld=mold",),
    ("-fcf-protection", "-Wl,-z,ibtplt")))]


def is_retired(profile, name):
    nodes = [node for node in profile.named(name) if node.kind == "function"]
    assert nodes, profile.outline()
    return not any(node.calls_exact for node in nodes)


@x86_only
@pytest.mark.parametrize("build", FORMS, ids=str)
def test_retirement_under_eight_busy_threads(build):
    program = compile_program("shim/adaptive/busy_threads.c", build=build)
    run = record(program, mode="adaptive")
    assert (run.stdout, run.stderr) == (execute(program).stdout, "")
    for name in ("first", "second", "inlined"):
        assert is_retired(run.profile, name)
        assert 0 < run.profile.calls(name) <= 8 * 100 * 60000
    for path in ("worker/batch", "worker/rare"):
        assert [(node.calls, node.calls_exact) for node in run.profile.find_all(path)] == [
            (100, True)] * 8
    assert not run.profile.process.dropped.keys() & {"repaired_frames", "unmatched_exits"}


@x86_only
@pytest.mark.parametrize("build", FORMS, ids=str)
def test_code_changes_and_a_child_leaves_its_parent_alone(build):
    program = compile_program("shim/adaptive/code_changes.c", build=build)
    assert record(program, mode="adaptive").stdout.split() == ["2", "0"]


@x86_only
def test_a_clone_loses_its_jump_to_the_exit_hook():
    program = compile_program("shim/adaptive/clone.c", build=Build("gcc", "-O3"))
    (start, size), = re.findall(r"(\w+) (\w+) t tiny\.", execute("nm", "-S", program).stdout)
    run = record(program, int(start, 16), int(size, 16), mode="adaptive")
    assert run.stdout.split() == ["e8>a9", "e9>c3"]
    assert not run.profile.process.dropped.keys() & {"repaired_frames", "unmatched_exits"}


def test_a_retired_function_without_samples_has_an_estimated_time():
    program = compile_text("void tiny(void) {}\n"
                           "int main(void) { for (int i = 0; i < 400000; i++) tiny(); }",
                           build=Build("gcc", "-O0"))
    tiny = record(program, mode="adaptive", interval="10s").profile.find("main/tiny")
    assert (tiny.samples, tiny.calls_exact, tiny.estimated) == (0, False, True)


def test_samples_in_a_callee_leave_the_callers_total_unmarked():
    program = compile_text("volatile int sum; void tiny(void) { sum++; }\n"
                           "int main(void) { for (int i = 0; i < 30000000; i++) tiny(); }",
                           build=Build("gcc", "-O0"))
    text = treeprof("report", "--view", "tree", record(program, mode="adaptive").file).stdout
    marks = {name: ("~" in total, "~" in own) for total, own, name in re.findall(
        r"% +(\S+ \S*s) +(\S+ \S*s) .* (main|tiny) ", text)}
    assert marks == {"main": (False, True), "tiny": (True, True)}


def test_code_is_left_alone_in_other_modes():
    assert record(compile_program("shim/adaptive/code_changes.c")).stdout.split() == ["0", "0"]


def test_code_that_cannot_be_changed_gives_one_warning():
    run = record(compile_program("shim/adaptive/code_changes.c"), "undumpable", mode="adaptive")
    assert run.stdout == "0\n"
    assert run.stderr.count("cannot change the program's code") == 1
    assert is_retired(run.profile, "hot")


def test_annotated_and_traced_functions_stay():
    run = record(compile_program("shim/adaptive/kept.c"), mode="adaptive", trace="traced",
                 slowest=1)
    for name in ("counts", "tags", "traced", "leaves_span_open"):
        assert sum(node.calls for node in run.profile.nodes if node.name == name) == 200000
    assert run.profile.calls("records_on_one_path") == 200001
    assert is_retired(run.profile, "plain")
    assert "≥" in treeprof("report", "--hide-below", 0, run.file).stdout


@x86_only
@pytest.mark.parametrize("arguments, calls", [((), 7), (("seen before",), 8)])
def test_a_shared_call_instruction_goes_on_counting(arguments, calls):
    program = compile_program("shim/adaptive/shared_call.c")
    profile = record(program, *arguments, mode="adaptive").profile
    assert is_retired(profile, "hot")
    late = profile.find("main/late")
    assert (late.calls, late.calls_exact) == (calls, True)


@x86_only
def test_a_function_whose_address_starts_the_plt():
    library = compile_text("void f6(void) {}", shared=True, build=Build("gcc", "-O2"))
    program = compile_program("shim/adaptive/plt_address.c", build=Build("gcc", "-O2"), flags=[
        "-no-pie", "-fno-pie", "-fcf-protection", "-Wl,-z,ibtplt", "-Wl,--no-as-needed", library])
    stubs = re.findall(r"<(\w+)@plt>:", execute("objdump", "-dj", ".plt.sec", program).stdout)
    assert stubs[0] == "f6", "the linker chose another order, so this proves nothing"
    profile = record(program, mode="adaptive").profile
    assert is_retired(profile, "f6")
    assert profile.find("main/leaf").calls == 3
    assert not profile.process.dropped.keys() & {"repaired_frames", "unmatched_exits"}


def test_a_child_replaces_a_library_that_had_a_retired_function():
    one, two = (compile_program("shim/core/plugin.c", shared=True, flags=[f"-DNAME={name}"],
                                name=f"lib{name}.so") for name in ("one", "two"))
    run = record(compile_program("shim/adaptive/child_reloads.c"), one, two, mode="adaptive")
    assert run.stdout == "1\n", "no address was reused, so this proves nothing"
    assert is_retired(run.profile, "inside_one")
    assert [(node.calls, node.calls_exact) for node in run.profile.named("inside_two")] == [
        (10, True)]


def test_a_visit_and_a_child_do_not_read_a_library_that_is_being_unloaded():
    library = compile_text("static void inner(void) {}\nint run(void) { inner(); return 0; }",
                           shared=True, build=Build("gcc", "-O2"))
    run = record(compile_program("shim/adaptive/half_unloaded.c"), library, mode="adaptive")
    assert "visits" in run.stdout.split()
    assert is_retired(run.profile, "inner")
    assert run.profile.calls("in_child") == 1


@pytest.mark.slow
@pytest.mark.parametrize("build", [Build(), LEAN], ids=str)
@pytest.mark.parametrize("real", REAL_PROGRAMS, ids=str)
def test_counts_that_are_called_exact_are_and_callers_are_true(real, build):
    def counts(profile):
        totals = Counter()
        for function in profile.process.functions:
            if function["calls_exact"]:
                totals[function["name"], function["file"]] += function["calls"]
        return totals

    def pairs(profile):
        return {(node.parent.name, node.name) for node in profile.nodes
                if node.kind == "function" and node.parent and node.parent.kind == "function"}

    # Duktape seeds its hashes and its sort with addresses and the time.
    frozen = compile_text("int gettimeofday(long *time) { return time[0] = time[1] = 0; }",
                          instrument=False, shared=True, flags=["-w"])
    env = {"LD_PRELOAD": f"{SHIM} {frozen}"}
    command = ("setarch", "--addr-no-randomize", real.compile(build), real.rounds(0.05))
    adaptive = record(*command, mode="adaptive", env=env)
    every = record(*command, mode="count", env=env)
    assert adaptive.stdout == every.stdout
    assert not adaptive.profile.process.dropped.keys() & {"repaired_frames", "unmatched_exits"}
    assert not all(node.calls_exact for node in adaptive.profile.nodes)
    kept, truth = counts(adaptive.profile), counts(every.profile)
    assert len(kept) == len(truth) if build.lean else 10 < len(kept) < len(truth)
    assert kept == Counter({function: truth[function] for function in kept})
    if build.lean:
        assert pairs(adaptive.profile) <= pairs(every.profile)
