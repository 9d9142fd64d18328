"""Every profile knows the kernel's CPU time, and a marker holds what the tree lacks."""
import json
import re
from pathlib import Path

import pytest

from support import TREEPROF, compile_program, load, record, record_with_run, treeprof
from support.sampling import MS, near
from support.statistical import expect_between, expect_estimate, statistical
from support.synthetic import Node, write

MARKER = "[no hooks: use --sample cpu]"


def program():
    return compile_program("shim/core/unhooked.c")


def ctl(words):
    return f"{TREEPROF} ctl $PPID {words}"


def expect_one_work(process):
    expect_estimate(process.user_ns + process.system_ns, near(200))
    expect_estimate(process.uncovered_ns, near(100, 0.2))
    assert (process.uncovered.name, process.uncovered.kind) == (MARKER, "marker")
    assert process.uncovered.cpu_ns == process.uncovered_ns


@pytest.mark.parametrize("steps", [
    ["work"], ["work", "kill"], ["work", "_exit"], ["work", "reset", "work"],
    ["work", "take a.treeprof", "work"], ["stop", "work", "start", "work", "stop", "work"],
    ["work", "stop", "work", "reset", "work", "start", "work"],
    ["work", ctl("reset"), "work"], [ctl("stop"), "work", ctl("start"), "work"],
], ids=lambda steps: "-".join(step.split()[-1] for step in steps))
@pytest.mark.parametrize("launch", [record, record_with_run])
@statistical
def test_the_recorded_time_is_accounted_for(launch, steps):
    expect_one_work(launch(program(), 100, *steps, status=None).profile.process)


@statistical
def test_a_paused_start_counts_nothing():
    run = record_with_run(program(), 100, "work", "start", "work", options=["--paused"])
    expect_one_work(run.profile.process)


@pytest.mark.parametrize("step", ["snapshot a.treeprof", "take a.treeprof",
                                  ctl("snapshot a.treeprof")], ids=["snapshot", "take", "live"])
@statistical
def test_a_snapshot(step):
    record(program(), 100, "work", step, "work")
    expect_one_work(load("a.treeprof").process)


@statistical
def test_the_interval_between_two_snapshots():
    record(program(), 100, "work", "snapshot a.treeprof", "work", "snapshot b.treeprof")
    treeprof("diff", "--subtract", "-o", "c.treeprof", "a.treeprof", "b.treeprof")
    expect_one_work(load("c.treeprof").process)


@pytest.mark.parametrize("options", [(), ("--mode", "count"), ("--sample", "wall")], ids=str)
@statistical
def test_user_and_system_time_with_nothing_missing(options):
    process = record_with_run(program(), 0, "work", "work", "system",
                              options=options).profile.process
    expect_estimate(process.user_ns + process.system_ns, near(400))
    expect_between(process.system_ns, 100 * MS, 300 * MS)
    assert process.uncovered is None


@statistical
def test_the_report_gives_the_share_and_the_remedy():
    text = treeprof("report", record(program(), 100, "work").file).stdout
    expect_between(float(re.search(r"the tree\s+covers\s+([\d.]+)%", text)[1]), 45, 55)
    assert MARKER in text and ": exact mode, 1 thread," in text
    assert "outside every hook" in text
    assert record_with_run(program(), 100, "work",
                           options=["--sample", "cpu"]).profile.process.uncovered is None


def gate(before, after):
    return treeprof("diff", "--metric", "cpu", "--fail-above", 30, before, after, status=None)


def test_more_work_in_a_thread_with_no_hooks_fails_the_gate():
    result = gate(*(record(program(), ms, "work").file for ms in (100, 200)))
    assert result.status != 0 and MARKER in result.stdout


@statistical
def test_a_marker_that_just_appears_is_compared_with_what_was_missing_before():
    files = [record(program(), ms, "work").file for ms in (6, 12)]
    compared = json.loads(treeprof("diff", "--metric", "cpu", "-f", "json", *files).stdout)
    [marker] = [row for row in compared["functions"] if row["name"] == MARKER]
    expect_between(marker["self"]["before"], 4 * MS, 10 * MS)


def test_a_baseline_that_does_not_know_its_cpu_time_still_passes():
    result = gate(write(Path("old.treeprof"), Node("main", children=[Node("work", 200 * MS)])),
                  record(program(), 200, "work").file)
    assert "outside the tree is left out" in result.stdout and MARKER not in result.stdout
