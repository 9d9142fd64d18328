"""Messages give the real cause, and a profile says how its process ended."""
import os
import resource
import shutil
from pathlib import Path

import pytest

from support import (TREEPROF, compile_program, execute, load, missing, record, record_with_run,
                     treeprof)
from support.containers import namespaces

pytestmark = pytest.mark.command
MS = 10**6
EXECS = ["execl", "execle", "execlp", "execv", "execve", "execvp", "execvpe", "execveat", "fexecve"]


@pytest.fixture(name="app")
def obedient_program():
    return compile_program("cli/files/obeys.c")


def ending(process):
    return process.ending, process.exit_status, process.signal


def report(path):
    return treeprof("report", "--width", 0, path).stdout


@pytest.mark.parametrize("verb, code, under_run, under_preload", [
    ("exit", 0, ("exit", 0, None), ("exit", 0, None)),
    ("exit", 3, ("exit", 3, None), ("exit", 3, None)),
    ("_exit", 0, ("_exit", 0, None), ("_exit", 0, None)),
    ("_Exit", 4, ("_exit", 4, None), ("_exit", 4, None)),
    ("syscall", 0, ("_exit", 0, None), ("unknown", None, None)),
    ("raise", 9, ("signal", None, 9), ("unknown", None, None))])
def test_how_a_process_ended(app, verb, code, under_run, under_preload):
    for recorder, expected in (record_with_run, under_run), (record, under_preload):
        run = recorder(app, verb, code, status=None)
        process, text = run.profile.process, report(run.file)
        assert ending(process) == expected and process.complete == (verb == "exit")
        assert ("Incomplete" in text) == (process.ending in ("signal", "unknown"))
        assert ("signal 9 (Killed)" in text) == (process.ending == "signal")
        assert (f"status of the process was {code}" in text) == bool(process.exit_status)
        treeprof("merge", "-o", "merged.treeprof", run.file)
        assert ending(load("merged.treeprof").process) == expected


def test_a_workers_exit_is_no_crash_and_keeps_its_last_wait(app):
    run = record_with_run(app, "fork", "wait", "steps", 1, "sleep", 200, "_exit", 0)
    parent, worker = run.profile.processes
    assert (parent.ending, worker.ending) == ("exit", "_exit") and "Incomplete" not in run.stderr
    assert worker.find("main").wait_ns >= 190 * MS and not worker.find("main").estimated


@pytest.mark.parametrize("form", EXECS)
def test_exec_is_recorded_and_passes_its_arguments(app, form):
    before, after = record(app, "steps", 1, form, app).profile.processes
    assert (before.ending, after.ending, after.command[1:]) == ("exec", "exit", ["steps", "2"])


def test_a_failed_exec_is_no_ending(app):
    run = record_with_run(app, "execv", "/absent", "steps", 1, "raise", 9, status=137)
    assert ending(run.profile.process) == ("signal", None, 9)


def test_a_snapshot_is_no_crash(app):
    record(app, "snapshot", "now.treeprof")
    assert load("now.treeprof").process.ending == "snapshot"
    assert "A snapshot" in report("now.treeprof") and "Incomplete" not in report("now.treeprof")


def test_a_take_at_the_end_is_no_fault(app):
    run = record_with_run(app, "take", "all.treeprof", options=["-q", "--mode", "count"])
    assert run.stderr == "" and load("all.treeprof").calls("main") == 1


@pytest.mark.parametrize("wrapper", [["env", "-i"], ["env", "LD_PRELOAD="], ["./start.sh"]])
def test_a_wrapper_that_drops_the_preload(app, wrapper):
    Path("start.sh").write_text('#!/bin/sh\nunset LD_PRELOAD\n"$@"\nexit\n')
    Path("start.sh").chmod(0o700)
    shutil.copy(app, "app")
    [message] = record_with_run(*wrapper, "./app").stderr.splitlines()
    assert "app was started" in message and "LD_PRELOAD lacks treeprof" in message


def test_a_dropped_preload_is_named_beside_what_was_recorded(app):
    run = record_with_run("sh", "-c", '"$0"; env -i true; env -i "$0"', app, options=["-q"])
    assert run.stderr.count("LD_PRELOAD lacks") == 1 and len(run.files) == 1


def test_a_static_program_behind_a_wrapper():
    static = compile_program("symbolizer/launched.c", flags=["-static"])
    [message] = record_with_run("env", static).stderr.splitlines()
    assert "statically linked" in message


def test_the_shims_failure_reaches_run_past_a_redirection(app):
    said = treeprof("run", "-o", "/dev/null", "sh", "-c", '"$0" 2>/dev/null', app).stderr
    assert "not a regular file" in said and "instrumented" not in said


def test_a_full_disk_is_not_blamed_on_an_option(app):
    os.mkdir("disk")
    script = '"$0" run -q --timeline -o disk/x.treeprof "$1" steps 50000; cp disk/x.treeprof .'
    execute(*namespaces("mount -t tmpfs -o size=300k none disk"), "sh", "-c", script, TREEPROF, app)
    text = report("x.treeprof")
    assert "the disk is full" in text and "--max-" not in text and "its cap" not in text
    assert load("x.treeprof").process.dropped["timeline_calls"] > 0


def test_a_file_size_limit_is_not_blamed_on_an_option():
    run = record(compile_program("shim/core/wanders.c"), 30_000, max_depth=100,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)))
    text = report(run.file)
    assert "ulimit -f" in text and "[overflow]" in text and "--max-memory" not in text


def test_closed_perf_events_are_not_blamed_on_memory(app):
    run = record_with_run(app, "steps", 1, "closefrom", 3, "steps", 2,
                          options=["--with", "perf:task-clock"])
    if "task-clock" not in run.profile.process.metrics:
        missing("permission to open perf events")
    text = report(run.file)
    assert "closed the descriptors" in text and "memory)" not in text
    assert run.profile.process.dropped == {"unread_metrics": 1}


def test_long_metadata_is_whole_and_a_cut_command_is_told(app):
    run = record_with_run(app, "steps", "0" * 20_000, options=["--meta", "key=" + "v" * 100_000])
    process = run.profile.process
    assert process.metadata == {"key": "v" * 100_000}
    assert process.warnings == ["the profile has only the first 16,384 bytes of the command line"]


def test_metadata_past_its_limit_is_counted_and_the_first_keys_stay(app):
    run = record_with_run(app, "keys", 200_000, "keys", 10, options=["-q", "--meta", "first=1"])
    process = run.profile.process
    assert len(process.metadata) == 16_000 and process.metadata["first"] == "1"
    assert process.dropped == {"annotations": 200_001 - 16_000}
    assert run.stderr.count("16,000 metadata keys") == 1
