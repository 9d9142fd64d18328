"""Times agree with the kernel's clocks."""
import platform
import re

import pytest

from support import compile_program, expect_tree, noted, record, treeprof
from support.shim import each_build


@pytest.mark.parametrize("settings", [{}, {"clock": "monotonic"}, {"mode": "adaptive"}], ids=str)
def test_cpu_and_wait_are_within_3_percent_of_the_thread_clock(settings):
    run = record(compile_program("shim/core/cpu_and_wait.c"), **settings)
    phases = [line.split() for line in run.stdout.splitlines()]
    assert len(phases) == 5
    for name, *figures in phases:
        wall, cpu, wait_inside = map(int, figures)
        node = run.profile.find(["main", name])
        assert node.cpu_ns == pytest.approx(cpu, abs=0.03 * wall), name
        # The two differ if the thread was preempted in the phase's own hooks.
        assert wait_inside - 0.03 * wall <= node.wait_ns <= wall - cpu + 0.03 * wall, name
    assert run.profile.find("main/sleeps/nap").self_wait_ns >= 490e6
    rivalled = run.profile.find("main/competes")
    assert rivalled.wait_ns > 0.2 * rivalled.wall_ns


@each_build
def test_a_sleep_under_ten_levels_counts_once(build):
    run = record(compile_program("shim/core/recursive_sleep.c", build=build))
    whole = run.profile.find("main").wall_ns
    assert run.profile.calls("descend") == 10
    assert 99e6 <= sum(node.self_wall_ns for node in run.profile.named("descend")) <= whole
    flat = treeprof("report", "--view", "flat", run.file).stdout
    [row] = [line for line in flat.splitlines() if re.search(r"\bdescend\b", line)]
    times = [float(number) * {"ms": 1e6, "s": 1e9}[unit]
             for number, unit in re.findall(r"([\d.]+) ?(ms|s)\b", row)]
    assert 99e6 <= max(times) <= whole * 1.01, row


def test_count_mode_has_no_times():
    run = record(compile_program("shim/core/recursive_sleep.c"), mode="count")
    assert {node.data[field] for node in run.profile.nodes for field in
            ("wall_ns", "cpu_ns", "wait_ns", "self_wall_ns", "min_ns", "max_ns")} == {None}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only there can a read of it be caught")
@each_build
@pytest.mark.parametrize("mode", ["exact", "adaptive"])
@pytest.mark.parametrize("arguments", [[], ["and forward"]], ids=["back", "back and forward"])
def test_a_clock_that_steps_back(build, mode, arguments):
    run = record(compile_program("shim/core/clock_steps_back.c", build=build), *arguments,
                 mode=mode)
    expect_tree(run.profile, f"""
        traced
          step_back x2
            leaf x4
          leaf x{10 + len(arguments)}
    """)
    assert run.profile.find("traced/step_back").wall_ns > 0
    longest = noted("elapsed") * 1.1
    for node in run.profile.nodes:
        assert node.wall_ns <= longest and (node.max_ns or 0) <= longest, node
