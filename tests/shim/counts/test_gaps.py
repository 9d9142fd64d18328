"""What happened is recorded, or the profile marks the figure and says why."""
import os
import re
import shutil
import time

import pytest

from support import (LEAN, Build, compile_program, compile_text, expect_tree, load, missing,
                     preload_variables, record, record_with_run, treeprof)
from support.sampling import MS, sample
from support.shim import started


def test_the_threads_of_a_snapshot_cover_the_same_time():
    program = compile_program("shim/counts/waiting_threads.c")
    with started(program, env=preload_variables(output="live.treeprof")) as child:
        treeprof("ctl", child.pid, "reset")
        time.sleep(0.05)
        treeprof("ctl", child.pid, "snapshot", "snapshot.treeprof")
    process = load("snapshot.treeprof").process
    covered = [root.wall_ns for root in process.roots]
    admitted = re.search(r"up to (\d+) ms more", " ".join(process.warnings))
    assert len(covered) == 4 and min(covered) >= 50 * MS
    assert max(covered) - min(covered) <= (int(admitted[1]) if admitted else 10) * MS


@pytest.mark.parametrize("step", ["setuid", "chroot", "no-descriptors"])
@pytest.mark.parametrize("new_thread", [False, True], ids=["old-thread", "new-thread"])
def test_waits_are_sampled_after_the_files_in_proc_are_closed(step, new_thread):
    if os.geteuid() != 0:
        missing("root")
    program = compile_program("shim/counts/loses_rights.c", instrument=False)
    run = sample("wall", program, step, "thread" if new_thread else "none")
    assert run.profile.find("main/in_old_thread").wait_ns > 150 * MS
    assert ("some waits are shown as [truncated]" in run.stderr) == new_thread
    if new_thread:
        assert sum(node.wait_ns for node in run.profile.find_all("[truncated]")) > 150 * MS
        assert any("syscall can't be read" in line for line in run.profile.process.warnings)


def load_plugin(way, *options):
    shutil.copy(compile_program("shim/counts/loaded_plugin.c", shared=True), "libplugin.so")
    program = shutil.copy(compile_program("shim/counts/plugin_loader.c"), "./loader")
    return record_with_run(program, way, options=["--quiet", *options])


@pytest.mark.parametrize("way", ["plain", "deepbind", "base+deepbind"])
def test_a_plugin_is_recorded_from_its_constructor_on(way):
    run = load_plugin(way)
    assert run.stderr == ""
    expect_tree(run.profile, """
        main
          plugin_start
            step
          plugin_run
            step x7
    """)


@pytest.mark.parametrize("way, options, message", [
    ("namespace", [], "libplugin.so is loaded by dlmopen"),
    ("deepbind", ["--with=alloc"], "RTLD_DEEPBIND, so --with misses")])
def test_what_a_plugin_hides_is_said(way, options, message):
    run = load_plugin(way, *options)
    assert message in run.stderr
    assert message in " ".join(run.profile.process.warnings)


@pytest.mark.parametrize("work", ["snapshot", "callback"])
def test_a_handlers_calls_are_recorded_or_counted_while_treeprof_works(work):
    run = record(compile_program("shim/counts/busy_handler.c"), work)
    dropped = run.profile.process.dropped.get("signal_calls", 0)
    assert run.profile.calls("on_alarm") + dropped == int(run.stdout)
    assert dropped >= 3 if work == "callback" else dropped < 3
    assert run.profile.find("main/on_alarm").calls_exact == (dropped == 0)
    assert run.profile.find("main").calls_exact and not run.profile.named("in_callback")


def test_a_count_is_marked_when_not_even_a_flat_node_fits():
    fillers = range(3000)
    program = compile_text(
        "void target(void) {}\nvoid late(void) { for (int i = 0; i < 1000; i++) target(); }\n"
        + "".join(f"void f{i}(void) {{}}\n" for i in fillers)
        + "int main(void) { target();" + "".join(f"f{i}();" for i in fillers) + "late(); }",
        build=Build(level="-O0"))
    profile = record(program, max_memory="256K").profile
    assert [(node.calls, node.calls_exact) for node in profile.named("target")] == [(1, False)]
    assert sum(node.calls for node in profile.nodes) == 1 + 1001 + 3000 + 1


def test_a_retired_functions_count_is_marked_when_no_node_fits():
    fillers = range(3000)
    program = compile_text(
        '#define FUNCTION(name) __attribute__((noipa)) void name(void) { __asm__(""); }\n'
        + "FUNCTION(target)\n" + "".join(f"FUNCTION(f{i})\n" for i in fillers)
        + "int main(void) { target();" + "".join(f"f{i}();" for i in fillers)
        + "for (int i = 0; i < 1000000; i++) target(); }", build=LEAN)
    process = record(program, max_memory="256K", mode="adaptive").profile.process
    (target,) = [function for function in process.functions if function["name"] == "target"]
    assert target["calls"] < 1000001 and not target["calls_exact"]


def test_a_count_is_marked_also_where_only_the_timeline_gives_a_thread_the_function():
    program = compile_program("shim/counts/merged_and_dropped.c")
    targets = record_with_run(program, options=["--timeline"]).profile.named("target")
    assert sum(node.calls for node in targets) == 1100
    assert 0 in {node.calls for node in targets}
    assert not any(node.calls_exact for node in targets)


def test_a_call_whose_caller_has_no_frame_gets_no_false_path():
    profile = record_with_run(compile_program("shim/counts/deep_without_memory.c")).profile
    assert profile.calls("descend") == 900
    assert [node.path for node in profile.named("at_bottom")] == [["[overflow]", "at_bottom"]]


def test_a_thread_that_gets_its_memory_late_gets_no_false_root():
    profile = record_with_run(compile_program("shim/counts/late_memory.c")).profile
    assert profile.process.dropped["calls"] == 1
    assert [node.path for node in profile.named("inner")] == [["[overflow]", "inner"]]
    assert [node.path for node in profile.named("in_next_thread")] == [["in_next_thread"]] * 3
